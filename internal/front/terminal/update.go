package terminal

import (
	"strings"

	"github.com/darn/darn/internal/repair"
)

// maxUpdateLines bounds what is printed of an update. JSON has all of it.
const maxUpdateLines = 40

// TestUpdate offers the update of the tests that a change left behind, if there is one.
func (t Terminal) TestUpdate(update *repair.TestUpdate) {
	if update == nil {
		return
	}
	t.line(plain, "If your change is right, darn apply --with-tests updates the tests: %s.", update.Explanation)
	shown := 0
	for line := range strings.Lines(update.Diff) {
		line = strings.TrimRight(line, "\r\n")
		switch name, isFile := strings.CutPrefix(line, "+++ b/"); {
		case shown == maxUpdateLines:
			t.line(faint, "    ... (darn show --json has the rest)")
		case shown > maxUpdateLines, strings.HasPrefix(line, "--- a/"):
			continue
		case isFile:
			t.line(cyan, "  %s", name)
		case strings.HasPrefix(line, "-"):
			t.line(red, "    %.200s", line)
		case strings.HasPrefix(line, "+"):
			t.line(green, "    %.200s", line)
		default:
			continue
		}
		shown++
	}
	if update.NewValues {
		t.line(yellow, "  That is only what the code gives now. Is it what it should give?")
	}
}
