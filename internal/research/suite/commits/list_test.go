package commits

import (
	"path/filepath"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
)

func TestAListSavedByASpreadsheet(t *testing.T) {
	dir := testenv.Project(t, map[string]string{"list.tsv": Header + "go\tshop\tabcdef0\t\"a.go, b.go\"\t\t\"Say \"\"free\"\", once\"\r\n"})
	const want = "go\tshop\tabcdef0\ta.go,b.go\t\tSay \"free\", once\n"
	if rows, err := ReadList(filepath.Join(dir, "list.tsv")); err != nil || len(rows) != 1 || rows[0].String() != want {
		t.Errorf("got %q, %v", rows, err)
	}
}
