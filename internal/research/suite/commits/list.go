package commits

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/source"
)

// Header is the first line of a list, as Row.String continues it.
const Header = "language\trepo\tfix_commit\tsource_file\ttest_files\tnote\n"

// A Row is one fix commit.
type Row struct {
	// Repo is a clone's path from the list's folder, or OWNER/NAME for a clone called NAME there.
	Language, Repo, Commit string
	// Sources are the files that the bug takes from the commit's parent. A rename is two.
	Sources []string
	// Tests are the changed files on the tests' side, besides those whose names say so.
	Tests []string
	// Note is only for the reader.
	Note string
}

// String returns the row's line.
func (r Row) String() string {
	note := strings.Join(strings.Fields(r.Note), " ")
	return strings.Join([]string{r.Language, r.Repo, r.Commit, strings.Join(r.Sources, ","), strings.Join(r.Tests, ","), note}, "\t") + "\n"
}

var commitID = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

// ReadList reads a list of fix commits. Its columns may be in any order, and
// only repo, fix_commit and source_file are needed.
func ReadList(path string) ([]Row, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var rows []Row
	var columns []string
	for i, line := range strings.Split(source.Decode(data), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		cells := strings.Split(line, "\t")
		for i, cell := range cells {
			cells[i] = unquote(cell)
		}
		isHeader := columns == nil
		if isHeader {
			columns = cells
		}
		cell := func(name string) string {
			if at := slices.IndexFunc(columns, func(c string) bool { return strings.EqualFold(c, name) }); at >= 0 && at < len(cells) {
				return cells[at]
			}
			return ""
		}
		row := Row{
			Language: cell("language"), Repo: cell("repo"), Commit: strings.ToLower(cell("fix_commit")),
			Sources: splitPaths(cell("source_file")), Tests: splitPaths(cell("test_files")), Note: cell("note"),
		}
		if err := row.check(isHeader); err != nil {
			return nil, advice.Wrap(fmt.Errorf("%s, line %d: %w", path, i+1, err),
				"A list starts with the names of its columns, separated by tabs: %s.", strings.Join(strings.Fields(Header), ", "))
		}
		if !isHeader {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func (r Row) check(isHeader bool) error {
	missing := func(name string, absent bool) error {
		if absent {
			return fmt.Errorf("%s is missing", name)
		}
		return nil
	}
	err := cmp.Or(missing("repo", r.Repo == ""), missing("fix_commit", r.Commit == ""), missing("source_file", r.Sources == nil))
	if err == nil && !isHeader && !commitID.MatchString(r.Commit) {
		return fmt.Errorf("%q is not the id of a commit", r.Commit)
	}
	return err
}

// unquote trims a cell. Spreadsheets quote one that holds a comma, and double its own quotes.
func unquote(cell string) string {
	if strings.HasPrefix(cell, `"`) {
		cell = strings.ReplaceAll(cell, `""`, `"`)
	}
	return strings.TrimFunc(cell, func(r rune) bool { return r == '"' || unicode.IsSpace(r) })
}

func splitPaths(cell string) (paths []string) {
	for path := range strings.SplitSeq(cell, ",") {
		if path = unquote(path); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}
