package terminal

import (
	"fmt"
	"strings"

	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/strategy/intent"
)

func detail(p repair.Patch, key string) string {
	if value, ok := p.Details[key]; ok {
		return fmt.Sprint(value)
	}
	return ""
}

// Intents returns the indexes of the patches that each stand for an intent.
func Intents(r *repair.Result) []int {
	var indexes []int
	for i, p := range r.Patches {
		if p.Complete && detail(p, intent.DetailIntent) != "" {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// intent prints the intent that a patch follows, if any, with its tests.
func (t Terminal) intent(p repair.Patch) {
	if detail(p, intent.DetailIntent) == "" {
		return
	}
	t.line(plain, "  intent: %s", detail(p, intent.DetailIntent))
	switch tests := detail(p, intent.DetailTests); {
	case tests == "":
		t.line(plain, "  no test of this intent could be run")
	case detail(p, intent.DetailTestsRun) == "0":
		t.line(plain, "  the model's tests of this intent, which were not run:")
		t.indented(tests)
	default:
		t.line(plain, "  it passes the model's tests of this intent, which --with-tests adds:")
		t.indented(tests)
	}
}

func (t Terminal) indented(text string) {
	for line := range strings.Lines(text) {
		t.line(cyan, "    %s", strings.TrimSuffix(line, "\n"))
	}
}

// intents lists the surviving intents where there is a choice.
func (t Terminal) intents(r *repair.Result) {
	indexes := Intents(r)
	if len(indexes) < 2 {
		return
	}
	t.line(bold, "Your tests allow %d intents. Only you can say which is meant:", len(indexes))
	for _, i := range indexes {
		t.Choice(i+1, r.Patches[i])
	}
}

// Choice prints one of several intents under its patch's number, with what sets it apart.
func (t Terminal) Choice(number int, p repair.Patch) {
	t.line(plain, "%2d. %s", number, detail(p, intent.DetailIntent))
	t.indented(detail(p, intent.DetailDiffers))
}
