package java

import (
	_ "embed"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/stdindex"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

var tidying = &lang.Tidying{
	Lexis:    lang.Lexis{Comment: "//", LongQuotes: []string{`"""`}},
	Wrappers: [][2]string{{"class " + lang.Snippet + " {\n", "\n}\n"}},
	Imports:  missingImports,
}

//go:embed stdlib.txt
var stdlibTable string

var stdlib = stdindex.Lazy(stdlibTable)

func missingImports(tree *syntax.Tree, around lang.Surroundings) (lines []string, _ []source.Span) {
	known, packages := map[string]bool{}, []string{"java.lang"}
	var used []string
	for n := range tree.Root.Walk() {
		text := tree.Text(n)
		switch {
		case n.Kind == "import_declaration":
			name := tree.Text(n.Items()[0])
			if strings.Contains(text, "*") {
				packages = append(packages, name)
			}
			known[name[strings.LastIndex(name, ".")+1:]] = true
		case n.Kind != "identifier" && n.Kind != "type_identifier" || stdlib().Home(text) == "":
		case n.Field == "name" && !n.Parent.Is(syntax.Call) && !strings.HasSuffix(n.Parent.Kind, "annotation") || n.Parent.Kind == "type_parameter":
			known[text] = known[text] || n.Inside(syntax.Import) == nil
		case n.Parent.Is(syntax.Member, syntax.Call) && n.Field != "type" || n.Parent.Kind == "scoped_type_identifier":
			if n.Parent.Children[0] == n && n.Field != "name" {
				used = append(used, text)
			}
		case n.Kind == "type_identifier":
			used = append(used, text)
		}
	}
	// A package that is not in the index may bring any name.
	opaque := slices.ContainsFunc(packages, func(name string) bool { return !stdlib().Knows(name) })
	for _, name := range used {
		if known[name] || slices.ContainsFunc(packages, func(p string) bool { return stdlib().Has(p, name) }) {
			continue
		}
		known[name] = true
		_, err := os.Stat(filepath.Join(around.Folder, name+".java"))
		isNeighbour := around.Folder != "" && err == nil
		if !isNeighbour && (!opaque || strings.Contains(around.Complaints, " "+name+"\n")) {
			lines = append(lines, "import "+stdlib().Home(name)+"."+name+";")
		}
	}
	slices.Sort(lines)
	return lines, nil
}
