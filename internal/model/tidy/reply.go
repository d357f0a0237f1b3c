package tidy

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
)

// Why a reply gives no patch. The errors that wrap these are worded for the model to read.
var (
	ErrNoCode   = errors.New("the reply holds no code")
	ErrNoChange = errors.New("the reply's code is the same as the original")
	ErrSyntax   = errors.New("the reply's code has a syntax error")
	ErrMisfit   = errors.New("the reply's code does not fit the original")
)

// maxBlocks bounds the work on a reply that repeats itself. Reply reads the
// last blocks, and Clean the first.
const maxBlocks = 64

// A Target is a file that a reply may change.
type Target struct {
	Language *lang.Language
	File     *source.File
	// Focus is the code that the model was asked about. It may be empty.
	Focus source.Span
}

// Reply turns a model's reply into a minimal patch in the file's own formatting.
func Reply(language *lang.Language, file *source.File, focus source.Span, reply string) (source.Patch, error) {
	return ReplyAcross([]Target{{language, file, focus}}, reply)
}

// ReplyAcross is Reply for several files, likeliest first. Code goes to the file
// that the reply names for it, or else to the first that defines what it defines.
func ReplyAcross(targets []Target, reply string) (source.Patch, error) {
	var merges []*merge
	for _, t := range targets {
		if i := slices.IndexFunc(merges, func(m *merge) bool { return m.file.File.Path == t.File.Path }); i >= 0 {
			merges[i].foci = append(merges[i].foci, t.Focus)
			continue
		}
		file, err := parse(t.Language, t.File)
		if err != nil {
			return nil, err
		}
		merges = append(merges, newMerge(t.Language, file, t.Focus))
	}
	blocks := blocksOf(reply)
	if len(blocks) == 0 || len(merges) == 0 {
		return nil, ErrNoCode
	}
	// The best-presented block goes first, and among equals the reply's last word.
	blocks = blocks[max(0, len(blocks)-maxBlocks):]
	slices.Reverse(blocks)
	slices.SortStableFunc(blocks, func(a, b block) int { return cmp.Compare(b.standing(), a.standing()) })
	for _, b := range blocks {
		route(merges, b)
	}

	var patches []source.Patch
	problem := fmt.Errorf("%w: it should give each changed function whole, under its own name", ErrMisfit)
	for _, m := range merges {
		text, err := m.result()
		switch {
		case errors.Is(err, ErrNoChange):
			problem = err
		case err != nil:
			return nil, err
		default:
			patches = append(patches, m.file.File.Rewrite(text))
		}
	}
	if patch, _ := source.Merge(patches...); len(patch) > 0 {
		return patch, nil
	}
	return nil, problem
}

// route hands a block to the file that it is about.
func route(merges []*merge, b block) {
	first, _, _ := strings.Cut(b.text, "\n")
	if len(strings.Fields(first)) > 3 || strings.Contains(first, "include") || strings.Contains(first, "require") {
		first = ""
	}
	chosen := named(merges, b.info, first, b.lead[strings.IndexByte(b.lead, '\n')+1:], b.lead)
	if b.isDiff() {
		for _, h := range hunksOf(b.text) {
			m := cmp.Or(named(merges, h.path), chosen)
			for _, other := range merges {
				if _, err := h.edit(other.file.File, source.Span{}); m == nil && err == nil && other.file.File.Text != "" {
					m = other
				}
			}
			m = cmp.Or(m, merges[0])
			m.hunks = append(m.hunks, h)
		}
		return
	}
	if chosen != nil && len(merges) > 1 {
		chosen.drafts = append(chosen.drafts, chosen.read(b))
		return
	}
	var fallback *draft
	for _, m := range merges {
		d := m.read(b)
		if d != nil && len(d.matches) > 0 {
			m.drafts = append(m.drafts, d)
			return
		}
		if m == merges[0] {
			fallback = d
		}
	}
	merges[0].drafts = append(merges[0].drafts, fallback)
}

// named returns the file that the first of the texts to name any names most fully, or nil.
func named(merges []*merge, texts ...string) *merge {
	for _, text := range texts {
		var best *merge
		longest := 0
		for _, m := range merges {
			for _, name := range []string{m.file.File.Path, path.Base(m.file.File.Path)} {
				if len(name) > longest && strings.Contains(text, name) && mentionsPath(text, name) {
					best, longest = m, len(name)
				}
			}
		}
		if best != nil {
			return best
		}
	}
	return nil
}

func mentionsPath(text, name string) bool {
	found, _ := regexp.MatchString(`(?:^|[^\w.-])`+regexp.QuoteMeta(name)+`\b`, text)
	return found
}
