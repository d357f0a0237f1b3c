package sandbox

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/dev/testenv"
)

func TestSecretsNeverReachCommands(t *testing.T) {
	secrets := map[string]string{
		"OPENAI_API_KEY": "hush", "GOOGLE_CLOUD_PROJECT": "hush", "NODE_AUTH_TOKEN": "hush", "GEM_HOST_API_KEY": "hush",
		"UV_PUBLISH_PASSWORD": "hush", "DATABASE_URL": "hush", "GOPROXY": "https://me:hush@proxy.invalid",
		"MAVEN_OPTS": "-Xmx1g -Dhttp.proxyPassword=hush",
	}
	inEachMode(t, func(t *testing.T, mode string) {
		for name, value := range secrets {
			t.Setenv(name, value)
		}
		t.Setenv("JAVA_HOME", "/opt/jdk@21")
		t.Setenv("TEST_TOKEN", "granted")
		s := openSandbox(t, mode, Config{Env: []string{"TEST_TOKEN", "LEVEL=a=b", "NEVER_SET"}})
		v := viewOf(t, s)
		wantOutput(t, v, "/opt/jdk@21 granted a=b unset", `echo $JAVA_HOME $TEST_TOKEN $LEVEL ${NEVER_SET-unset}`)
		wantOutput(t, v, "", `! env | grep hush`)
		for name := range secrets {
			if !slices.Contains(s.Withheld(), name) || v.Getenv(name) != "" {
				t.Errorf("%s is not withheld", name)
			}
		}
		if slices.Contains(s.Withheld(), "TEST_TOKEN") {
			t.Error("a granted variable is listed as withheld")
		}
	})
}

func TestBadSettingsAreRefusedWithAdvice(t *testing.T) {
	fakeHome(t, nil)
	root := testenv.Project(t, map[string]string{"file": ""})
	for cause, c := range map[string]struct {
		config Config
		mode   string
	}{
		"not absolute":      {config: Config{Root: "relative"}},
		"no such file":      {config: Config{Root: filepath.Join(root, "missing")}},
		"not a directory":   {config: Config{Root: filepath.Join(root, "file")}},
		"whole file system": {config: Config{Root: "/"}},
		"not the name":      {config: Config{Root: root, Env: []string{"=x"}}},
		"DARN_SANDBOX":      {config: Config{Root: root}, mode: "off"},
	} {
		t.Setenv("DARN_SANDBOX", c.mode)
		if _, err := New(c.config); err == nil || !strings.Contains(err.Error(), cause) || advice.Next(err) == "" {
			t.Errorf("want %q with advice, got %v", cause, err)
		}
	}
}
