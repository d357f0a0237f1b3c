package intent

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy/dialog"
	"github.com/darn/darn/internal/syntax"
)

const flawBytes = 2000

// prepare makes an intent's tests run, once, against the code under a patch
// that builds. It leaves the intent only those that do.
func (r *run) prepare(ctx context.Context, in *intent, patch source.Patch) (err error) {
	if in.prepared || len(in.Tests) == 0 {
		return nil
	}
	wanted := len(in.Tests)
	switch r.form.Kind {
	case unrunnable:
		in.prepared = true
		r.count(TestsNotRun, wanted)
		return nil
	case asCases:
		in.suite = r.form.casesSuite(in.Tests)
	default:
		if err := r.compile(ctx, in, patch); err != nil {
			return err
		}
	}
	if in.prepared = true; in.suite == nil {
		in.Tests = nil
		r.problem.Events.Detail("intent %d: none of its tests could be made to run", in.Number)
	}
	r.count(TestsValid, len(in.Tests))
	r.count(TestsDiscarded, wanted-len(in.Tests))
	return nil
}

// compile has the tests written as code and mended, and then discards those
// that the messages still blame.
func (r *run) compile(ctx context.Context, in *intent, patch source.Patch) error {
	q, step := question{Intent: in, Tests: in.Tests}, stepWrite
	for tries := 0; ; tries++ {
		code := ""
		if tries <= r.Mends {
			if _, err := r.ask(ctx, step, q, func(reply string) bool {
				code = longestBlock(reply)
				return strings.TrimSpace(code) != ""
			}); err != nil {
				return err
			}
		}
		if strings.TrimSpace(code) == "" {
			if code = r.withoutBlamed(q.Code, q.Text); code == "" {
				return nil
			}
			tries = r.Mends
		}
		code = strings.TrimRight(code, "\n") + "\n"
		s := r.form.codeSuite(code)
		report, err := r.observe(ctx, s, patch)
		if err != nil {
			return err
		}
		results := r.generated(report)
		if flaw := r.flawIn(report, results); flaw != "" {
			q.Code, q.Text, step = code, dialog.Trim(strings.ReplaceAll(flaw, r.problem.Subject.Root+"/", ""), flawBytes), stepMend
			continue
		}
		for _, result := range results {
			s.ids = append(s.ids, result.ID)
		}
		if present := labelsIn(code); present != nil {
			in.Tests = slices.DeleteFunc(in.Tests, func(t test) bool { return !slices.Contains(present, t.Number) })
		}
		in.suite = s
		return nil
	}
}

// unresolved matches how languages without a compiler report, as a test runs,
// what a compiler would have refused.
var unresolved = regexp.MustCompile(`\b(NameError|ImportError|ModuleNotFoundError|ReferenceError|LoadError|SyntaxError)\b|Call to undefined function|Class "[^"]+" not found|fixture '\w+' not found`)

// flawIn says why new tests do not compile or load. It is empty if they do,
// however they then fare.
func (r *run) flawIn(report lang.Report, results []lang.Result) string {
	if len(results) == 0 {
		if report.BuildError != "" {
			return report.BuildError
		}
		return "The runner found no test in the file.\n" + report.Output
	}
	var flaws []string
	for _, result := range results {
		kind := unresolved.FindString(result.Message)
		isTheBug := slices.ContainsFunc(r.problem.Baseline.Failing, func(b lang.Result) bool { return strings.Contains(b.Message, kind) })
		if result.Outcome.Failed() && kind != "" && !isTheBug {
			flaws = append(flaws, result.ID+":\n"+result.Message)
		}
	}
	return strings.Join(flaws, "\n")
}

// withoutBlamed removes the tests in whose lines a flaw lies. It returns "" if
// there are none, or no others.
func (r *run) withoutBlamed(code, flaw string) string {
	file := source.NewFile(r.form.Path, code)
	tree, err := r.problem.Subject.Parse(file)
	if err != nil {
		return ""
	}
	name := path.Base(file.Path)
	if r.form.Kind == asHarness {
		name = r.problem.Subject.Program.Harness.Path // It runs under that name.
	}
	var blamed []source.Span
	for _, match := range regexp.MustCompile(regexp.QuoteMeta(name)+`(?::|\(|", line | on line )(\d+)`).FindAllStringSubmatch(flaw, -1) {
		line, _ := strconv.Atoi(match[1])
		blamed = append(blamed, file.LineSpan(line))
	}
	spans := testSpans(tree)
	var cuts []source.Edit
	for _, span := range spans {
		if slices.ContainsFunc(blamed, span.Overlaps) {
			cuts = append(cuts, source.Edit{Start: span.Start, End: span.End})
		}
	}
	if len(cuts) == 0 || len(cuts) == len(spans) {
		return ""
	}
	return source.Apply(code, cuts)
}

// testSpans returns the lines of each test, in order: the definition or
// statement that holds a label, or that follows a comment with one.
func testSpans(tree *syntax.Tree) []source.Span {
	var spans []source.Span
	for n := range tree.Root.Walk() {
		if !n.Is(syntax.Identifier, syntax.String, syntax.Comment) || !testLabel.MatchString(tree.Text(n)) {
			continue
		}
		span := n.Span
		if n.Is(syntax.Comment) {
			n = statementAfter(tree, n)
		}
		for n.Parent != nil && !n.Statement && !n.Parent.Parent.Is(syntax.Class) {
			n = n.Parent
		}
		first, last := tree.File.Lines(source.Span{Start: min(span.Start, n.Start), End: n.End})
		span = source.Span{Start: tree.File.LineSpan(first).Start, End: tree.File.LineSpan(last).End}
		if len(spans) == 0 || spans[len(spans)-1].End <= span.Start {
			spans = append(spans, span)
		}
	}
	return spans
}

// statementAfter returns the comment itself if nothing follows it.
func statementAfter(tree *syntax.Tree, comment *syntax.Node) *syntax.Node {
	for n := range tree.Root.Walk() {
		if n.Start >= comment.End && n.Named && !n.Is(syntax.Comment, syntax.Block) {
			return n
		}
	}
	return comment
}
