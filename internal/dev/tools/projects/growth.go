package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/research/report"
	"github.com/darn/darn/internal/research/suite"
)

// A template makes a project of equal modules. In its texts, @M stands for a
// module's number and @F for a function's.
type template struct {
	fixed                    suite.Files
	module, header, function string
	tests, testHeader, test  string
}

var templates = map[string]template{
	"python": {
		module: "shop/part@M.py", function: "def fee@F(total):\n    if total >= @F:\n        return total - @M\n    return -1\n\n",
		tests: "tests/test_part@M.py", testHeader: "from shop.part@M import *\n\n",
		test:  "def test_fee@F():\n    assert [fee@F(@F - 1), fee@F(@F), fee@F(99)] == [-1, @F - @M, 99 - @M]\n\n",
		fixed: suite.Files{"shop/__init__.py": "", "tests/__init__.py": ""},
	},
	"go": {
		module: "part@M.go", header: "package shop\n\n",
		function: "func fee@Mx@F(total int) int {\n\tif total >= @F {\n\t\treturn total - @M\n\t}\n\treturn -1\n}\n\n",
		tests:    "part@M_test.go", testHeader: "package shop\n\nimport \"testing\"\n\n",
		test: "func TestFee@Mx@F(t *testing.T) {\n" +
			"\tif got := [3]int{fee@Mx@F(@F - 1), fee@Mx@F(@F), fee@Mx@F(99)}; got != [3]int{-1, @F - @M, 99 - @M} {\n\t\tt.Error(got)\n\t}\n}\n\n",
		fixed: suite.Files{"go.mod": "module shop\n\ngo 1.21\n"},
	},
	"javascript": {
		module: "lib/part@M.js", function: "exports.fee@F = function (total) {\n  if (total >= @F) {\n    return total - @M;\n  }\n  return -1;\n};\n\n",
		tests: "test/part@M.js", testHeader: "const assert = require('assert');\nconst part = require('../lib/part@M');\n\n",
		test:  "it('fee@F', () => assert.deepStrictEqual([@F - 1, @F, 99].map(part.fee@F), [-1, @F - @M, 99 - @M]));\n",
		fixed: suite.Files{"package.json": `{"scripts": {"test": "mocha"}}`},
	},
}

const (
	functionsEach = 10
	growthFactor  = 10
)

// generate returns a green project, and the file with which one of its tests fails.
func (t template) generate(modules int) (green suite.Task, slipped suite.Files) {
	files := suite.Files{}
	for m := range modules {
		fill := func(text string, f int) string {
			return strings.NewReplacer("@M", fmt.Sprint(m+100), "@F", fmt.Sprint(f)).Replace(text)
		}
		code, tests := t.header, fill(t.testHeader, 0)
		for f := range functionsEach {
			code, tests = code+fill(t.function, f), tests+fill(t.test, f)
		}
		files[fill(t.module, 0)], files[fill(t.tests, 0)] = code, tests
		if m == modules/2 {
			slipped = suite.Files{fill(t.module, 0): strings.Replace(code, ">= 5", "> 5", 1)}
		}
	}
	return suite.Task{Files: files}.With(t.fixed), slipped
}

func growthCommand(ctx context.Context, flags *flag.FlagSet, args []string, out io.Writer) error {
	var d darn
	d.register(flags)
	language := flags.String("lang", "python", "python (pytest), go or javascript (Mocha)")
	modules := flags.Int("files", 20, "the source files of the smaller project, with ten tests each")
	if err := flags.Parse(args); err != nil {
		return err
	}
	t, known := templates[*language]
	if d.flags = flags.Args(); !known || *modules < 1 {
		return fmt.Errorf("there is no project of %d files in %q", *modules, *language)
	}
	table := report.Table{
		Title:   "Overhead in " + *language + ", in seconds",
		Columns: []string{"source files", "tests", "test run", "darn fix", "overhead", "overhead in CPU"},
	}
	var overheads []cost
	for _, size := range []int{*modules, growthFactor * *modules} {
		tests, whole, err := fixGenerated(ctx, d, t, size)
		if err != nil {
			return err
		}
		overhead := whole.minus(tests)
		overheads = append(overheads, overhead)
		table.Rows = append(table.Rows, strings.Fields(fmt.Sprintf("%d %d %.2f %.2f %.2f %.2f",
			size, size*functionsEach, tests.Wall, whole.Wall, overhead.Wall, overhead.CPU)))
	}
	small, large := overheads[0], overheads[1]
	table.Rows = append(table.Rows, []string{"growth", "", "", "", fmt.Sprintf("%.1f times", large.Wall/small.Wall), fmt.Sprintf("%.1f times", large.CPU/small.CPU)})
	return report.WriteText(out, []report.Table{table})
}

// fixGenerated returns the costs of a project's tests, and of its repair.
func fixGenerated(ctx context.Context, d darn, t template, modules int) (tests, whole cost, err error) {
	task, slipped := t.generate(modules)
	if err := withGreen(ctx, task, func(g green) error { tests = g.cost; return nil }); err != nil {
		return tests, whole, err
	}
	err = exported(task.With(slipped), func(dir string) (err error) {
		var result repair.Result
		if result, whole, err = d.fix(ctx, dir); err == nil && result.Status != repair.Fixed {
			err = fmt.Errorf("the repair of %d files ended as %s %s", modules, result.Status, result.Error)
		}
		return err
	})
	return tests, whole, err
}
