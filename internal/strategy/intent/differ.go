package intent

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
)

const noDifference = "no generated test tells this patch from the others"

// differences says of each survivor what its patch does on inputs where another's does otherwise.
func (r *run) differences(ctx context.Context, survivors []*intent) map[*intent]string {
	lines := map[*intent][]string{}
	add := func(in *intent, line string) {
		if line != "" && !slices.Contains(lines[in], line) {
			lines[in] = append(lines[in], line)
		}
	}
	for i, a := range survivors {
		for _, b := range survivors[i+1:] {
			ofA, ofB := r.contrast(ctx, a, b)
			if ofA == "" {
				ofB, ofA = r.contrast(ctx, b, a)
			}
			add(a, ofA)
			add(b, ofB)
		}
	}
	texts := map[*intent]string{}
	for _, in := range survivors {
		texts[in] = cmp.Or(strings.Join(lines[in], "\n"), noDifference)
	}
	return texts
}

// contrast finds a test of a's that b's patch fails, and says what each does there.
func (r *run) contrast(ctx context.Context, a, b *intent) (ofA, ofB string) {
	if a.suite == nil {
		return disagreement(b, a.Tests, " (says the model; this was not run)")
	}
	failed, err := r.failures(ctx, a.suite, b.best.patch)
	if err != nil && b.suite != nil {
		// The time is up, but each patch has passed its own tests.
		return disagreement(b, a.Tests, "")
	}
	resultOf := func(t test) int {
		return slices.IndexFunc(failed, func(result lang.Result) bool { return slices.Contains(labelsIn(result.ID), t.Number) })
	}
	telling := slices.DeleteFunc(slices.Clone(a.Tests), func(t test) bool { return resultOf(t) < 0 })
	if len(telling) == 0 && len(failed) > 0 {
		// A harness has one result for all its tests.
		return disagreement(b, a.Tests, "")
	}
	if ofA, ofB = disagreement(b, telling, ""); ofA != "" || len(telling) == 0 {
		return ofA, ofB
	}
	t := telling[0]
	if result := failed[resultOf(t)]; r.form.Kind == asCases && result.Outcome == lang.Fail {
		return gives(t.Input, t.Expected), gives(t.Input, result.Actual)
	}
	return gives(t.Input, t.Expected), inline(t.Input) + " does not give " + inline(t.Expected)
}

// disagreement words the first of another intent's tests on which b expects something else.
func disagreement(b *intent, tests []test, caveat string) (ofA, ofB string) {
	for _, t := range tests {
		if other, ok := numbered(b.Tests, t.Number); ok && t.contradicts(other) {
			return gives(t.Input, t.Expected) + caveat, gives(t.Input, other.Expected) + caveat
		}
	}
	return "", ""
}

func gives(input, outcome string) string { return inline(input) + " gives " + inline(outcome) }

// inline puts a value on one line without hiding its line breaks.
func inline(value string) string {
	if value = strings.TrimRight(value, "\r\n"); value == "" || strings.Contains(value, "\n") {
		return strconv.Quote(value)
	}
	return value
}
