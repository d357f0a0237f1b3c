package golang

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/watch"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

// maxCoveredSubtests bounds the subtests that run on their own. The others are
// taken to cover what their top-level test does.
const maxCoveredSubtests = 300

// Cover implements lang.Coverer. It does not use go test -cover, which writes
// nothing for a test that panics: these probes write as soon as they are reached.
func (r *goTest) Cover(ctx context.Context, view *sandbox.View, req lang.Request, files []string) (map[string]lang.Coverage, error) {
	c := &coverRun{view: view, req: req, pace: &r.pace, hits: path.Join(view.Scratch(), "hits"), covered: map[string]lang.Coverage{}}
	session, wanted := watch.NewSession(view, req, &r.pace), newSelection(req.Tests)
	binaries, err := c.buildProbed(files, func() ([]testBinary, error) {
		return r.build(ctx, view, session, wanted, buildOptions{flags: append(r.compilerFlags("-dwarf=false -l -N"), "-vet=off"), hasty: true})
	})
	if err != nil {
		return nil, err
	}
	if len(binaries) == 0 && session.BuildError != "" {
		return nil, fmt.Errorf("the tests do not build with probes: %s", lang.Clip(session.BuildError))
	}
	byDir := map[string]testBinary{}
	for _, binary := range binaries {
		byDir[binary.dir] = binary
		if err := binary.runSelected(ctx, session, wanted); err != nil {
			return nil, err
		}
	}
	// Subtests matter most beside a failure.
	var red, green []lang.Result
	for _, result := range session.Results {
		if top := session.Result(topID(result.ID)); top != nil && top.Outcome.Failed() {
			red = append(red, result)
		} else if result.Outcome != lang.Skip {
			green = append(green, result)
		}
	}
	results, subtests := slices.Concat(red, green), 0
	for _, result := range results {
		dir, name := splitID(result.ID)
		if name != topLevel(name) {
			if subtests++; subtests > maxCoveredSubtests {
				continue
			}
		}
		if session.Over() {
			break
		}
		if err := c.measure(ctx, byDir[dir], name, result); err != nil {
			return nil, err
		}
	}
	for _, result := range results {
		if top := c.covered[topID(result.ID)]; c.covered[result.ID] == nil && top != nil {
			c.covered[result.ID] = top
		}
	}
	return c.covered, nil
}

type coverRun struct {
	view *sandbox.View
	req  lang.Request
	pace *watch.Pace
	// hits is the file to which probes append their numbers.
	hits    string
	probes  []probe
	covered map[string]lang.Coverage
}

// A probe stands for a statement's lines, up to the first block inside it.
type probe struct {
	file        string
	first, last int
}

// buildProbed calls build while the view's files hold probes.
func (c *coverRun) buildProbed(files []string, build func() ([]testBinary, error)) ([]testBinary, error) {
	var patch source.Patch
	for _, name := range slices.Sorted(slices.Values(files)) {
		if !strings.HasSuffix(name, ".go") {
			continue
		}
		text, err := c.view.ReadFile(name)
		if err != nil {
			return nil, err
		}
		patch = append(patch, c.instrument(source.NewFile(name, string(text)))...)
	}
	if err := c.view.Apply(patch); err != nil {
		return nil, err
	}
	binaries, err := build()
	return binaries, errors.Join(err, c.view.Apply(nil))
}

// probeCode ends each file, so that it needs no file or package of its own.
// The arguments are the file's first probe, its number of probes, and the path to write to.
const probeCode = `
var darnSeen%[1]d [%[2]d]bool

//go:norace
func darnHit%[1]d(i int, line string) {
	if !darnSeen%[1]d[i] {
		darnSeen%[1]d[i] = true
		darnFile, _ := darn_syscall.Open(%[3]q, darn_syscall.O_WRONLY|darn_syscall.O_APPEND, 0)
		darn_syscall.Write(darnFile, []byte(line))
		darn_syscall.Close(darnFile)
	}
}
`

func (c *coverRun) instrument(file *source.File) source.Patch {
	parsed, err := parser.ParseFile(token.NewFileSet(), file.Path, file.Text, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	offset := func(pos token.Pos) int { return int(pos - parsed.FileStart) }
	var edits []source.Edit
	insert := func(at int, text string) { edits = append(edits, source.Edit{Start: at, End: at, New: text}) }
	base := len(c.probes)
	add := func(at, from, to token.Pos) {
		insert(offset(at), fmt.Sprintf(`darnHit%d(%d, "%d\n");`, base, len(c.probes)-base, len(c.probes)))
		c.probes = append(c.probes, probe{file.Path, file.Line(offset(from)), file.Line(offset(to))})
	}
	ast.Inspect(parsed, func(n ast.Node) bool {
		var list []ast.Stmt
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Body != nil {
				add(n.Body.Lbrace+1, n.Pos(), n.Body.Lbrace)
			}
		case *ast.BlockStmt:
			list = n.List
		case *ast.CaseClause:
			add(n.Colon+1, n.Pos(), n.Colon)
			list = n.Body
		case *ast.CommClause:
			list = n.Body
		}
		for _, statement := range list {
			switch statement.(type) {
			case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
			default:
				add(statement.Pos(), statement.Pos(), headEnd(statement))
			}
		}
		if branch, ok := n.(*ast.IfStmt); ok {
			if next, ok := branch.Else.(*ast.IfStmt); ok {
				insert(offset(next.Pos()), "{")
				add(next.Pos(), next.Pos(), next.Body.Lbrace)
				insert(offset(next.End()), "}")
			}
		}
		return true
	})
	if edits == nil {
		return nil
	}
	insert(offset(parsed.Name.End()), `; import darn_syscall "syscall"`)
	insert(len(file.Text), fmt.Sprintf(probeCode, base, len(c.probes)-base, c.hits))
	return file.Edit(edits...)
}

func headEnd(statement ast.Stmt) token.Pos {
	end := statement.End() - 1
	ast.Inspect(statement, func(n ast.Node) bool {
		if block, ok := n.(*ast.BlockStmt); ok {
			end = min(end, block.Lbrace)
		}
		return n != nil && n.Pos() < end
	})
	return end
}

// measure runs one test alone, and keeps its coverage if it ends as it did among the others.
func (c *coverRun) measure(ctx context.Context, binary testBinary, name string, among lang.Result) error {
	if err := c.view.WriteFile(c.hits, nil); err != nil {
		return err
	}
	levels := strings.Split(name, "/")
	for i, level := range levels {
		levels[i] = anyOf(level)
	}
	session := watch.NewSession(c.view, c.req, c.pace)
	command := binary.with("-test.v=test2json", "-test.run="+strings.Join(levels, "/")).command
	if _, err := session.Watch(ctx, command, newTestStream(session, binary.dir).read); err != nil {
		return err
	}
	if alone := session.Result(among.ID); alone != nil && alone.Outcome.Failed() != among.Outcome.Failed() {
		return nil
	}
	hits, err := c.view.ReadFile(c.hits)
	coverage := lang.Coverage{}
	for word := range strings.FieldsSeq(string(hits)) {
		if i, err := strconv.Atoi(word); err == nil && i >= 0 && i < len(c.probes) {
			for line := c.probes[i].first; line <= c.probes[i].last; line++ {
				coverage[c.probes[i].file] = append(coverage[c.probes[i].file], line)
			}
		}
	}
	for file, lines := range coverage {
		slices.Sort(lines)
		coverage[file] = slices.Compact(lines)
	}
	c.covered[among.ID] = coverage
	return err
}
