package secret

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Hidden is what stands in a secret's place.
const Hidden = "REDACTED"

// A Set hides the secrets that it was given, and all that looks like a key. It
// is safe for concurrent use.
type Set struct {
	mu sync.RWMutex
	// known only grows, so a slice of it stays valid.
	known []string
}

// New returns a set of the given secrets.
func New(secrets ...string) *Set {
	s := &Set{}
	s.Add(secrets...)
	return s
}

// Add takes in more secrets, each with the forms in which programs print it.
func (s *Set) Add(secrets ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, secret := range secrets {
		quoted := strconv.Quote(secret)
		forms := []string{secret, quoted[1 : len(quoted)-1], strings.ReplaceAll(secret, `\`, `\\`), url.QueryEscape(secret)}
		// Runners indent or prefix each line of a message.
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); len(line) >= distinctive {
				forms = append(forms, line)
			}
		}
		for _, form := range forms {
			if form != "" && !slices.Contains(s.known, form) {
				s.known = append(s.known, form)
			}
		}
	}
}

func (s *Set) values() []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Clip(s.known)
}

// Hide returns text without its secrets. Hiding it again changes nothing.
func (s *Set) Hide(text string) string {
	spans, _ := find(text, s.values())
	return replace(text, spans, func(string) string { return Hidden })
}

// HideKnown is Hide for the given secrets alone, and leaves what only looks like one.
func (s *Set) HideKnown(text string) string {
	return replace(text, occurrences(text, s.values()), func(string) string { return Hidden })
}

// A shape is what a kind of secret looks like.
type shape struct {
	// One of the hints is in the lower-cased text of every match, and is far quicker to look for.
	hints []string
	// The first group of the pattern is the secret.
	pattern *regexp.Regexp
}

var shapes = []shape{
	{
		[]string{"private key"},
		regexp.MustCompile(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----(?:.*?-----END [A-Z ]*PRIVATE KEY-----|(?:\s+[A-Za-z0-9+/=]{16,})+))`),
	},
	{
		strings.Fields("sk- k_live_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox aiza hf_ npm_ akia asia"),
		regexp.MustCompile(`\b((?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza)[\w-]{20,}|(?:hf|npm)_[A-Za-z0-9]{30,}|A[KS]IA[A-Z0-9]{16}\b)`),
	},
	{[]string{".eyj"}, regexp.MustCompile(`\b(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})`)},
	{[]string{"://"}, regexp.MustCompile(`://[^\s/:@"']*:([^\s/@"'{$%][^\s/"'{]{2,})@`)},
	{
		[]string{"passw", "secret", "key", "token"},
		regexp.MustCompile(`(?i)(?:password|passwd|secret|secret_?key|access_?key|api_?key|(?:auth|access|api)_?token)["']?\s*(?::=|=>|[:=])\s*["']([^\s"'\\]{8,})["']`),
	},
}

// A text of this length does not turn up inside other words by chance.
const distinctive = 8

type span struct{ start, end int }

// find returns where text has secrets, and those that it recognised by their shape.
func find(text string, known []string) (spans []span, recognised []string) {
	lower := strings.ToLower(text)
	for _, shape := range shapes {
		if !slices.ContainsFunc(shape.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			continue
		}
		for _, at := range shape.pattern.FindAllStringSubmatchIndex(text, -1) {
			secret := text[at[2]:at[3]]
			if strings.HasPrefix(secret, Hidden) {
				continue
			}
			if spans = append(spans, span{at[2], at[3]}); len(secret) >= distinctive && !isTrivial(secret) && !slices.Contains(recognised, secret) {
				recognised = append(recognised, secret)
			}
		}
	}
	return slices.Concat(spans, occurrences(text, known), occurrences(text, recognised)), recognised
}

var ellipsis = regexp.MustCompile(`\n?\[\.\.\.\]\n?|\.\.\.|…`)

// occurrences also finds the ends of a secret whose middle a runner has cut out.
func occurrences(text string, secrets []string) (spans []span) {
	var cuts [][]int
	if strings.Contains(text, "...") || strings.Contains(text, "…") {
		cuts = ellipsis.FindAllStringIndex(text, -1)
	}
	for _, secret := range secrets {
		for from := 0; ; {
			i := strings.Index(text[from:], secret)
			if i < 0 {
				break
			}
			at := span{from + i, from + i + len(secret)}
			if from = at.start + 1; len(secret) >= distinctive || !insideWord(text, at.start) && !insideWord(text, at.end) {
				spans = append(spans, at)
			}
		}
		for _, cut := range cuts {
			for n := len(secret) - 1; n >= distinctive; n-- {
				if strings.HasSuffix(text[:cut[0]], secret[:n]) {
					spans = append(spans, span{cut[0] - n, cut[0]})
				}
				if strings.HasPrefix(text[cut[1]:], secret[len(secret)-n:]) {
					spans = append(spans, span{cut[1], cut[1] + n})
				}
			}
		}
	}
	return spans
}

// insideWord takes an escape, such as \n, for the end of a word.
func insideWord(text string, i int) bool {
	isWord := func(b byte) bool { return '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z' }
	return i > 0 && i < len(text) && isWord(text[i-1]) && isWord(text[i]) && (i < 2 || text[i-2] != '\\')
}

// replace takes spans that overlap as one.
func replace(text string, spans []span, with func(secret string) string) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for i := 0; i < len(spans); {
		at := spans[i]
		for i++; i < len(spans) && spans[i].start < at.end; i++ {
			at.end = max(at.end, spans[i].end)
		}
		out.WriteString(text[done:at.start])
		out.WriteString(with(text[at.start:at.end]))
		done = at.end
	}
	return out.String() + text[done:]
}
