package commits

import (
	"path/filepath"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/research/suite"
)

func TestAListSavedByASpreadsheet(t *testing.T) {
	dir := testenv.Project(t, map[string]string{"list.tsv": Header + "go\tshop\tabcdef0\t\"a.go, b.go\"\t\t\"Say \"\"free\"\", once\"\r\n"})
	const want = "go\tshop\tabcdef0\ta.go,b.go\t\tSay \"free\", once\n"
	if rows, err := ReadList(filepath.Join(dir, "list.tsv")); err != nil || len(rows) != 1 || rows[0].String() != want {
		t.Errorf("got %q, %v", rows, err)
	}
}

func TestTheStandardSetIsSplitByRepository(t *testing.T) {
	partOf, cases := map[string]string{}, map[string]int{}
	for list, part := range parts {
		rows, err := ReadList(filepath.Join("../../../../benchmarks/commits", list))
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range rows {
			for _, name := range []string{row.Repo, row.Commit} {
				if earlier := partOf[name]; earlier != "" && (earlier != part || name == row.Commit) {
					t.Errorf("%s is in %s, and again in %s", name, earlier, part)
				}
				partOf[name] = part
			}
			cases[part]++
		}
	}
	if cases[suite.Dev] > cases[suite.Rest] {
		t.Errorf("rest holds less than half: %v", cases)
	}
}
