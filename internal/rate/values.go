package rate

import (
	"slices"
	"strings"

	"github.com/darn/darn/internal/rate/inputs"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/syntax"
)

// values holds what the failing tests put in and expect, as plain gives it.
type values struct {
	given, expected map[string]bool
	// names are those of the failing tests' functions.
	names []string
}

// plain returns a literal, or an output, without quotes and white space.
func plain(text string) string {
	text = strings.NewReplacer(`\n`, "", `"`, "", "'", "", "`", "").Replace(text)
	return strings.Join(strings.Fields(text), "")
}

func testValues(p *strategy.Problem) values {
	v := values{given: map[string]bool{}, expected: map[string]bool{}}
	const longest = 4000
	for _, failure := range p.Baseline.Failing {
		input := failure.Input[:min(len(failure.Input), longest)]
		for _, word := range slices.Concat(strings.Fields(input), strings.Split(input, "\n"), []string{input}) {
			v.given[plain(word)] = true
		}
		if v.expected[plain(failure.Expected)] = true; p.Subject.Program == nil {
			name, _, _ := strings.Cut(failure.ID, "[")
			v.names = append(v.names, name[strings.LastIndexAny(name, ":#./")+1:])
		}
	}
	for _, tree := range failingFiles(p) {
		for _, site := range inputs.Sites(tree) {
			if expected := site.Expected(); expected != nil {
				v.expected[plain(tree.Text(expected))] = true
			}
		}
		for n := range tree.Root.Walk() {
			if isValue(n) {
				v.given[plain(tree.Text(n))] = true
			}
		}
	}
	return v
}

func isValue(n *syntax.Node) bool { return n.Is(syntax.Number, syntax.String, syntax.List) }

// ordinary reports whether any code might have a value, so that it says nothing of where it came from.
func ordinary(value string) bool {
	return slices.Contains([]string{"", "0", "1", "2", "-1", "0.0", "1.0", "[]", "{}", "()", "true", "false", "none", "null", "nil", "yes", "no"}, strings.ToLower(value))
}
