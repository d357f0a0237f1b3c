package project

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/darn/darn/internal/dev/testenv"
)

// Each top folder of the archive is a project. A * after a file's name marks a helper.
func TestHelpersBelongToTheTestsAndModulesDoNot(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/helpers.txtar")
	if err != nil {
		t.Fatal(err)
	}
	projects, helpers := map[string]map[string]string{}, map[string][]string{}
	for _, file := range archive.Files {
		project, name, _ := strings.Cut(file.Name, "/")
		name, isHelper := strings.CutSuffix(name, " *")
		if projects[project] == nil {
			projects[project] = map[string]string{}
		}
		if projects[project][name] = string(file.Data); isHelper {
			helpers[project] = with(helpers[project], name)
		}
	}
	for project, files := range projects {
		for _, saved := range []string{"clean", "with CRLF and a BOM"} {
			s := open(t, Spec{Path: testenv.Project(t, files), TestCommand: "true"})
			if got := slices.Sorted(maps.Keys(s.helpers)); !slices.Equal(got, helpers[project]) {
				t.Errorf("%s, %s: the helpers are %q, want %q", project, saved, got, helpers[project])
				break
			}
			for _, name := range helpers[project] {
				if has(s.Sources, name) || !strings.Contains(strings.Join(s.Notes, "\n"), name) {
					t.Errorf("%s: %s is a source, or not in the notes %q", project, name, s.Notes)
				}
			}
			for name, text := range files {
				files[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
			}
		}
	}
}
