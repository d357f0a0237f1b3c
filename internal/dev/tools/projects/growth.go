package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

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

// growthTable compares what darn adds to two plain runs in a project, and in one ten times as large.
func growthTable(ctx context.Context, o options) (report.Table, error) {
	table := report.Table{
		Title:   "Growth in " + o.language + ", in seconds",
		Columns: []string{"darn", "source files", "plain run", "darn fix", "beyond two runs", "the same in CPU"},
	}
	t, known := templates[o.language]
	if !known || o.files < 1 {
		return table, fmt.Errorf("there is no project of %d files in %q", o.files, o.language)
	}
	for _, d := range o.darns {
		var added []cost
		for _, size := range []int{o.files, growthFactor * o.files} {
			plain, spent, err := fixGenerated(ctx, d, t, size)
			if err != nil {
				return table, err
			}
			beyond := cost{seconds: spent.seconds - 2*plain.seconds, cpu: spent.cpu - 2*plain.cpu}
			added = append(added, beyond)
			table.Rows = append(table.Rows, append([]string{d.path, fmt.Sprint(size)}, cells(plain.seconds, spent.seconds, beyond.seconds, beyond.cpu)...))
		}
		table.Rows = append(table.Rows, []string{d.path, "growth", "", "", times(added[0].seconds, added[1].seconds), times(added[0].cpu, added[1].cpu)})
	}
	return table, nil
}

// times is empty where darn needed less than two runs for the smaller project.
func times(small, large float64) string {
	if small <= 0 {
		return ""
	}
	return fmt.Sprintf("%.1f times", large/small)
}

// fixGenerated returns the costs of a project's tests, and of its repair.
func fixGenerated(ctx context.Context, d darn, t template, modules int) (plain, spent cost, err error) {
	dir, err := os.MkdirTemp("", "darn-project-")
	if err != nil {
		return plain, spent, err
	}
	defer os.RemoveAll(dir)
	task, slipped := t.generate(modules)
	if _, err := task.Export(dir); err != nil {
		return plain, spent, err
	}
	plain, green, err := plainRun(ctx, dir)
	if err != nil || !green {
		return plain, spent, cmp.Or(err, errors.New("the project fails without its slip; is its test runner installed?"))
	}
	for path, text := range slipped {
		if err := os.WriteFile(filepath.Join(dir, path), []byte(text), 0o644); err != nil {
			return plain, spent, err
		}
	}
	a, spent, err := d.fix(ctx, dir)
	if err == nil && a.Status != "fixed" {
		err = fmt.Errorf("the repair of %d files ended as %s", modules, a.Status)
	}
	return plain, spent, err
}
