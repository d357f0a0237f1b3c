package dialog

import (
	"fmt"
	"strings"

	"github.com/darn/darn/internal/model/prompt"
	"github.com/darn/darn/internal/strategy"
)

// known describes what other strategies have found out, in paragraphs.
func known(k strategy.Known) (parts []string) {
	if k.Values != "" {
		parts = append(parts, "Values at the likeliest lines, in a failing run:\n"+prompt.Fence("", k.Values))
	}
	if len(k.NearMisses) > 0 {
		text := "A blind search found small edits that help but are no fix. They may point to the fault, or be luck:"
		for _, miss := range k.NearMisses {
			text += fmt.Sprintf("\n- %s (makes %s pass", miss.Edit, some(miss.Fixed))
			if len(miss.Broke) > 0 {
				text += ", breaks " + some(miss.Broke)
			}
			text += ")"
		}
		parts = append(parts, text)
	}
	if k.Doubted != nil {
		diff := cut(strings.TrimSpace(plain(k.Doubted[0].File, k.Doubted.Diff(""))), 0, testBytes)
		parts = append(parts, "This patch passes the tests, but is doubted. "+k.Doubts+"\n"+prompt.Fence("diff", diff))
	}
	return parts
}

func some(tests []string) string {
	first := cut(tests[0], 0, longestLine)
	if len(tests) > 1 {
		return fmt.Sprintf("%s and %d more", first, len(tests)-1)
	}
	return first
}
