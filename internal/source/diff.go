package source

import (
	"fmt"
	"path"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

func lineEdits(before *File, after string) []Edit {
	var edits []Edit
	growth := 0
	for _, e := range udiff.Lines(before.WithLF(), NewFile("", after).WithLF()) {
		// The result's own line ends are wanted.
		e.New = after[e.Start+growth:][:len(e.New)]
		edits, growth = append(edits, Edit(e)), growth+len(e.New)-(e.End-e.Start)
	}
	if Apply(before.Text, edits) != after { // Line ends changed too.
		return []Edit{{End: len(before.Text), New: after}}
	}
	return edits
}

// Diff returns p as a unified diff that git apply takes. Paths are put under
// prefix, the project's place in its repository.
func (p Patch) Diff(prefix string) string {
	var out strings.Builder
	for _, c := range p {
		name := path.Join(prefix, c.File.Path)
		edits := udiff.Lines(c.File.Text, c.Text())
		if len(edits) == 0 && !c.File.Absent && !c.Removes {
			continue
		}
		from, to := headerName("a/"+name), headerName("b/"+name)
		fmt.Fprintf(&out, "diff --git %s %s\n", strings.TrimSuffix(from, "\t"), strings.TrimSuffix(to, "\t"))
		if c.File.Absent {
			from = "/dev/null"
			out.WriteString("new file mode 100644\n")
		} else if c.Removes {
			to = "/dev/null"
			out.WriteString("deleted file mode 100644\n")
		}
		// The edits were computed from this very text, so they cannot be invalid.
		diff, _ := udiff.ToUnified(from, to, c.File.Text, edits, udiff.DefaultContextLines)
		out.WriteString(diff)
	}
	return out.String()
}

// headerName writes a path as git does: quoted if it holds a control character
// or a quote, and ended by a tab if it holds a space.
func headerName(name string) string {
	special := func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }
	if !strings.ContainsFunc(name, special) {
		if strings.Contains(name, " ") {
			return name + "\t"
		}
		return name
	}
	quoted := []byte{'"'}
	for _, b := range []byte(name) {
		if special(rune(b)) {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(append(quoted, '"'))
}
