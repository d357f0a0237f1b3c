package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project/git"
	"github.com/darn/darn/internal/source"
)

// A slip replaces one token of a clone's commit.
type slip struct {
	Clone  string `json:"clone"`
	Commit string `json:"commit"`
	Kind   string `json:"kind"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Offset int    `json:"offset"`
	Old    string `json:"old"`
	New    string `json:"new"`
}

func (s slip) String() string {
	return fmt.Sprintf("%s %s:%d `%s` to `%s`", filepath.Base(s.Clone), s.Path, s.Line, s.Old, s.New)
}

func (s slip) edit() source.Edit {
	return source.Edit{Start: s.Offset, End: s.Offset + len(s.Old), New: s.New}
}

func seedCommand(ctx context.Context, flags *flag.FlagSet, args []string, out io.Writer) error {
	count := flags.Int("count", 9, "how many slips to keep for each project")
	seed := flags.Uint64("seed", 1, "the seed of every choice")
	if err := flags.Parse(args); err != nil {
		return err
	} else if flags.NArg() == 0 {
		return errors.New("name the clones of the projects")
	}
	for _, name := range flags.Args() {
		clone, err := filepath.Abs(name)
		if err != nil {
			return err
		}
		head, err := git.Output(ctx, clone, "rev-parse", "HEAD")
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		head = strings.TrimSpace(head)
		task, err := checkout(ctx, clone, head)
		if err != nil {
			return err
		}
		err = withGreen(ctx, task, func(g green) error {
			return g.seed(ctx, *count, rand.New(rand.NewPCG(*seed, 0)), func(s slip) error {
				s.Clone, s.Commit = clone, head
				return json.NewEncoder(out).Encode(s)
			})
		})
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// seed keeps slips of each kind in turn, at tokens drawn evenly from the tested lines.
func (g green) seed(ctx context.Context, count int, random *rand.Rand, keep func(slip) error) error {
	view, err := g.box.View(ctx)
	if err != nil {
		return err
	}
	coverer, ok := g.Runner.(lang.Coverer)
	if !ok {
		return fmt.Errorf("%s gives no coverage, so the tested lines are unknown", g.Runner.Command())
	}
	coverage, err := coverer.Cover(ctx, view, patient, g.Sources)
	if err != nil {
		return err
	}
	pending, err := g.shuffledSlips(coverage, random)
	if err != nil {
		return err
	}
	// A slip that hangs is red too, and need not be waited for.
	req := lang.Request{FailFast: true, TestTimeout: 5 * time.Second, Timeout: patient.Timeout}
	for kept, tried := 0, 0; kept < count; tried++ {
		kind := kinds[kept%len(kinds)]
		if len(pending[kind]) == 0 {
			return fmt.Errorf("no further %s slip turns a test red", kind)
		}
		s := pending[kind][0]
		pending[kind] = pending[kind][1:]
		file, _ := g.File(s.Path)
		if err := view.Apply(file.Edit(s.edit())); err != nil {
			return err
		}
		report, err := g.Runner.Run(ctx, view, req)
		if err = errors.Join(ctx.Err(), err); err != nil {
			return err
		}
		if report.BuildError == "" && firstFailure(report) != "" {
			kept++
			fmt.Fprintf(os.Stderr, "%d kept of %d tried\n", kept, tried+1)
			if err := keep(s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g green) shuffledSlips(coverage map[string]lang.Coverage, random *rand.Rand) (map[string][]slip, error) {
	byKind := map[string][]slip{}
	for _, path := range g.Sources {
		tested := map[int]bool{}
		for _, files := range coverage {
			for _, line := range files[path] {
				tested[line] = true
			}
		}
		tree, err := g.Tree(path)
		if err != nil {
			return nil, err
		}
		for _, kind := range kinds {
			for _, s := range slipsIn(tree, kind, func(line int) bool { return tested[line] }, random) {
				if g.Permits(tree.File.Edit(s.edit())) == nil {
					byKind[kind] = append(byKind[kind], s)
				}
			}
		}
	}
	for _, kind := range kinds {
		slips := byKind[kind]
		random.Shuffle(len(slips), func(i, j int) { slips[i], slips[j] = slips[j], slips[i] })
	}
	return byKind, nil
}
