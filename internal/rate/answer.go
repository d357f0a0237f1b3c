package rate

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang/kit/judge"
)

type ending uint8

const (
	unknown ending = iota // it was not run, or cannot be told
	gave
	crashed
	hung
)

// An answer is what one version of the code did with one input.
type answer struct {
	ending ending
	// text is the output, or what is known of a crash.
	text string
}

func (a answer) failed() bool { return a.ending == crashed || a.ending == hung }

func (a answer) String() string {
	switch {
	case a.ending == hung:
		return "(does not end in time)"
	case a.ending == crashed && a.text != "":
		return "(fails: " + a.text + ")"
	case a.ending == crashed:
		return "(crashes)"
	case a.ending == gave && a.text == "":
		return "(no output)"
	}
	return a.text
}

// differ reports whether two answers are known, and a test could tell them apart.
// A time-out is darn's own, and given longer the answer might be the same.
func differ(a, b answer, j judge.Judge) bool {
	switch {
	case a.ending == unknown || b.ending == unknown || a.ending == hung || b.ending == hung || a.failed() && b.failed():
		return false
	case a.ending != b.ending:
		return true
	}
	return a.text != b.text && !j.Match(a.text, b.text)
}

var (
	address  = regexp.MustCompile(`\b0x[0-9a-f]{6,}\b|\b@[0-9a-f]{6,8}\b`)
	fraction = regexp.MustCompile(`\d+\.\d{10,}`)
)

// steady takes from a printed value what differs between runs, or by rounding alone.
func steady(text string) string {
	return fraction.ReplaceAllStringFunc(address.ReplaceAllString(strings.TrimSpace(text), ""), func(digits string) string {
		number, _ := strconv.ParseFloat(digits, 64)
		return strconv.FormatFloat(number, 'g', 10, 64)
	})
}
