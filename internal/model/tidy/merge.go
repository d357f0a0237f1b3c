package tidy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A merge gathers what a reply says about one file.
type merge struct {
	language    *lang.Language
	file        *code
	foci        []source.Span
	top         []*item
	definitions []*item
	broken      bool

	drafts []*draft // the best first
	hunks  []hunk

	changes []change
	// used lists the drafts that changes came from, and needs the names that they mention.
	used  []*draft
	needs map[string]bool
	// restated says that the reply repeats code unchanged.
	restated bool
}

// A change replaces a span of the file.
type change struct {
	source.Span
	// blended has the file's layout and comments. Plain is the reply's own text,
	// which is what blended must mean.
	blended, plain string
}

func newMerge(language *lang.Language, file *code, focus source.Span) *merge {
	m := &merge{language: language, file: file, foci: []source.Span{focus}, top: file.outline(), broken: file.flaw() != nil, needs: map[string]bool{}}
	m.definitions = slices.DeleteFunc(flatten(m.top), func(it *item) bool { return it.name == "" })
	for _, f := range file.Functions() {
		n := f.Node
		for n.Parent != nil && !n.Statement {
			n = n.Parent
		}
		known := slices.ContainsFunc(m.definitions, func(it *item) bool { return it.definition == f.Node })
		if it := file.itemAt(n, nil); !known && it.definition == f.Node && m.inFocus(it) {
			m.definitions = append(m.definitions, it)
		} else if !known && it.definition != f.Node && f.Node.Overlaps(focus) && f.Node.Contains(f.Node.Name().Span) {
			m.definitions = append(m.definitions, file.itemAt(f.Node, nil))
		}
	}
	return m
}

// result returns the file's new text, which is the old if the reply is not about it.
func (m *merge) result() (string, error) {
	m.drafts = slices.DeleteFunc(m.drafts, func(d *draft) bool { return d == nil })
	if m.file.File.Text == "" && len(m.drafts) > 0 {
		return m.drafts[0].text, nil
	}
	problem := m.takeDefinitions()
	if len(m.changes) == 0 && len(m.hunks) > 0 {
		problem = m.takeHunks()
	}
	for _, take := range []func(*draft){m.takeRenamed, m.takeMissing, m.takeFragment} {
		for _, d := range m.drafts {
			if len(m.changes) == 0 && problem == nil && (d.standing() >= 0 || len(m.drafts) == 1) {
				take(d)
			}
		}
	}
	if len(m.changes) == 0 && problem != nil {
		return "", problem
	}
	if len(m.used) == 0 && m.restated {
		// The fix may be nothing but an import or a helper.
		m.used = m.drafts[:1]
		m.file.mentions(m.file.Root, m.needs)
	}
	m.addHelpers()
	m.addImports()
	if len(m.changes) == 0 {
		if m.restated {
			return "", ErrNoChange
		}
		return m.file.File.Text, nil
	}
	return m.apply()
}

func (m *merge) apply() (string, error) {
	var blended, plain []source.Edit
	for _, c := range m.changes {
		blended = append(blended, source.Edit{Start: c.Start, End: c.End, New: c.blended})
		plain = append(plain, source.Edit{Start: c.Start, End: c.End, New: c.plain})
	}
	result, meant := m.file.edited(blended), m.file.edited(plain)
	if result == nil || meant == nil {
		return "", fmt.Errorf("%w: it is too large or too deeply nested", ErrMisfit)
	}
	if meant.flaw() == nil && (result.flaw() != nil || result.shape() != meant.shape()) {
		result = meant
	}
	if result.File.Text == m.file.File.Text {
		return "", ErrNoChange
	}
	c := &cleaner{language: m.language, rules: m.file.rules, path: m.file.File.Path, now: version{result.File.Text, result, result.flaw()}}
	if c.now.problem != nil && (!m.broken || len(result.Errors()) > len(m.file.Errors())) {
		if c.balance(false); c.now.problem != nil {
			return "", result.syntaxError()
		}
	}
	c.mendImports(m.file)
	return c.now.text, nil
}

func (c *code) syntaxError() error {
	flaw := c.flaw()
	if flaw == nil {
		return ErrSyntax
	}
	return fmt.Errorf("%w: %s at %q", ErrSyntax, flaw.Reason, strings.TrimSpace(c.File.LineText(c.File.Line(flaw.Offset))))
}

