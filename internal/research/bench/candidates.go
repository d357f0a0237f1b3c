package bench

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/research/suite/jsonl"
)

// Candidates is a file of another tool's answers in RunBugRun's format: a line
// for each bug, such as {"id": 7249, "preds": ["whole program", ...]}.
type Candidates struct {
	// Digest identifies the file's content.
	Digest string
	// Problems lists the lines that are not used, in order.
	Problems []Problem

	index  *jsonl.Index
	lineOf map[string]int
}

// A Problem is why a line of a file is not used.
type Problem struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

type answer struct {
	ID    jsonl.ID        `json:"id"`
	Preds json.RawMessage `json:"preds"`
}

// variants returns the lists of programs by name. A lone list has the empty name.
func (a answer) variants() (map[string][]string, bool) {
	var list []string
	if json.Unmarshal(a.Preds, &list) == nil {
		return map[string][]string{"": list}, list != nil
	}
	var named map[string][]string
	err := json.Unmarshal(a.Preds, &named)
	return named, err == nil
}

// ReadCandidates indexes the file at path, and finds its bugs in data.
func ReadCandidates(ctx context.Context, path string, data *suite.Data) (*Candidates, error) {
	c := &Candidates{lineOf: map[string]int{}}
	digest := sha256.New()
	var err error
	c.index, err = jsonl.NewIndex(jsonl.Lines(path), func(line jsonl.Line) (string, error) {
		digest.Write(line.Text)
		id, err := c.admit(line)
		if err != nil {
			c.Problems = append(c.Problems, Problem{line.Number, err.Error()})
		}
		return id, nil
	})
	if err != nil {
		return nil, err
	}
	c.Digest = fmt.Sprintf("%x", digest.Sum(nil)[:16])
	known, err := data.Select(ctx, suite.Filter{IDs: c.IDs()})
	if err != nil {
		c.Close()
		return nil, err
	}
	for id, number := range c.lineOf {
		if !known.Has(id) {
			place := jsonl.Place(path, number)
			c.Problems = append(c.Problems, Problem{number, fmt.Sprintf("%s: unknown id: %s has no bug %q", place, data.Suite.Name, id)})
			delete(c.lineOf, id)
		}
	}
	slices.SortFunc(c.Problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return c, nil
}

func (c *Candidates) admit(line jsonl.Line) (id string, err error) {
	var a answer
	if err := line.Decode(&a); err != nil {
		return "", err
	}
	id = string(a.ID)
	if id == "" {
		return "", fmt.Errorf(`%s: "id" is missing`, line.Place())
	} else if _, ok := a.variants(); !ok {
		return "", fmt.Errorf(`%s: "preds" must be a list of programs, or an object of such lists`, line.Place())
	} else if first, repeated := c.lineOf[id]; repeated {
		return "", fmt.Errorf("%s: bug %s was already answered on line %d", line.Place(), id, first)
	}
	c.lineOf[id] = line.Number
	return id, nil
}

// IDs returns the bugs that the file answers.
func (c *Candidates) IDs() map[string]bool {
	ids := make(map[string]bool, len(c.lineOf))
	for id := range c.lineOf {
		ids[id] = true
	}
	return ids
}

// Of returns a bug's lists of programs by their variant's name.
func (c *Candidates) Of(id string) (map[string][]string, error) {
	answers, err := jsonl.Get[answer](c.index, id)
	if err != nil || len(answers) == 0 {
		return nil, err
	}
	variants, _ := answers[0].variants()
	return variants, nil
}

// Close frees the index.
func (c *Candidates) Close() error { return c.index.Close() }
