package bench

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/model/tidy"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite/jsonl"
	"github.com/darn/darn/internal/source"
)

// Replies is a file of a model's raw answers: a line for each, such as
// {"bug": "gcd", "answer": "The arguments are swapped: ...", "recorded": "right"}.
type Replies struct {
	// Digest identifies the file's content.
	Digest string
	// Problems lists the lines that are not used, in order.
	Problems []Problem

	byBug map[string][]reply
}

type reply struct {
	Bug    jsonl.ID `json:"bug"`
	Answer *string  `json:"answer"`
	// Recorded is someone else's verdict, if there is one.
	Recorded string `json:"recorded"`
	line     int
}

// ReadReplies reads the file at path.
func ReadReplies(path string) (*Replies, error) {
	replies, digest := &Replies{byBug: map[string][]reply{}}, sha256.New()
	for line, err := range jsonl.Lines(path) {
		if err != nil {
			return nil, err
		}
		digest.Write(line.Text)
		r := reply{line: line.Number}
		if err = line.Decode(&r); err == nil && (r.Bug == "" || r.Answer == nil) {
			err = fmt.Errorf(`%s: it needs "bug" and "answer"`, line.Place())
		}
		if err != nil {
			replies.Problems = append(replies.Problems, Problem{line.Number, err.Error()})
			continue
		}
		replies.byBug[string(r.Bug)] = append(replies.byBug[string(r.Bug)], r)
	}
	replies.Digest = fmt.Sprintf("%x", digest.Sum(nil)[:16])
	return replies, nil
}

// Resolve files each reply under the id that idOf gives for its bug, and returns
// those ids. A reply whose bug gets none becomes a Problem.
func (r *Replies) Resolve(idOf func(bug string) string) map[string]bool {
	byID, ids := map[string][]reply{}, map[string]bool{}
	for bug, replies := range r.byBug {
		id := idOf(bug)
		if id != "" {
			byID[id], ids[id] = append(byID[id], replies...), true
			continue
		}
		for _, unknown := range replies {
			r.Problems = append(r.Problems, Problem{unknown.line, fmt.Sprintf("line %d: no bug, or more than one, is named %q", unknown.line, bug)})
		}
	}
	for _, replies := range byID {
		slices.SortFunc(replies, func(a, b reply) int { return cmp.Compare(a.line, b.line) })
	}
	slices.SortFunc(r.Problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	r.byBug = byID
	return ids
}

// The Details of a reply's patch.
const (
	ReplyLine    = "line"
	ReplyProblem = "problem"
)

// Method turns each reply into a patch and runs the bug's whole tests on it.
// A patch's variant is its reply's recorded verdict.
func (r *Replies) Method(ctx context.Context, c *Case, result *runstore.Result) error {
	language := all.ForFile(c.Task.Program)
	if language == nil {
		return advice.Wrap(errors.New("the bug spans several files, so a reply cannot be placed"), "Leave it out of the file of replies.")
	}
	started, file := time.Now(), source.NewFile(c.Task.Program, c.Task.Files[c.Task.Program])
	seen, ranks := map[string]runstore.Patch{}, map[string]int{}
	for _, reply := range r.byBug[c.ID] {
		var scored runstore.Patch
		details := map[string]any{ReplyLine: reply.line}
		if patch, err := tidy.Reply(language, file, source.Span{End: len(file.Text)}, *reply.Answer); err != nil {
			details[ReplyProblem] = err.Error()
		} else if known, ok := seen[patch.Text(file)]; ok {
			scored = known
		} else if scored, err = c.evaluate(ctx, patch.Text(file), true); err != nil {
			return err
		} else {
			seen[patch.Text(file)] = scored
		}
		scored.Variant = cmp.Or(reply.Recorded, "unjudged")
		ranks[scored.Variant]++
		scored.Rank, scored.Details = ranks[scored.Variant], details
		result.Patches = append(result.Patches, scored)
	}
	result.Status, result.Candidates, result.Seconds = runstore.Unfixed, len(seen), time.Since(started).Seconds()
	if result.Best() != nil {
		result.Status = runstore.Fixed
	}
	return nil
}
