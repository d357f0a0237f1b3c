package dialog

import (
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/tidy"
)

// Patch turns a reply about the suspect into a patch that changes something.
func (s Suspect) Patch(reply string) (source.Patch, error) {
	if !utf8.ValidString(s.File().Text) {
		reply = encodeLatin1(reply)
	}
	return tidy.Reply(s.Language, s.File(), s.Span, reply)
}

// ExplainNoPatch returns the feedback for a reply from which Patch got err.
func ExplainNoPatch(reply model.Reply, err error) Feedback {
	feedback := Feedback{NoPatch, "In detail: " + err.Error()}
	if reply.Truncated {
		feedback.Details += "\nIt was also cut off at the length limit, so keep the reasoning short."
	} else if errors.Is(err, tidy.ErrSyntax) {
		feedback.Flaw = SyntaxError
	}
	return feedback
}

// encodeLatin1 undoes what Show did to a file that is not UTF-8.
func encodeLatin1(text string) string {
	encoded := make([]byte, 0, len(text))
	for _, r := range text {
		b, ok := charmap.ISO8859_1.EncodeRune(r)
		if !ok {
			b = '?'
		}
		encoded = append(encoded, b)
	}
	return string(encoded)
}

// Prose returns a reply without its last block of code, and without the line
// that only announces that block.
func Prose(reply string) string {
	lines := strings.Split(reply, "\n")
	start, end, inside := len(lines), len(lines), false
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			if inside = !inside; inside {
				start, end = i, len(lines)
			} else {
				end = i + 1
			}
		}
	}
	if start == len(lines) {
		return "" // Without a fence, nothing tells prose from code.
	}
	before := strings.TrimSpace(strings.Join(lines[:start], "\n"))
	if last := strings.LastIndexByte(before, '\n') + 1; strings.HasSuffix(strings.TrimRight(before, "*"), ":") && !strings.Contains(before[last:], ". ") {
		before = strings.TrimSpace(before[:last])
	}
	return strings.TrimSpace(before + "\n\n" + strings.TrimSpace(strings.Join(lines[end:], "\n")))
}
