// Misses shows which real fixes are none of the search's single edits. It runs no
// tests, and reads only what may be studied: training pairs, or a suite's dev part.
//
//	go run ./internal/dev/tools/misses [--suite SUITE] [--lang LANG] [--every N] [--changes N] DATA
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/darn/darn/internal/research/corpus"
	"github.com/darn/darn/internal/research/corpus/label"
	"github.com/darn/darn/internal/research/suite"
	suites "github.com/darn/darn/internal/research/suite/all"
	"github.com/darn/darn/internal/strategy/search/mutate"
	"github.com/darn/darn/internal/syntax"
)

func main() {
	name := flag.String("suite", "", "read the dev part of this suite, and not training pairs")
	language := flag.String("lang", "", "read only this language")
	every := flag.Int("every", 1, "read only every Nth pair")
	most := flag.Int("changes", 12, "print the misses that change up to this many tokens")
	flag.Parse()
	ctx := context.Background()
	pairs := corpus.Selection{Path: flag.Arg(0), Language: *language, Split: "train"}.Fixes(ctx)
	if *name != "" {
		data, err := suites.Open(*name, flag.Arg(0))
		if err != nil {
			log.Fatal(err)
		}
		pairs = corpus.Selection{Language: *language, Part: suite.Dev}.Of(ctx, data)
	}
	seen, read, missed, labels := 0, 0, 0, map[string]int{}
	for pair, err := range pairs {
		if err != nil {
			log.Fatal(err)
		}
		if seen++; seen%max(*every, 1) != 0 {
			continue
		}
		buggy, fixed, err := pair.Trees()
		if err != nil {
			continue
		}
		if read++; mutate.Makes(pair.Language, buggy, fixed) {
			continue
		}
		missed++
		description := label.Describe(buggy, fixed)
		for _, l := range description.Labels {
			labels[l]++
		}
		if description.Changes <= *most {
			fmt.Printf("# %s\n%s", pair.ProblemID, changedLines(buggy, fixed))
		}
	}
	fmt.Printf("%d of %d fixes are one of the search's edits. The commonest labels of the others:\n", read-missed, read)
	names := slices.SortedFunc(maps.Keys(labels), func(a, b string) int { return cmp.Or(labels[b]-labels[a], cmp.Compare(a, b)) })
	for _, l := range names[:min(len(names), 8)] {
		fmt.Printf("%5d %s\n", labels[l], l)
	}
}

// changedLines is a diff without context, layout or lines that only moved.
func changedLines(buggy, fixed *syntax.Tree) string {
	var out strings.Builder
	lacking := func(sign, text, other string) {
		counts := map[string]int{}
		for line := range strings.Lines(other) {
			counts[strings.Join(strings.Fields(line), "")]++
		}
		for line := range strings.Lines(text) {
			key := strings.Join(strings.Fields(line), "")
			if counts[key]--; counts[key] < 0 && key != "" {
				fmt.Fprintf(&out, "%s %.140s\n", sign, strings.TrimSpace(line))
			}
		}
	}
	lacking("-", buggy.File.Text, fixed.File.Text)
	lacking("+", fixed.File.Text, buggy.File.Text)
	return out.String()
}
