package generation

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/model/tidy"
	"github.com/darn/darn/internal/research/suite/jsonl"
	"github.com/darn/darn/internal/source"
)

// A Cleaner tidies the lines of a file of samples.
type Cleaner struct {
	language *lang.Language
	problems map[string]*Problem
}

// NewCleaner returns a Cleaner that knows the problems in dir, unless that is empty.
func NewCleaner(language *lang.Language, dir string) (*Cleaner, error) {
	c := &Cleaner{language, map[string]*Problem{}}
	for _, s := range Suites {
		if dir == "" || jsonl.Find(dir, s.Stem) == "" {
			continue
		}
		problems, err := s.Read(dir)
		if err != nil {
			return nil, err
		}
		for _, p := range problems {
			c.problems[strings.ToLower(p.ID)] = p
		}
	}
	if dir != "" && len(c.problems) == 0 {
		return nil, advice.Wrap(fmt.Errorf("%s holds no problems", dir), "Give --data the folder with HumanEval.jsonl or mbpp.jsonl, compressed or not.")
	}
	return c, nil
}

// standIn takes the place of an unknown prompt, so that a function's body parses.
const standIn = "def _():\n    \"\"\"\"\"\"\n"

var startsIndented = regexp.MustCompile(`^(?:[ \t]*\r?\n)*[ \t]+\S`)

// batchSize is how many lines are held and cleaned side by side.
const batchSize = 512

// Copy writes each line of the file at path with its code cleaned and its other
// fields as they were. It counts the lines, and those that changed.
func (c *Cleaner) Copy(ctx context.Context, w io.Writer, path string) (total, changed int, err error) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	var batch []jsonl.Line
	flush := func() error {
		fields, differs, errs := make([]map[string]any, len(batch)), make([]bool, len(batch)), make([]error, len(batch))
		if err := inParallel(ctx, len(batch), func(i int) { fields[i], differs[i], errs[i] = c.line(batch[i]) }); err != nil {
			return err
		}
		for i := range batch {
			if errs[i] != nil {
				return advice.Wrap(errs[i], "%s", SampleFormat)
			} else if err := encoder.Encode(fields[i]); err != nil {
				return err
			}
			if total++; differs[i] {
				changed++
			}
		}
		batch = nil
		return nil
	}
	for line, err := range jsonl.Lines(path) {
		line.Text = bytes.Clone(line.Text)
		if batch = append(batch, line); err == nil && len(batch) == batchSize {
			err = flush()
		}
		if err != nil {
			return total, changed, err
		}
	}
	err = flush()
	return total, changed, err
}

// inParallel calls do with each number below n, on every core.
func inParallel(ctx context.Context, n int, do func(i int)) error {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := int(taken.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
	return ctx.Err()
}

func (c *Cleaner) line(line jsonl.Line) (fields map[string]any, changed bool, err error) {
	var r struct {
		Record
		Prompt any `json:"prompt"`
		Entry  any `json:"entry_point"`
	}
	var raw map[string]json.RawMessage
	if err := cmp.Or(line.Decode(&r), line.Decode(&raw)); err != nil {
		return nil, false, err
	}
	field, code := "solution", r.Solution
	options := tidy.Options{Generated: true}
	options.Entry, _ = r.Entry.(string)
	p := cmp.Or(c.problems[strings.ToLower(string(r.ID))], &Problem{})
	options.Entry = cmp.Or(options.Entry, p.Entry)
	if code == nil {
		if field, code = "completion", r.Completion; code == nil {
			return nil, false, fmt.Errorf(`%s: it has neither "solution" nor "completion"`, line.Place())
		}
		given, _ := r.Prompt.(string)
		options.Prompt = cmp.Or(p.Prompt, given)
		if options.Prompt == "" && c.language == sampleLanguage && startsIndented.MatchString(*code) {
			options.Prompt = standIn
		}
	}
	text := *code
	if result, err := tidy.Clean(c.language, source.NewFile("sample"+c.language.Extensions[0], options.Prompt+*code), options); err == nil {
		// A completion must go on following its prompt. Only a whole solution can change that.
		if rest, follows := strings.CutPrefix(result.Text, options.Prompt); follows {
			text = rest
		} else if options.Prompt != standIn {
			delete(raw, field)
			field, text = "solution", result.Text
		}
	}
	fields = map[string]any{}
	for name, value := range raw {
		fields[name] = value
	}
	fields[field] = text
	return fields, text != *code, nil
}
