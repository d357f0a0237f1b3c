package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/research/bench"
	"github.com/darn/darn/internal/research/report"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
)

// A replyVerdict is what became of one raw reply.
type replyVerdict struct {
	Line     int    `json:"line"`
	Bug      string `json:"bug"`
	Recorded string `json:"recorded"`
	// Outcome is "plausible", "fails", or why the reply gave no patch.
	Outcome string `json:"outcome"`
}

const plausibleReply = "plausible"

// runReplies scores a file of raw replies, one by one.
func (c *evalCommand) runReplies(cmd *cobra.Command, data *suite.Data, filter suite.Filter, path string) error {
	replies, err := bench.ReadReplies(path)
	if err != nil {
		return err
	}
	known, err := data.Select(cmd.Context(), suite.Filter{Languages: filter.Languages})
	if err != nil {
		return err
	}
	answered := replies.Resolve(func(bug string) string {
		ids := []string{bug}
		for _, language := range known.Languages {
			ids = append(ids, language+"/"+bug)
		}
		if ids = slices.DeleteFunc(ids, func(id string) bool { return !known.Has(id) }); len(ids) == 1 {
			return ids[0]
		}
		return ""
	})
	progress := newProgress(cmd)
	defer progress.Close()
	noteProblems(progress.Event, replies.Problems)
	if len(answered) == 0 {
		return advice.Wrap(fmt.Errorf("%s answers no bug of %s", path, c.suite.data),
			`Give it a line for each reply, such as {"bug": "gcd", "answer": "..."}, and give --lang if a name is in several languages.`)
	}
	c.narrowTo(path, answered, &filter)
	verdicts := []replyVerdict{}
	summary, err := c.perform(cmd, suiteJob{
		kind: runstore.Eval, data: data, filter: filter, tests: c.tests, method: replies.Method, candidates: replies.Digest,
		read: func(result runstore.Result) { verdicts = append(verdicts, verdictsOf(result)...) },
	}, progress)
	if err != nil {
		return err
	}
	slices.SortFunc(verdicts, func(a, b replyVerdict) int { return a.Line - b.Line })
	err = c.print(cmd, summary, struct {
		*report.Summary
		Replies  []replyVerdict  `json:"replies"`
		Problems []bench.Problem `json:"skipped_lines"`
	}{summary, verdicts, append([]bench.Problem{}, replies.Problems...)})
	if err != nil || c.output.isJSON() || c.output.format == "csv" {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout())
	return tableWriters[c.output.format](cmd.OutOrStdout(), replyTables(verdicts))
}

func verdictsOf(result runstore.Result) []replyVerdict {
	var verdicts []replyVerdict
	for _, patch := range result.Patches {
		line, _ := patch.Details[bench.ReplyLine].(float64)
		problem, _ := patch.Details[bench.ReplyProblem].(string)
		if patch.Plausible {
			problem = plausibleReply
		}
		verdicts = append(verdicts, replyVerdict{int(line), result.ID, patch.Variant, cmp.Or(problem, "fails")})
	}
	return verdicts
}

func replyTables(verdicts []replyVerdict) []report.Table {
	totals := report.Table{Title: "Replies", Columns: []string{"recorded as", "replies", "plausible"}}
	misses := report.Table{Title: "Replies without a plausible patch", Columns: []string{"line", "bug", "recorded as", "outcome"}}
	all, plausible := map[string]int{}, map[string]int{}
	for _, v := range verdicts {
		if all[v.Recorded]++; v.Outcome == plausibleReply {
			plausible[v.Recorded]++
		} else {
			misses.Rows = append(misses.Rows, []string{strconv.Itoa(v.Line), report.Printable(v.Bug), report.Printable(v.Recorded), report.Printable(v.Outcome)})
		}
	}
	for _, label := range slices.Sorted(maps.Keys(all)) {
		totals.Rows = append(totals.Rows, []string{report.Printable(label), strconv.Itoa(all[label]), strconv.Itoa(plausible[label])})
	}
	return []report.Table{totals, misses}
}
