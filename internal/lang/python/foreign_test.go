package python

import (
	"fmt"
	"slices"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
)

func TestPytestIsKeptOutOfLargeForeignFolders(t *testing.T) {
	files := map[string]string{"pkg/a.py": "", "small/b.py": ""}
	for i := range bulky {
		files[fmt.Sprintf("pkg/vendor/%d.py", i)] = ""
	}
	got := ignoreForeign(lang.Project{Root: testenv.Project(t, files), Files: []string{"pkg/a.py"}})
	if !slices.Equal(got, []string{"--ignore=pkg/vendor"}) {
		t.Errorf("got %q", got)
	}
}
