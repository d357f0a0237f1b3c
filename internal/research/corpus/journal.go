package corpus

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/atomicfile"
	"github.com/darn/darn/internal/base/event"
)

// A journal is a folder with the findings on each problem so far, by its digest.
type journal string

const findingsEnding = ".findings.json"

// A Problem is one whose submissions are still to be executed.
type Problem struct {
	Name, Digest string
	// Languages lists the toolchains that it may need.
	Languages []string
	// Keep stores what Archive.Examine returned for it.
	Keep func(findings []byte) error
}

func (j journal) path(digest string) string { return filepath.Join(string(j), digest+findingsEnding) }

func (j journal) read(digest string) (f findings, err error) {
	text, err := os.ReadFile(j.path(digest))
	if err != nil {
		return f, err
	}
	err = json.Unmarshal(text, &f)
	return f, err
}

// remove spares whatever else is in the folder.
func (j journal) remove() {
	entries, _ := os.ReadDir(string(j))
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), findingsEnding) {
			_ = os.Remove(filepath.Join(string(j), entry.Name()))
		}
	}
	_ = os.Remove(string(j))
}

// fill examines the problems that the journal lacks.
func (j journal) fill(ctx context.Context, archive *Archive, options BuildOptions) error {
	var left []Problem
	done := 0
	for _, name := range archive.problems {
		submissions, tests, err := archive.read(name)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		digest := digestOf(submissions, tests, options)
		if _, err := j.read(digest); err == nil {
			done++
			continue
		}
		left = append(left, Problem{name, digest, languagesOf(newExaminer(options).runnable(submissions)), func(findings []byte) error {
			if err := cmp.Or(os.MkdirAll(string(j), 0o755), atomicfile.Write(j.path(digest), findings, 0o644)); err != nil {
				return advice.Wrap(fmt.Errorf("cannot write to %s: %w", j, err), "Make room or mend its permissions; the same command then resumes.")
			}
			done++
			options.Events.Emit(event.Event{Kind: event.Progress, Done: done, Total: len(archive.problems)})
			return nil
		}})
	}
	if done > 0 {
		options.Events.Note("resuming: %d of %d problems are in %s already", done, len(archive.problems), j)
	}
	options.Events.Phase("executing the submissions, problem by problem")
	if options.Elsewhere != nil {
		return options.Elsewhere(ctx, left)
	}
	for _, problem := range left {
		findings, err := archive.Examine(ctx, problem.Name, problem.Digest, options)
		if err != nil {
			return err
		}
		if err := problem.Keep(findings); err != nil {
			return err
		}
	}
	return nil
}
