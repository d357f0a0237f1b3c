package model

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	secretName = regexp.MustCompile(`(?i)(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_|$)`)

	// The first group of each pattern is the secret.
	secretPatterns = []*regexp.Regexp{
		regexp.MustCompile(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----(?:.*?-----END [A-Z ]*PRIVATE KEY-----|(?:\s+[A-Za-z0-9+/=]{16,})+))`),
		regexp.MustCompile(`\b((?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza)[\w-]{20,}|(?:hf|npm)_[A-Za-z0-9]{30,}|A[KS]IA[A-Z0-9]{16}\b)`),
		regexp.MustCompile(`\b(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})`),
		regexp.MustCompile(`://[^\s/:@"']+:([^\s/@"'{$%]{3,})@`),
		regexp.MustCompile(`(?i)(?:password|passwd|secret|secret_?key|access_?key|api_?key|(?:auth|access|api)_?token)["']?\s*(?::=|=>|[:=])\s*["']([^\s"'\\]{8,})["']`),
	}
)

const placeholderPrefix = "REDACTED_"

// SecretsIn returns the values of the NAME=VALUE pairs whose names say that
// they are secret. Paths and plain words are left out, since hiding every
// "postgres" would garble a prompt.
func SecretsIn(environ []string) []string {
	var secrets []string
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		plainWord := len(value) < 16 && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") == ""
		if secretName.MatchString(name) && len(value) >= 8 && !plainWord && value[0] != '/' {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// Redact hides the given secrets in text, and all that looks like a key.
func Redact(text string, secrets []string) string { return newRedactor(secrets).redact(text) }

type redactor struct{ known []string }

func newRedactor(known []string) *redactor {
	known = slices.DeleteFunc(slices.Clone(known), func(s string) bool { return s == "" })
	// Longest first, in case one holds another.
	slices.SortFunc(known, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return &redactor{known}
}

func (r *redactor) redact(text string) string { return r.newMask().hide(text) }

func (r *redactor) dropKnown(text string) string {
	for _, secret := range r.known {
		text = strings.ReplaceAll(text, secret, "REDACTED")
	}
	return text
}

// A mask hides the secrets of one request and puts them back into its reply, so
// that a rewritten function keeps a key that was written in it. Placeholders are
// numbered in order and reveal nothing of what they stand for.
type mask struct {
	*redactor
	hidden []string
}

func (r *redactor) newMask() *mask { return &mask{redactor: r} }

func placeholder(i int) string { return fmt.Sprintf("%s%d_", placeholderPrefix, i+1) }

func (m *mask) hide(text string) string {
	conceal := func(secret string) {
		i := slices.Index(m.hidden, secret)
		if i < 0 {
			i, m.hidden = len(m.hidden), append(m.hidden, secret)
		}
		text = strings.ReplaceAll(text, secret, placeholder(i))
	}
	for _, secret := range slices.Concat(m.known, m.hidden) {
		if strings.Contains(text, secret) {
			conceal(secret)
		}
	}
	for _, pattern := range secretPatterns {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			if secret := match[1]; len(secret) < 8 {
				// Too short to replace wherever it occurs.
				conceal(match[0])
			} else if !strings.HasPrefix(secret, placeholderPrefix) {
				conceal(secret)
			}
		}
	}
	return text
}

func (m *mask) restore(text string) string {
	for i, secret := range slices.Backward(m.hidden) {
		text = strings.ReplaceAll(text, placeholder(i), secret)
	}
	return text
}

func (m *mask) hideMessages(messages []Message) []Message {
	hidden := slices.Clone(messages)
	for i, message := range hidden {
		hidden[i].Text = m.hide(message.Text)
		hidden[i].Calls = rewriteCalls(message.Calls, m.hide)
	}
	return hidden
}

func rewriteReply(reply Reply, rewrite func(string) string) Reply {
	reply.Text, reply.Calls = rewrite(reply.Text), rewriteCalls(reply.Calls, rewrite)
	return reply
}

func rewriteCalls(calls []ToolCall, rewrite func(string) string) []ToolCall {
	calls = slices.Clone(calls)
	for i, call := range calls {
		calls[i].Arguments = make(map[string]string, len(call.Arguments))
		for name, value := range call.Arguments {
			calls[i].Arguments[name] = rewrite(value)
		}
	}
	return calls
}
