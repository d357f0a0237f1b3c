package cc

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/lang/kit/schemata"
	"github.com/darn/darn/internal/lang/kit/wire"
	"github.com/darn/darn/internal/syntax"
)

// rivals spares runs. While one variant of a condition runs, the condition's
// other variants are evaluated beside it. One that never differs would have
// taken the same path, so it gets the same execution without running.
type rivals struct {
	set    *cases.Set
	server *wire.Helper
	// waiting holds, for each site, the pure conditions from the current variant on.
	waiting map[int][]int
	known   map[run]cases.Execution
}

// A run is a variant on the case with an id.
type run struct {
	variant int
	id      string
}

func newRivals(set *cases.Set, server *wire.Helper, variants []schemata.Variant, p purity) *rivals {
	r := &rivals{set: set, server: server, waiting: map[int][]int{}, known: map[run]cases.Execution{}}
	for _, v := range variants {
		if v.Form == condition && p.holds(v.Code) {
			r.waiting[v.Site] = append(r.waiting[v.Site], v.Number)
		}
	}
	return r
}

// execute runs v on c. Variants must come in the order of their numbers.
func (r *rivals) execute(ctx context.Context, v schemata.Variant, c lang.Case, budget time.Duration, trial lang.Trial) (cases.Execution, error) {
	if known, ok := r.known[run{v.Number, c.ID}]; ok && !trial.Thorough {
		return known, nil
	}
	alone := strconv.Itoa(v.Number)
	execution, agreed, err := r.set.Remote(ctx, r.server, alone+r.watchList(v, c), c, budget, cases.Mode(trial))
	if agreed == "spoilt" {
		execution, agreed, err = r.set.Remote(ctx, r.server, alone, c, budget, cases.Mode(trial))
	}
	// The running condition may itself have crashed. A failed assertion is not its doing.
	if execution.TimedOut || execution.Crash != "" && execution.Crash != "SIGABRT" {
		return execution, err
	}
	for field := range strings.FieldsSeq(agreed) {
		number, _ := strconv.Atoi(field)
		r.known[run{number, c.ID}] = execution
	}
	return execution, err
}

func (r *rivals) watchList(v schemata.Variant, c lang.Case) string {
	waiting := r.waiting[v.Site]
	for len(waiting) > 0 && waiting[0] < v.Number {
		waiting = waiting[1:]
	}
	r.waiting[v.Site] = waiting
	if len(waiting) == 0 || waiting[0] != v.Number {
		return ""
	}
	var list []byte
	for _, number := range waiting[1:] {
		if _, ok := r.known[run{number, c.ID}]; !ok {
			list = strconv.AppendInt(append(list, ' '), int64(number), 10)
		}
	}
	return string(list)
}

// purity tells whether evaluating a condition once more can change nothing.
type purity struct{ effect *regexp.Regexp }

// maskPure hides the calls and comparisons that would look like effects.
var maskPure = strings.NewReplacer(".size()", "", ".length()", "", ".empty()", "", "==", "<", "!=", "<", "<<=", "=", ">>=", "=", "<=", "<", ">=", "<")

func newPurity(tree *syntax.Tree, plus bool) purity {
	effects := `[\w)\]>]\s*\(|\+\+|--|=|\bnew\b|\bthrow\b`
	if plus {
		effects += `|<<|>>`
		if strings.Contains(tree.File.Text, "map") {
			effects += `|\[` // indexing a map inserts
		}
	}
	p := purity{regexp.MustCompile(effects)}
	for n := range tree.Root.Walk() {
		if value := n.Child("value"); n.Kind == "preproc_def" && value != nil && !p.holds(tree.Text(value)) {
			effects += `|\b` + regexp.QuoteMeta(tree.Text(n.Child("name"))) + `\b`
			p.effect = regexp.MustCompile(effects)
		}
	}
	return p
}

func (p purity) holds(code string) bool { return !p.effect.MatchString(maskPure.Replace(code)) }
