package buildcache_test

import (
	"crypto/rand"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang/golang/buildcache"
)

func TestABuildIsKeptBesideTheUsersCache(t *testing.T) {
	testenv.Need(t, "go")
	root := testenv.Project(t, map[string]string{
		"go.mod": "module m\ngo 1.22\n", "m.go": "package m\nimport _ \"unicode/utf8\"\nconst C = `" + rand.Text() + "`\n",
	})
	run := func(folders []string, args ...string) string {
		command := exec.Command("go", args...)
		command.Dir, command.Env = root, os.Environ()
		if folders != nil {
			variable, err := buildcache.Variable(folders[0], folders[1:]...)
			if err != nil {
				t.Fatal(err)
			}
			command.Env = append(command.Env, variable)
		}
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	run(nil, "build", "unicode/utf8")
	users, own := run(nil, "env", "GOCACHE"), t.TempDir()+"/a b"
	exports := strings.Split(run([]string{own, users}, "list", "-export", "-f", "{{.Export}}", "unicode/utf8", "."), "\n")
	if !strings.HasPrefix(exports[0], users) || !strings.HasPrefix(exports[1], own) {
		t.Errorf("the library must come from %s, and the project go to %s: %q", users, own, exports)
	}
	if again := run([]string{t.TempDir(), users, own}, "list", "-export", "-f", "{{.Export}}", "."); again != exports[1] {
		t.Errorf("the project was built again, into %s", again)
	}
}
