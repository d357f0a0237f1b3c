package mutate

import (
	"strings"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

var missingImport = &Operator{
	Name: "import", Doc: "Import a standard name that the failure says is unknown.",
	prior: 0.2, mends: true,
	propose: func(s *site, n *syntax.Node) {
		name := s.text(n)
		if line := s.Imports[name]; line != "" && n.Is(syntax.Identifier, syntax.Type) && s.variables[n] == nil && s.evidence.blamed[name] && !s.imported(name) {
			s.say("add %s", line)
			s.offer(1, "", s.importing(line))
		}
	},
}

// imported reports whether the file seems to import or define a name.
func (f *File) imported(name string) bool {
	if known, ok := f.available[name]; ok {
		return known
	}
	line := f.Imports[name]
	known := strings.Contains(squeeze(f.tree.File.Text), squeeze(line)) || f.functions[name] != nil
	for v := range f.uses {
		known = known || v.Name == name
	}
	for _, n := range f.byRole[syntax.Import] {
		written := f.text(n)
		module, _, _ := strings.Cut(line, name)
		everything := strings.Contains(written, module+"*") || strings.Contains(written, "bits/stdc++")
		// "from math import floor" mentions math without making it available.
		mentions := indexWhole(written, name) >= 0 && !strings.Contains(written, name+" import")
		known = known || everything || mentions
	}
	f.available[name] = known
	return known
}

// importing returns the edit that adds an import line below the first imports, or above the code.
func (f *File) importing(line string) source.Edit {
	var last *syntax.Node
	for _, n := range f.tree.Root.Children {
		if !n.Statement {
			continue
		}
		if core(n).Is(syntax.Import, syntax.String) {
			last = n
		} else if last == nil {
			return insertion(n.Start, line+f.tree.File.Newline())
		} else {
			break
		}
	}
	if last == nil {
		return insertion(len(f.tree.File.Text), line)
	}
	end, _ := f.lineEnd(last)
	return insertion(end, f.tree.File.Newline()+line)
}

// withImports adds to edits the import of a standard name that they bring into the file.
func (f *File) withImports(edits []source.Edit) []source.Edit {
	for _, e := range edits {
		for start, end := 0, 0; start < len(e.New); start = end + 1 {
			for end = start; end < len(e.New) && isWordByte(e.New[end]); {
				end++
			}
			name := e.New[start:end]
			line := f.Imports[name]
			if line == "" || f.names[name] > 0 && !strings.HasPrefix(e.New[end:], ".") || strings.Contains(e.New, line) {
				continue
			}
			if member := start > 0 && e.New[start-1] == '.' || start == 0 && e.Start > 0 && f.byteAt(e.Start-1) == '.'; member || f.imported(name) {
				continue
			}
			if !f.tree.Enclosing(e.Span()).Parent.Is(syntax.String, syntax.Import) {
				return append([]source.Edit{f.importing(line)}, edits...)
			}
		}
	}
	return edits
}
