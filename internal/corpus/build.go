package corpus

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/darn/darn/internal/advice"
	"github.com/darn/darn/internal/corpus/label"
	"github.com/darn/darn/internal/event"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/suite/runbugrun"
)

// BuildOptions are the settings of Build.
type BuildOptions struct {
	// Languages is nil for all.
	Languages []string
	// MaxChanges is how many tokens apart a bug and its fix may be.
	MaxChanges int
	// TestShare and ValidShare are the parts of the pairs that are held out.
	TestShare, ValidShare float64
	// UnseenProblems keeps each problem within one split.
	UnseenProblems bool
	Seed           uint64
	Jobs           int
	TestTimeout    time.Duration
	Events         event.Sink
}

// Counts says what Build read, dropped and wrote.
type Counts struct {
	Version     int `json:"version"`
	Problems    int `json:"problems"`
	Submissions int `json:"submissions"`
	Paired      int `json:"paired"`
	// Dropped counts by filter.
	Dropped Distribution `json:"dropped"`
	// Tests counts those that were kept, and NewTests the inputs that were voted in.
	Tests    int `json:"tests"`
	NewTests int `json:"new_tests"`
	// Written counts pairs by language and split, as "python test".
	Written Distribution `json:"written"`
}

// A builder holds in memory one problem's submissions, and a few bytes a pair.
type builder struct {
	BuildOptions
	counts Counts
	out    *output
	seen   map[[sha256.Size]byte]bool
	kept   []entry
	lastID int64
}

// Build curates the submissions in dir, and writes the data set to the new
// folder out, which appears whole or not at all.
func Build(ctx context.Context, dir, out string, options BuildOptions) (Counts, error) {
	if options.TestShare < 0 || options.ValidShare < 0 || options.TestShare+options.ValidShare > 1 {
		return Counts{}, advice.Wrap(errors.New("the held-out shares are out of range"), "Give shares from 0 that add up to at most 1.")
	}
	if entries, _ := os.ReadDir(out); len(entries) > 0 {
		return Counts{}, advice.Wrap(fmt.Errorf("%s is not empty", out), "Name a new folder.")
	}
	archive, err := openArchive(dir)
	if err != nil {
		return Counts{}, err
	}
	defer archive.close()
	b := &builder{BuildOptions: options, seen: map[[sha256.Size]byte]bool{}}
	b.counts = Counts{Version: 1, Problems: len(archive.problems), Dropped: Distribution{}, Written: Distribution{}}
	if b.out, err = newOutput(filepath.Clean(out)); err != nil {
		return Counts{}, err
	}
	defer b.out.discard()
	b.Events.Phase("executing the submissions, problem by problem")
	for i, problem := range archive.problems {
		b.Events.Emit(event.Event{Kind: event.Progress, Done: i, Total: len(archive.problems)})
		submissions, tests, err := archive.read(problem)
		if err == nil {
			err = b.curate(ctx, problem, submissions, tests)
		}
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return Counts{}, err
		}
	}
	if err := b.writeSplits(ctx); err != nil {
		return Counts{}, err
	}
	return b.counts, b.out.commit(b.counts)
}

// curate keeps those of a problem's pairs and tests that pass every filter.
func (b *builder) curate(ctx context.Context, problem string, submissions []submission, given []givenTest) error {
	programs := b.runnable(submissions)
	matches := b.pair(programs)
	if len(matches) == 0 {
		return nil
	}
	tests, inputs := b.numberTests(problem, given)
	voted, err := b.vote(ctx, inputs, programs)
	if err != nil {
		return err
	}
	tests = append(tests, voted...)
	runs := map[*program]lang.Report{}
	for _, m := range matches {
		if _, ran := runs[m.fixed]; !ran && len(tests) > 0 {
			if runs[m.fixed], err = b.execute(ctx, m.fixed, tests); err != nil {
				return err
			}
		}
	}
	tests = b.reliable(tests, runs)
	before := len(b.kept)
	if err := b.keepSound(ctx, problem, matches, runs, tests); err != nil || len(b.kept) == before {
		return err
	}
	b.counts.Tests += len(tests)
	for _, test := range tests {
		if err := b.out.write("tests_all.jsonl.gz", test); err != nil {
			return err
		}
	}
	return nil
}

// numberTests gives each distinct input an id, and sets apart those with no output.
func (b *builder) numberTests(problem string, given []givenTest) (tests, inputs []runbugrun.Test) {
	slices.SortStableFunc(given, func(x, y givenTest) int { return oneIf(x.Output == nil) - oneIf(y.Output == nil) })
	seen := map[string]bool{}
	for _, t := range given {
		input := source.Decode([]byte(t.Input))
		if seen[strings.TrimSpace(input)] {
			b.counts.Dropped["test that repeats an input"]++
			continue
		}
		seen[strings.TrimSpace(input)] = true
		b.lastID++
		test := runbugrun.Test{ID: b.lastID, ProblemID: problem, Input: input, Output: noOutput}
		if t.Output == nil {
			inputs = append(inputs, test)
		} else {
			test.Output = *t.Output
			tests = append(tests, test)
		}
	}
	return tests, inputs
}

func (b *builder) keepSound(ctx context.Context, problem string, matches []match, runs map[*program]lang.Report, tests []runbugrun.Test) error {
	fixFlaws := map[*program]string{}
	for _, m := range matches {
		identity := sha256.Sum256(fmt.Appendf(nil, "%s %q %q", m.buggy.language.Name(), m.buggy.tokens, m.fixed.tokens))
		if b.seen[identity] {
			b.counts.Dropped["pair that is an exact duplicate"]++
			continue
		}
		var crashes []runbugrun.RuntimeError
		var err error
		flaw, checked := fixFlaws[m.fixed]
		if !checked {
			flaw, err = b.fixFlaw(ctx, m.fixed, runs[m.fixed], tests)
			fixFlaws[m.fixed] = flaw
		}
		if flaw == "" && err == nil {
			flaw, crashes, err = b.bugFlaw(ctx, m.buggy, tests)
		}
		if flaw == "" && err == nil {
			b.seen[identity] = true
			err = b.keep(problem, m, crashes)
		} else if err == nil {
			b.counts.Dropped[flaw]++
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) keep(problem string, m match, crashes []runbugrun.RuntimeError) error {
	pair := Pair{Language: m.buggy.language, Record: runbugrun.Record{
		ID: int64(len(b.kept) + 1), BuggySubmissionID: m.buggy.number(), FixedSubmissionID: m.fixed.number(),
		ProblemID: problem, UserID: string(m.buggy.User), BuggyCode: m.buggy.Code, FixedCode: m.fixed.Code, Errors: crashes,
	}}
	buggy, fixed, err := pair.Trees()
	if err != nil {
		return err
	}
	d := label.Describe(buggy, fixed)
	pair.Labels, pair.ChangeCount, pair.LineHunks = append([]string{}, d.Labels...), d.Changes, d.Hunks
	group := problem
	if !b.UnseenProblems {
		group += "\x00" + pair.UserID
	}
	b.kept = append(b.kept, entry{language: pair.Language, group: sha256.Sum256(fmt.Appendf(nil, "%d %s", b.Seed, group))})
	return b.out.write(pendingFile, pair.Record)
}
