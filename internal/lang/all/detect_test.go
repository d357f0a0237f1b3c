package all_test

import (
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/all"
)

func TestNoRunnerClaimsAProjectWithoutTests(t *testing.T) {
	root := testenv.Project(t, map[string]string{"README.md": "Nothing to test.\n"})
	for _, language := range all.Languages {
		if language.Detect != nil {
			if found := language.Detect(lang.Project{Root: root, Files: []string{"README.md"}}); len(found) > 0 {
				t.Errorf("%s detects %+v", language.Name, found)
			}
		}
	}
}
