package commits

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/research/suite"
)

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestAnUncommittedExportHoldsOnlyEarlierHistory(t *testing.T) {
	testenv.Need(t, "git")
	clone := testenv.Project(t, map[string]string{"old/fees.py": "fee = 1\n", "test_fees.py": "1\n", "run": "", "node_modules/x": ""})
	commit := shell(t, clone, `
		git init -q; git config user.name test; git config user.email test@example.com
		chmod +x run; ln -s run link; git add old test_fees.py run link; git commit -qm First
		echo 2 > test_fees.py; git commit -qam Second; git tag -a -m Tag v1
		git mv old/fees.py fees.py; echo 3 > test_fees.py; git commit -qam Fix; git rev-parse HEAD
		echo 4 > test_fees.py; git commit -qam Later; git gc -q`)
	task, err := Row{Commit: commit, Sources: []string{"old/fees.py", "fees.py"}}.load(t.Context(), clone)
	if err != nil {
		t.Fatal(err)
	}
	work, dir := task.Reference(), t.TempDir()
	work.Uncommitted = true
	if _, err := work.Export(dir); err != nil {
		t.Fatal(err)
	}
	for script, want := range map[string]string{
		"git cat-file --batch-all-objects --batch-check='%(objectname)' | sort": shell(t, clone, "git rev-list --objects --no-object-names HEAD~2 | sort"),
		"git log --all --reflog --format=%s":                                    "Second\nFirst",
		"git status --porcelain":                                                "D old/fees.py\n M test_fees.py\n?? fees.py",
		"ls":                                                                    "fees.py\nlink\nnode_modules\nrun\ntest_fees.py",
		"grep -rlF -e " + commit + " -e " + filepath.Dir(clone) + " .git || :": "",
	} {
		if got := shell(t, dir, script); got != want {
			t.Errorf("%s gives\n%s\nwant\n%s", script, got, want)
		}
	}
}

func TestAllOfACloneButItsDependenciesIsSecret(t *testing.T) {
	testenv.Need(t, "git")
	dir := testenv.Project(t, map[string]string{
		"dev.tsv": Header + "\tshop\tabcdef0\tfees.js\n", "shop/fees.js": "", "shop/node_modules/x": "",
		"rest.tsv": Header + "\towner/till\tabcdef1\tfees.py\n", "till/fees.py": "",
	})
	shell(t, dir, "git init -q shop; git init -q till")
	r, err := newReader(dir)
	if err != nil {
		t.Fatal(err)
	}
	secrets := r.(suite.Secretive).Secrets()
	for path, want := range map[string]bool{
		"dev.tsv": true, "rest.tsv": true, "shop/fees.js": true, "shop/.git": true, "till": true, "shop": false, "shop/node_modules": false,
	} {
		if got := slices.Contains(secrets, filepath.Join(dir, path)); got != want {
			t.Errorf("%s is secret: %t", path, got)
		}
	}
}
