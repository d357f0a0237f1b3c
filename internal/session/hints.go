package session

import (
	"fmt"
	"regexp"
	"strings"
)

// Hints names causes of the baseline's failures that may lie with the sandbox or
// its limits rather than with the code.
func (v *Session) Hints() []string {
	b := v.baseline
	if !b.Red() {
		return nil
	}
	var messages strings.Builder
	messages.WriteString(b.BuildError)
	for _, r := range b.Failing {
		messages.WriteString("\n" + r.Message)
	}
	var hints []string
	if wanted := v.wantedVariables(messages.String()); len(wanted) > 0 {
		hints = append(hints, fmt.Sprintf("the failing tests may need %s, which the sandbox withholds; let it in with --env %s",
			strings.Join(wanted, ", "), strings.Join(wanted, " --env ")))
	}
	if !v.subject.Sandbox.Network && connectionError.MatchString(messages.String()) {
		hints = append(hints, "a test could not connect, and may reach only servers that it starts; if it needs one of yours, start that and add --network")
	}
	if b.Hangs() && !v.guessesLimits() {
		hints = append(hints, fmt.Sprintf("a test ran past %s and counts as hanging; if it is only slow, raise --test-timeout", v.Limits().TestTimeout))
	}
	return hints
}

// wantedVariables returns the withheld variables that the failures mention, or
// that the code behind them names in quotes.
func (v *Session) wantedVariables(messages string) []string {
	involved := map[string]bool{}
	for _, r := range v.baseline.Failing {
		involved[r.File] = true
		for path := range v.baseline.Coverage[r.ID] {
			involved[path] = true
		}
	}
	var code strings.Builder
	for path := range involved {
		if file, err := v.subject.File(path); err == nil {
			code.WriteString(file.Text)
		}
	}
	var wanted []string
	for _, name := range v.sandbox.Withheld() {
		quoted := regexp.QuoteMeta(name)
		mentioned := strings.Contains(messages, name) && regexp.MustCompile(`\b`+quoted+`\b`).MatchString(messages)
		read := strings.Contains(code.String(), name) && regexp.MustCompile(`(['"]|\benv\.)`+quoted+`\b`).MatchString(code.String())
		if len(name) > 2 && (mentioned || read) {
			wanted = append(wanted, name)
		}
	}
	return wanted
}
