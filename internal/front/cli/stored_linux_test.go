package cli

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/front/config"
	"github.com/darn/darn/internal/strategy/search/mutate"
)

// The files in testdata/stored stand for those that users have. Never write them again.
func TestStoredFormatsOpenWhole(t *testing.T) {
	const buggy, fixed = "print(int(input()) < 2)\n", "print(int(input()) > 2)\n"
	m := machine{t, testenv.Project(t, map[string]string{
		"project/main.py": fixed,
		"pairs.jsonl":     `{"language": "python", "buggy": "print(1 < 2)\n", "fixed": "print(1 > 2)\n"}`,
	})}
	m.check(os.CopyFS(m.root, os.DirFS("testdata/stored")))
	text := func(name string) string {
		data, err := os.ReadFile(m.path(name))
		m.check(err)
		return string(data)
	}
	output := func(args ...string) string {
		stdout, _ := m.succeed(args...)
		return stdout
	}

	shelf := m.path(fmt.Sprintf("state/projects/%.12x", sha256.Sum256([]byte(m.path("project")))))
	m.check(os.CopyFS(shelf, os.DirFS(m.path("shelf-1"))))
	m.check(os.WriteFile(shelf+"/project.json", fmt.Appendf(nil, `{"version":1,"root":%q}`, m.path("project")), 0o600))
	m.wantKept("shelf", text("shelf-1/last.json"), `{"result":`+output("show", "--json")+"}", "version", "time", "patches")
	m.succeed("undo")
	m.wantProject(map[string]string{"main.py": buggy})
	m.succeed("apply")
	m.wantProject(map[string]string{"main.py": fixed})

	m.succeed("report", "../run-1.db", "--export-results", "../results.jsonl")
	m.wantKept("run store", text("run-1.want.json"), text("results.jsonl"))

	example := text("pool-1.jsonl")
	m.wantKept("pool", example, output("pool", "export", "--pool", "../pool-1.db"))
	m.succeed("pool", "import", "../pool-1.jsonl", "--pool", "../imported.db")
	m.wantKept("pool export", example, output("pool", "export", "--pool", "../imported.db"))

	// The recording is played as a script, since prompts may change and its key with them.
	var call map[string]any
	m.check(json.Unmarshal([]byte(text("recording-1.jsonl")), &call))
	script := strings.Replace(text("recording-1.jsonl"), fmt.Sprint(call["key"]), "", 1)
	m.check(os.WriteFile(m.path("script.jsonl"), []byte(text("recording-1.jsonl")+script), 0o600))
	m.succeed("learn", "--pairs", "../pairs.jsonl", "--model", "replay:../script.jsonl", "--pool", "../replayed.db")
	m.wantKept("recording", example, output("pool", "export", "--pool", "../replayed.db"), "model")

	priors, err := mutate.ParsePriors(text("priors-2.tsv"))
	m.check(err)
	if _, rows, _ := strings.Cut(text("priors-2.tsv"), "factor\n"); !strings.HasSuffix(priors.String(), rows) {
		t.Errorf("the priors were read as:\n%s", priors)
	}

	m.write(map[string]string{config.ProjectFile: text("darn-1.toml")})
	file, err := config.Project(m.path("project"))
	m.check(err)
	flags := newFixCommand().Flags()
	m.check(config.Fill(flags, nil, file))
	if got := fmt.Sprint(flags.Lookup("timeout").Value, flags.Lookup("protect").Value); got != "30s [vendor/,*.lock]" {
		t.Errorf("the configuration was read as %s", got)
	}
}

// wantKept checks that a JSON object has every value of a stored one, but for some keys. It may have more.
func (m machine) wantKept(format, stored, read string, except ...string) {
	m.Helper()
	var want, got map[string]any
	m.check(json.Unmarshal([]byte(stored), &want))
	m.check(json.Unmarshal([]byte(read), &got))
	maps.DeleteFunc(want, func(key string, _ any) bool { return slices.Contains(except, key) })
	isNew := func(path cmp.Path) bool {
		step, ok := path.Last().(cmp.MapIndex)
		if !ok {
			return false
		}
		old, _ := step.Values()
		return !old.IsValid()
	}
	if diff := cmp.Diff(want, got, cmp.FilterPath(isNew, cmp.Ignore())); diff != "" {
		m.Errorf("%s (-stored +read):\n%s", format, diff)
	}
}