// take records a change, unless a better block has changed the same code.
func (m *merge) take(d *draft, c change, from *syntax.Node) {
	if c.blended == m.file.File.Slice(c.Span) {
		m.restated = true
		return
	}
	if slices.ContainsFunc(m.changes, func(other change) bool { return other.Overlaps(c.Span) }) {
		return
	}
	m.changes = append(m.changes, c)
	if !slices.Contains(m.used, d) {
		m.used = append(m.used, d)
	}
	d.mentions(from, m.needs)
}

func (m *merge) takeDefinitions() (problem error) {
	for _, d := range m.drafts {
		if (len(m.changes) > 0 || problem != nil) && d.standing() < 0 {
			break
		}
		if run := m.focusedRun(d); run != nil {
			m.takeScript(d, run)
			continue
		} else if m.isWholeScript(d) {
			m.takeScript(d, m.top)
			continue
		}
		for _, pair := range d.matches {
			if d.hasErrors(pair.new.node) && !m.file.hasErrors(pair.old.node) && d.cut {
				problem = cmp.Or(problem, d.syntaxError())
				continue
			}
			m.takeMatch(d, pair)
		}
		if len(d.matches) == 0 && len(d.Errors()) > 0 && m.namesFocus(d) && len(m.changes) == 0 {
			problem = cmp.Or(problem, d.syntaxError())
		}
	}
	return problem
}

func (c *code) hasErrors(n *syntax.Node) bool {
	return slices.ContainsFunc(c.Errors(), func(e *syntax.Node) bool { return n.Contains(e.Span) || e.Contains(n.Span) })
}

// namesFocus reports whether the draft starts the function in question, however badly it goes on.
func (m *merge) namesFocus(d *draft) bool {
	text := squeezed(d.text)
	return slices.ContainsFunc(m.definitions, func(it *item) bool {
		head := m.file.File.LineText(m.file.File.Line(it.node.Start))
		return it.kind == function && m.inFocus(it) && strings.Contains(text, squeezed(head))
	})
}

func (m *merge) blend(old, new *piece, elides bool, keep []source.Span) change {
	b := blend{style: styleOf(new.code, m.file), old: old, new: new, keep: keep, reindent: m.broken && m.file.rules.Offside}
	if len(old.segments) > 0 && len(new.segments) > 0 {
		b.shift = old.segments[0].depth - new.segments[0].depth
	}
	c := change{Span: old.Span, blended: b.write(b.pairs())}
	c.plain = c.blended
	if !elides && keep == nil {
		c.plain = b.move(new.code, new.Span, new.File.Indent(new.Start), old.File.Indent(old.Start))
	}
	return c
}

func (m *merge) takeHunks() error {
	for _, h := range m.hunks {
		edit, err := h.edit(m.file.File, m.foci[0])
		if err != nil {
			m.changes = nil
			return err
		}
		if !slices.ContainsFunc(m.changes, func(c change) bool { return c.Overlaps(edit.Span()) }) {
			m.changes = append(m.changes, change{edit.Span(), edit.New, edit.New})
		}
	}
	return nil
}

func (m *merge) takeRenamed(d *draft) {
	if len(d.matches) > 0 {
		return
	}
	if d = m.renamed(d); d != nil {
		for _, pair := range d.matches {
			m.takeMatch(d, pair)
		}
	}
}

func (m *merge) takeMatch(d *draft, pair match) {
	new, elides := d.pieceOf(pair.new, m.file.File.Text)
	m.take(d, m.blend(m.file.piece(pair.old.span()), new, elides, nil), pair.new.node)
}

// takeMissing accepts a draft that only defines or imports what the file lacks.
func (m *merge) takeMissing(d *draft) {
	if len(d.spare) == 0 || slices.ContainsFunc(d.items, func(it *item) bool { return it.kind == loose || it.kind == variable }) {
		return
	}
	m.used = []*draft{d}
	for _, it := range m.top {
		if it.kind != imported {
			m.file.mentions(it.node, m.needs)
		}
	}
	m.addHelpers()
	m.addImports()
	m.used = nil
	clear(m.needs)
}
