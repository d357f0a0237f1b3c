// Package pool keeps solved bugs, and chooses the ones to show a model as examples.
package pool

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// A Kind says what an Example's Explanation is.
type Kind string

// The kinds of example.
const (
	Reasoning Kind = "reasoning" // the step-by-step thought that led to the fix
	Cause     Kind = "cause"     // the bug's root cause
)

// An Example is a bug with its fix and an explanation.
type Example struct {
	ID   int64 `json:"id,omitempty"`
	Kind Kind  `json:"kind"`
	// Origin names the bug, as SUITE/ID. Problem is the name that its problem has
	// in every suite and language.
	Origin   string `json:"origin,omitempty"`
	Problem  string `json:"problem,omitempty"`
	Language string `json:"language"`
	Buggy    string `json:"buggy"`
	// Failure is what the tests said about Buggy, where that is known.
	Failure     string `json:"failure,omitempty"`
	Explanation string `json:"explanation"`
	Fixed       string `json:"fixed"`
	// Model wrote the explanation.
	Model string `json:"model,omitempty"`
	// Verified says that darn saw the fix pass its tests.
	Verified bool `json:"verified"`
}

func (e Example) check() error {
	if e.Kind != Reasoning && e.Kind != Cause {
		return fmt.Errorf("the kind is %q, not %q or %q", e.Kind, Reasoning, Cause)
	}
	for _, text := range []string{e.Language, e.Buggy, e.Explanation, e.Fixed} {
		if strings.TrimSpace(text) == "" {
			return errors.New("an example needs language, buggy, explanation and fixed")
		}
	}
	return nil
}

func (e Example) digest() []byte {
	content, _ := json.Marshal([]string{string(e.Kind), e.Problem, e.Language, e.Buggy, e.Explanation, e.Fixed})
	sum := sha256.Sum256(content)
	return sum[:]
}

// embedded is the text by which the example is found.
func (e Example) embedded() string {
	if e.Kind == Cause {
		// The cause goes first, since an embedder reads only the start of a long text.
		return e.Explanation + "\n" + e.Buggy
	}
	return e.Buggy
}

// A Query describes the bug for which examples are wanted.
type Query struct {
	Language string
	Code     string
	// Problem is set in a benchmark. No example of that problem is then given,
	// nor one of the same code under another name.
	Problem string
	// Seed decides a random selection.
	Seed uint64
}

// Admits reports whether e may be shown for this bug.
func (q Query) Admits(e Example) bool {
	return q.Problem == "" || !strings.EqualFold(e.Problem, q.Problem) && !sameCode(e.Buggy, q.Code)
}

func sameCode(a, b string) bool {
	return strings.Join(strings.Fields(a), "") == strings.Join(strings.Fields(b), "")
}
