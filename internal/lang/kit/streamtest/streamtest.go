// Package streamtest fuzzes the readers of test runners' output, which the code
// under test can garble at will.
package streamtest

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/watch"
)

// A Reader is one runner's reader, with what is known of its format.
type Reader struct {
	Read func(output string) []lang.Result
	// PassMarks are texts of which output must hold one for any test to pass.
	PassMarks []string
	// Sample is output with a test that passes and one that does not.
	Sample string
	// Finds are further seeds.
	Finds []string
}

// Fuzz checks that any output gives the same results each time, one a test,
// and no pass that the runner did not report.
func Fuzz(f *testing.F, r Reader) {
	passed := func(result lang.Result) bool { return result.Outcome == lang.Pass }
	failed := func(result lang.Result) bool { return result.Outcome.Failed() }
	if results := r.Read(r.Sample); !slices.ContainsFunc(results, passed) || !slices.ContainsFunc(results, failed) {
		f.Fatalf("the sample needs a pass and a failure, and gives %+v", results)
	}
	for _, seed := range append(r.Finds, r.Sample, r.Sample+r.Sample, r.Sample[:len(r.Sample)/2], strings.ReplaceAll(r.Sample, "\n", "\r\n")) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, output string) {
		results := r.Read(output)
		if again := r.Read(output); !reflect.DeepEqual(results, again) {
			t.Errorf("read as %+v, and then as %+v", results, again)
		}
		marked := slices.ContainsFunc(r.PassMarks, func(mark string) bool { return strings.Contains(output, mark) })
		seen := map[string]bool{}
		for _, result := range results {
			if seen[result.ID] {
				t.Errorf("%q has two results", result.ID)
			}
			if passed(result) && !marked {
				t.Errorf("%q passes, and the output does not say so", result.ID)
			}
			seen[result.ID] = true
		}
	})
}

// Session returns a session that runs nothing.
func Session() *watch.Session { return watch.NewSession(nil, lang.Request{}, &watch.Pace{}) }

// Feed hands each line of output to read.
func Feed(output string, read func(line string)) {
	for line := range strings.Lines(output) {
		read(line)
	}
}
