package terminal

import (
	"fmt"
	"strings"

	"github.com/darn/darn/internal/repair"
)

// rejected prints why someone else's patch is no fix.
func (t Terminal) rejected(r *repair.Result) {
	reason, messages, _ := strings.Cut(r.Rejection, "\n")
	fmt.Fprintln(t, t.paint(red.Bold(true), "unfixed:"), t.paint(bold, reason))
	t.excerpt(messages)
	if len(r.FailuresAfter) > 0 && messages == "" {
		t.line(plain, "  with the patch, %s:", r.FailuresAfter[0].ID)
		t.failure(r.FailuresAfter[0])
	}
	if r.Next != "" {
		t.line(plain, "%s", r.Next)
	}
}

func (t Terminal) unneeded(hunks []repair.Hunk) {
	if len(hunks) > 0 {
		t.line(plain, "  the tests go as well without:")
	}
	for _, h := range hunks {
		t.line(plain, "    %s:%d: %s", h.Path, h.Line, h.Change)
	}
}
