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
	args := []string{"log", "-z", "--numstat", "--find-renames", "--no-show-signature", "--min-parents=1", "--max-parents=1", "--format=%x01%H %s"}
	if !options.Since.IsZero() {
		args = append(args, fmt.Sprint("--max-age=", options.Since.Unix()))
	}
	log, err := git.Output(ctx, clone, append(args, "--end-of-options", options.Revisions, "--")...)
	if err != nil {
		return nil, 0, advice.Wrap(fmt.Errorf("cannot read the history of %s: %w", clone, err), "Check that it has commits, and what --revisions names.")
	}
	entries := strings.Split("\x00"+log, "\x00\x01")[1:]
	for _, entry := range entries {
		if row, files, lines := parseEntry(entry); row.Sources != nil && row.Tests != nil && files <= options.MaxFiles && lines <= options.MaxLines {
			rows = append(rows, row)
		}
	}
	return rows, len(entries), nil
}

// parseEntry also returns how many source files the commit changes, and how many
// lines it adds and removes in them. A renamed file counts once, with the lines that differ.
func parseEntry(entry string) (row commits.Row, files, lines int) {
	fields := strings.Split(entry, "\x00")
	row.Commit, row.Note, _ = strings.Cut(fields[0], " ")
	for i := 1; i < len(fields); i++ {
		stat := strings.SplitN(strings.TrimPrefix(fields[i], "\n"), "\t", 3)
		if len(stat) < 3 {
			continue
		}
		names := stat[2:]
		// The two names of a renamed file follow as fields of their own.
		if stat[2] == "" && i+2 < len(fields) {
			names, i = fields[i+1:i+3], i+2
		}
		sources := len(row.Sources)
		for _, name := range names {
			if language := all.ForFile(name); project.IsTestPath(name) {
				row.Tests = append(row.Tests, name)
			} else if language != nil && !project.IsGeneratedPath(name) {
				row.Language, row.Sources = language.Name, append(row.Sources, name)
			}
		}
		if len(row.Sources) > sources {
			added, _ := strconv.Atoi(stat[0])
			removed, _ := strconv.Atoi(stat[1])
			files, lines = files+1, lines+added+removed
		}
	}
	// A list has no way to write such names.
	unwritable := func(name string) bool { return strings.ContainsAny(name, ",\t\r\n\"") }
	if row.Tests = slices.DeleteFunc(row.Tests, unwritable); slices.ContainsFunc(row.Sources, unwritable) {
		row.Sources = nil
	}
	return row, files, lines
}
