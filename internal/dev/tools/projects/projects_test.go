package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
)

// scripted stands in for darn. Its watch runs again once shop.py has grown.
const scripted = `#!/bin/sh
[ "$1 $3" = "fix --jobs" ] && exec echo '{"status": "fixed", "candidates": 30, "timing": {"search": 4}}'
echo 'first, waiting for a save'
while [ $(wc -l < shop.py) -lt 2 ]; do sleep 0.01; done
echo 'second, waiting for a save'
`

func TestTheTablesHoldWhatDarnSaid(t *testing.T) {
	testenv.Need(t, "python3")
	const code = "fee = 4\n"
	dir := testenv.Project(t, map[string]string{
		"shop.py":      code,
		"test_shop.py": "import unittest, shop\nclass T(unittest.TestCase):\n    def test_fee(self):\n        assert shop.fee == 5\n",
	})
	binary := filepath.Join(t.TempDir(), "darn")
	if err := os.WriteFile(binary, []byte(scripted), 0o755); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		`(?s) fixed .* 7\.5 .* fixed `: {"fix", "--darn", binary, "--darn", binary, dir, "--", "--jobs", "1"},
		`second, waiting`:              {"watch", "--darn", binary, dir, "shop.py"},
	} {
		var out strings.Builder
		if err := run(t.Context(), args, &out); err != nil || !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("%s gives %v:\n%s", args[0], err, &out)
		}
	}
	if after, _ := os.ReadFile(filepath.Join(dir, "shop.py")); string(after) != code {
		t.Errorf("the saved file is left as %q", after)
	}
}
