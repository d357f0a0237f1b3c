package tidy

import (
	"slices"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// isWholeScript reports whether the draft is a new version of the code outside the file's functions.
func (m *merge) isWholeScript(d *draft) bool {
	runs := func(it *item) bool { return it.kind == loose && len(it.words(it.span())) > 1 }
	old, new := script(m.top), script(d.items)
	if !slices.ContainsFunc(m.top, runs) || !slices.ContainsFunc(d.items, runs) || len(d.Errors()) > len(m.file.Errors()) {
		return false
	}
	inFunction := slices.ContainsFunc(m.definitions, func(it *item) bool { return it.defines() && it.span().Contains(m.file.tight(m.foci[0])) })
	if inFunction && m.foci[0] != (source.Span{}) {
		return likeness(old, new) >= 0.8
	}
	if likeness(old, new) >= 0.7 && !m.borrows(d) || d.piece(d.body).findElisions(m.file.File.Text) {
		return true
	}
	// A program written afresh stands alone, whereas an example calls the file's functions and reads no input.
	_, fits := m.fragment(d)
	return !m.borrows(d) && (!fits || 2*len(new) > len(old)) && (len(d.matches) == 0 && !m.callsFile(d) || likeness(old, new) >= 0.5)
}

func (m *merge) callsFile(d *draft) bool {
	names := map[string]bool{}
	d.mentions(d.Root, names)
	return slices.ContainsFunc(m.definitions, func(it *item) bool { return it.defines() && names[it.name] })
}

// focusedRun returns the statements in question, if they are a part of a script and the draft is their new version.
func (m *merge) focusedRun(d *draft) []*item {
	run := slices.DeleteFunc(slices.Clone(m.top), func(it *item) bool { return !m.foci[0].Contains(it.span()) })
	part, whole, new := script(run), script(m.top), script(d.items)
	if len(part) == 0 || len(part) == len(whole) || 2*len(new) < len(part) || len(d.Errors()) > 0 {
		return nil
	}
	if likeness(part, new) < 0.3 && (len(d.matches) > 0 || m.callsFile(d)) {
		return nil // an example
	}
	for _, old := range m.top {
		restates := func(it *item) bool { return likeness(old.words(old.span()), it.words(it.span())) > 0.9 }
		if (old.kind == loose || old.kind == variable) && !slices.Contains(run, old) && slices.ContainsFunc(d.items, restates) {
			return nil
		}
	}
	return run
}

// takeScript puts the whole draft in the place of a run of the file's items.
func (m *merge) takeScript(d *draft, run []*item) {
	span := func(c *code, items []*item) source.Span {
		return c.tight(source.Span{Start: items[0].node.Start, End: items[len(items)-1].node.End})
	}
	var keep []source.Span
	for _, old := range run {
		restated := func(it *item) bool { return it.kind == old.kind && it.name == old.name }
		if (old.defines() || old.kind == imported) && !slices.ContainsFunc(d.items, restated) {
			keep = append(keep, old.span())
		}
	}
	whole := d.piece(d.body)
	whole.endsElided = d.cut && 10*len(script(d.items)) < 9*len(script(run))
	new := d.piece(span(d.code, d.items))
	elides := whole.findElisions(m.file.File.Text)
	if elides && len(new.segments) > 0 {
		new.findElisions(m.file.File.Text)
		new.segments[0].afterElision, new.endsElided = whole.segments[0].afterElision, whole.endsElided
	}
	d.spare = nil
	m.take(d, m.blend(m.file.piece(span(m.file, run)), new, elides, keep), d.Root)
}

func (m *merge) takeFragment(d *draft) {
	if slices.ContainsFunc(d.items, (*item).defines) {
		return
	}
	if c, ok := m.fragment(d); ok {
		d.spare = slices.DeleteFunc(d.spare, func(it *item) bool { return it.kind != imported })
		m.take(d, c, d.Root)
	}
}

// fragment puts a few statements in the place of those that they resemble most.
func (m *merge) fragment(d *draft) (change, bool) {
	span := m.file.tight(m.file.whole())
	for _, it := range m.definitions {
		if it.kind == function && it.span().Contains(m.file.tight(m.foci[0])) && m.inFocus(it) {
			span = it.span()
		}
	}
	old, new := m.file.piece(span), d.piece(d.body)
	if len(new.segments) == 0 || len(old.segments) > 2000 {
		return change{}, false
	}
	new.findElisions(m.file.File.Text)
	new.segments[0].afterElision, new.endsElided = true, true
	var best []pair
	most := 0.0
	for start := range old.segments {
		window := old.segments[start:min(len(old.segments), start+len(new.segments)+1)]
		pairs := pairUp(window, new.segments, window[0].depth-new.segments[0].depth)
		score := 0.0
		for i, p := range pairs {
			score += likeness(window[p.old].words, new.segments[p.new].words) * float64(len(new.segments[p.new].words))
			pairs[i].old += start
		}
		if score > most {
			best, most = pairs, score
		}
	}
	if most < 0.35*float64(len(d.tokensIn(d.body))) {
		return change{}, false
	}
	b := blend{style: styleOf(d.code, m.file), old: old, new: new, shift: old.segments[best[0].old].depth - new.segments[best[0].new].depth}
	text := b.write(best)
	return change{span, text, text}, true
}

// script returns the words of the statements that run when the code is loaded.
func script(items []*item) []string {
	var words []string
	for _, it := range items {
		if it.kind == loose || it.kind == variable {
			words = append(words, it.words(it.span())...)
		}
	}
	return words
}

// borrows reports whether the draft reads a variable that only the file binds.
func (m *merge) borrows(d *draft) bool {
	bound := map[string]bool{}
	for _, token := range m.file.tokensIn(m.file.whole()) {
		if m.file.Resolve(token) != nil {
			bound[m.file.Text(token)] = true
		}
	}
	return slices.ContainsFunc(d.tokensIn(d.body), func(token *syntax.Node) bool {
		return d.IsReference(token) && bound[d.Text(token)] && d.Resolve(token) == nil
	})
}
