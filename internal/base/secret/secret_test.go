package secret

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestVariablesThatMayHoldASecret(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "PGPASSWORD MYSQL_PWD DB_PASS SSHPASS REDISCLI_AUTH STRIPE_APIKEY GH_PAT SENTRY_DSN npm_config__authToken KEY2",
		false: "PWD OLDPWD KEYBOARD GIT_AUTHOR_NAME PATH GOPRIVATE PASSENGER_ENV",
	} {
		for name := range strings.FieldsSeq(names) {
			if Variable(name, "x") != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}

func TestWhatIsHiddenAroundAProject(t *testing.T) {
	const dotenv = "DB_PASS=marmot\nexport SHOP_ID = \"in quotes-1\" # why\nOTHER='single#2quoted'\nBARE=bare-value-3 # why\n" +
		"ESCAPED=\"say \\\"4\\\" twice\"\nCERT=\"first-line-5\nsecond-line-6\"\nDB=pg://me:p%40ss-7@db/x\n" +
		"DEBUG=true\nPORT=8080\nAPP_ENV=integration\nAPI=http://localhost:3000/api/v1\nCODE=backend\nDB_PASSWORD=postgres\n"
	hidden := []string{
		"marmot", "in quotes-1", "single#2quoted", "bare-value-3", `say "4" twice`, `say \"4\" twice`, "second-line-6", "p@ss-7", "p%40ss-7",
		"from-above-8", "from-below-9", "granted-by-name", "granted-in-full", "ambient-1234",
	}
	shown := []string{"true", "8080", "integration", "http://localhost:3000/api/v1", "backend", "postgres", "marmots", "why", "ambient-plain", "a-sample-value"}
	t.Setenv("TENANT", "granted-by-name")
	t.Setenv("MYSQL_PWD", "ambient-1234")
	t.Setenv("COLOUR", "ambient-plain")
	for _, saved := range []string{dotenv, "\ufeff" + strings.ReplaceAll(dotenv, "\n", "\r\n")} {
		top := t.TempDir()
		for name, text := range map[string]string{
			".git/HEAD": "", ".env": "A=from-above-8", "app/.env.local": saved, "app/backend/test.env": "B=from-below-9", "app/.env.example": "C=a-sample-value",
		} {
			path := filepath.Join(top, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			} else if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		set := New(Around(filepath.Join(top, "app"), []string{"TENANT", "X=granted-in-full", "NEVER_SET"})...)
		for _, text := range hidden {
			if got := set.Hide("<" + text + ">"); got != "<REDACTED>" {
				t.Errorf("%q became %q", text, got)
			}
		}
		for _, text := range shown {
			if got := set.Hide(text); got != text {
				t.Errorf("%q became %q", text, got)
			}
		}
	}
}

func TestSecretsAreHiddenAsProgramsPrintThem(t *testing.T) {
	set := New(`a-long-secret\with/signs+in-it`)
	for text, want := range map[string]string{
		`'a-long-secret\\with/signs+in-it'`:       `'REDACTED'`,
		`?p=a-long-secret%5Cwith%2Fsigns%2Bin-it`: `?p=REDACTED`,
		`assert 'a-long-sec...signs+in-it' == 1`:  `assert 'REDACTED...REDACTED' == 1`,
		`redis://:p@ss%21@cache:6379/0`:           `redis://:REDACTED@cache:6379/0`,
		`f"pg://{user}:{password}@db"`:            `f"pg://{user}:{password}@db"`,
	} {
		if got := set.Hide(text); got != want || set.Hide(got) != got {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestAMaskRestoresWhatItHid(t *testing.T) {
	secrets := []string{"overlap-1234", "1234-and-more", "pin7"}
	pieces := append([]string{" ", "\n", "...", "-and-more", "x://a:bcd@", `password = "`, `"`, "1_"}, secrets...)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(t, "pieces"), "")
		mask := New(secrets...).Mask()
		hidden := mask.Hide(text)
		if strings.Contains(hidden, secrets[0]) || strings.Contains(hidden, secrets[1]) || mask.Restore(hidden) != text {
			t.Fatalf("%q is hidden as %q", text, hidden)
		}
	})
}

func TestHideInCopies(t *testing.T) {
	type report struct {
		Exact   string `json:"patch,omitempty"`
		Unshown string `json:"-"`
		Lines   []string
		Details map[string]any
		Inner   *report
	}
	build := func(shown string) report {
		return report{"hush", "hush", []string{shown}, map[string]any{"a": []string{shown}, "b": 1}, &report{Lines: []string{}, Inner: &report{Lines: []string{shown}}}}
	}
	original := build("hush")
	if diff := cmp.Diff(build(Hidden), HideIn(New("hush"), original, "patch")) + cmp.Diff(build("hush"), original); diff != "" {
		t.Error(diff)
	}
}
