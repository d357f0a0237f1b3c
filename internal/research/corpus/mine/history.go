package mine

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/project/git"
	"github.com/darn/darn/internal/research/suite/commits"
)

// candidates returns the commits, newest first, that change a test and a little
// source code, and counts all that it read.
func candidates(ctx context.Context, clone string, options Options) (rows []commits.Row, read int, err error) {
	args := []string{"log", "-z", "--numstat", "--no-renames", "--no-show-signature", "--min-parents=1", "--max-parents=1", "--format=%x01%H %s"}
	if !options.Since.IsZero() {
		args = append(args, fmt.Sprint("--max-age=", options.Since.Unix()))
	}
	log, err := git.Output(ctx, clone, append(args, "--end-of-options", options.Revisions, "--")...)
	if err != nil {
		return nil, 0, advice.Wrap(fmt.Errorf("cannot read the history of %s: %w", clone, err), "Check that it has commits, and what --revisions names.")
	}
	entries := strings.Split("\x00"+log, "\x00\x01")[1:]
	for _, entry := range entries {
		if row, lines := parseEntry(entry); row.Sources != nil && row.Tests != nil && len(row.Sources) <= options.MaxFiles && lines <= options.MaxLines {
			rows = append(rows, row)
		}
	}
	return rows, len(entries), nil
}

// parseEntry also returns how many lines of source code the commit adds and removes.
func parseEntry(entry string) (row commits.Row, lines int) {
	fields := strings.Split(entry, "\x00")
	row.Commit, row.Note, _ = strings.Cut(fields[0], " ")
	for _, field := range fields[1:] {
		stat := strings.SplitN(strings.TrimPrefix(field, "\n"), "\t", 3)
		if len(stat) < 3 {
			continue
		}
		name := stat[2]
		if language := all.ForFile(name); project.IsTestPath(name) {
			row.Tests = append(row.Tests, name)
		} else if language != nil && !project.IsGeneratedPath(name) {
			added, _ := strconv.Atoi(stat[0])
			removed, _ := strconv.Atoi(stat[1])
			row.Language, row.Sources, lines = language.Name, append(row.Sources, name), lines+added+removed
		}
	}
	// A list has no way to write such names.
	unwritable := func(name string) bool { return strings.ContainsAny(name, ",\t\r\n\"") }
	if row.Tests = slices.DeleteFunc(row.Tests, unwritable); slices.ContainsFunc(row.Sources, unwritable) {
		row.Sources = nil
	}
	return row, lines
}
