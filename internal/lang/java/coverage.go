package java

import (
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A lineReader turns the lines that the helper saw into coverage. Bytecode
// names only some lines of a statement, yet an edit to any of them matters.
type lineReader struct {
	// files holds the files of interest, by the path under which they were compiled.
	files   map[string]*source.File
	extents map[string][]extent
}

// An extent says that line has run if any from first to last has.
type extent struct{ line, first, last int }

func newLineReader(files map[string]*source.File) *lineReader {
	return &lineReader{files: files, extents: map[string][]extent{}}
}

// read takes rows of the form "line line ...\tpath".
func (r *lineReader) read(rows string) lang.Coverage {
	seen := map[string][]int{}
	for row := range strings.SplitSeq(rows, "\n") {
		numbers, path, _ := strings.Cut(row, "\t")
		if r.files[path] == nil {
			continue
		}
		for number := range strings.FieldsSeq(numbers) {
			// Later lines are those of a harness.
			if line, err := strconv.Atoi(number); err == nil && line <= r.files[path].LineCount() {
				seen[path] = append(seen[path], line)
			}
		}
	}
	coverage := lang.Coverage{}
	for path, hits := range seen {
		slices.Sort(hits)
		if _, known := r.extents[path]; !known {
			r.extents[path] = extents(r.files[path])
		}
		lines := slices.Clone(hits)
		for _, e := range r.extents[path] {
			if i, _ := slices.BinarySearch(hits, e.first); i < len(hits) && hits[i] <= e.last {
				lines = append(lines, e.line)
			}
		}
		slices.Sort(lines)
		coverage[r.files[path].Path] = slices.Compact(lines)
	}
	return coverage
}

// extents ties each line to the innermost statements or methods that have a token on it.
func extents(file *source.File) []extent {
	tree, err := syntax.Parse(grammar, file)
	if err != nil {
		return nil
	}
	var all []extent
	for _, token := range tree.Tokens() {
		owner := token
		for owner != nil && !makesCode(owner) {
			owner = owner.Parent
		}
		if owner == nil {
			continue
		}
		first, last := file.Lines(owner.Span)
		for line, end := file.Lines(token.Span); line <= end; line++ {
			all = append(all, extent{line, first, last})
		}
	}
	return slices.Compact(all)
}

func makesCode(n *syntax.Node) bool {
	if n.Is(syntax.Declaration) {
		return slices.ContainsFunc(n.Children, func(declarator *syntax.Node) bool { return declarator.Child("value") != nil })
	}
	return strings.HasSuffix(n.Kind, "_statement") || n.Kind == "switch_expression" ||
		n.Is(syntax.Function) && n.Kind != "lambda_expression"
}
