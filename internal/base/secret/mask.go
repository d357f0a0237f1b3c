package secret

import (
	"fmt"
	"slices"
	"strings"
)

// A Mask hides the secrets of one request to a model and puts them back into the
// reply, so that a rewritten function keeps a key that was written in it.
// Placeholders are numbered in order and reveal nothing of what they stand for.
type Mask struct{ known, hidden []string }

// Mask returns a mask with the set's secrets.
func (s *Set) Mask() *Mask { return &Mask{known: s.values()} }

func placeholder(i int) string { return fmt.Sprintf("%s_%d_", Hidden, i+1) }

// Hide returns text with a placeholder for each secret.
func (m *Mask) Hide(text string) string {
	spans, recognised := find(text, m.known)
	m.known = append(m.known, recognised...)
	return replace(text, spans, func(secret string) string {
		if !slices.Contains(m.hidden, secret) {
			m.hidden = append(m.hidden, secret)
		}
		return placeholder(slices.Index(m.hidden, secret))
	})
}

// Restore turns placeholders back.
func (m *Mask) Restore(text string) string {
	for i, secret := range m.hidden {
		text = strings.ReplaceAll(text, placeholder(i), secret)
	}
	return text
}
