package terminal

import (
	"fmt"
	"strings"

	"github.com/darn/darn/internal/rate"
	"github.com/darn/darn/internal/repair"
)

// confidence prints a patch's rating with its reasons, and where a rival departs from it.
func (t Terminal) confidence(p repair.Patch) {
	t.line(plain, "  confidence: %s", p.Confidence)
	for _, reason := range p.Evidence.Reasons {
		t.line(plain, "    %s", reason)
	}
	d := p.Evidence.Difference
	if d == nil {
		return
	}
	rival := "another"
	if d.RivalPatch > 0 {
		rival = fmt.Sprintf("patch %d", d.RivalPatch)
	}
	t.line(bold, "  Which is right? The tests also pass with %s", d.Rival)
	t.labeled("input", d.Input)
	t.labeled("this patch", d.Output)
	t.labeled(rival, d.RivalOutput)
	if d.OriginalOutput != "" {
		t.labeled("unpatched", d.OriginalOutput)
	}
}

func (t Terminal) labeled(label, text string) {
	const mostLines = 8
	lines := strings.Split(text, "\n")
	if len(lines) > mostLines {
		lines = append(lines[:mostLines-1], fmt.Sprintf("(%d more lines; --json has them)", len(lines)-mostLines+1))
	}
	for _, line := range lines {
		t.line(plain, "    %-10s  %.200s", label, line)
		label = ""
	}
}

func (t Terminal) doubts(doubts []rate.Doubt) {
	if len(doubts) > 0 {
		t.line(yellow, "A test may be wrong, and darn never edits one:")
	}
	for _, doubt := range doubts {
		t.line(plain, "  %s", doubt.Text)
		t.grounds(doubt)
	}
}
