package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

var setupColumns = []column{
	{"bytes", "%.0f", "the program's length"},
	{"longer", "%.1f", "how many times as long it is with renamed copies of its functions"},
	{"short ms", "%.0f", "setting up the fast path and screening the first candidates"},
	{"long ms", "%.0f", "the same for the longer program"},
	{"growth", "%.2f", "long over short"},
}

func measureSetup(ctx context.Context, t *trial) (row, error) {
	if t.subject.Program == nil {
		return row{}, errors.New("only a single program can be lengthened")
	}
	file := t.subject.Program.File
	tree, err := t.subject.Tree(file.Path)
	if err != nil {
		return row{}, err
	}
	text, err := lengthen(tree, 10)
	if err != nil {
		return row{}, err
	}
	dir, err := os.MkdirTemp("", "darn-speed-")
	if err != nil {
		return row{}, err
	}
	defer os.RemoveAll(dir)
	long, err := t.withProgram(ctx, dir, text)
	if err != nil {
		return row{}, err
	}
	var costs []float64
	for _, each := range []*trial{t, long} {
		s, err := each.open(ctx, 1, false)
		if err != nil {
			return row{}, err
		}
		run, err := s.screen(ctx, slices.Values(s.propose(t.candidates)), ignore)
		s.Close()
		if err == nil && s.baseline.BuildError != "" {
			err = fmt.Errorf("it does not build: %.200q", s.baseline.BuildError)
		}
		if err != nil {
			return row{}, err
		}
		costs = append(costs, milliseconds(run.total))
	}
	size := float64(len(file.Text))
	return row{values: []float64{size, float64(len(text)) / size, costs[0], costs[1], costs[1] / costs[0]}}, nil
}

// withProgram returns the trial of another text for the program, which it writes to dir.
func (t *trial) withProgram(ctx context.Context, dir, text string) (*trial, error) {
	program := t.subject.Program
	other := &trial{options: t.options, spec: t.spec}
	other.spec.Path = filepath.Join(dir, filepath.Base(program.File.Path))
	err := os.WriteFile(other.spec.Path, []byte(text), 0o644)
	if err == nil && program.Harness != nil {
		other.spec.Harness = filepath.Join(dir, filepath.Base(program.Harness.Path))
		err = os.WriteFile(other.spec.Harness, []byte(program.Harness.Text), 0o644)
	}
	if err == nil {
		other.subject, err = project.Open(ctx, other.spec)
	}
	return other, err
}

var plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// lengthen returns a program about factor times as long that behaves the same:
// each outermost function is followed by copies of itself under other names.
func lengthen(tree *syntax.Tree, factor int) (string, error) {
	var functions []*syntax.Node
	size := 0
	for _, f := range tree.Functions() {
		name := f.Node.Name()
		if name == nil || !f.Node.Contains(name.Span) || !plainName.MatchString(tree.Text(name)) {
			continue
		}
		// A constructor has no other name to take.
		constructor := strings.HasSuffix("."+f.Name, "."+tree.Text(name)+"."+tree.Text(name))
		if !constructor && (len(functions) == 0 || !functions[len(functions)-1].Contains(f.Node.Span)) {
			functions, size = append(functions, f.Node), size+f.Node.End-f.Node.Start
		}
	}
	if size == 0 {
		return "", errors.New("the program has no function to copy")
	}
	file := tree.File
	copies := ((factor-1)*len(file.Text) + size - 1) / size
	var edits []source.Edit
	for _, f := range functions {
		var added strings.Builder
		nameEnd := f.Name().End
		for i := range copies {
			fmt.Fprintf(&added, "\n%s%sCopy%d%s", file.Indent(f.Start), file.Text[f.Start:nameEnd], i, file.Text[nameEnd:f.End])
		}
		edits = append(edits, source.Edit{Start: f.End, End: f.End, New: added.String()})
	}
	return source.Apply(file.Text, edits), nil
}
