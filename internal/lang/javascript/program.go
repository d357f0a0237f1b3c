package javascript

import (
	"embed"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/lang/kit/script"
	"github.com/darn/darn/internal/syntax"
)

//go:embed helper/*.js helper/package.json
var programHelper embed.FS

func newProgram(p lang.Program) (lang.Runner, error) {
	switch path.Ext(p.File.Path) {
	case ".jsx", ".ts", ".mts", ".cts", ".tsx":
		return nil, advice.Wrap(fmt.Errorf("%s must be compiled before Node.js can run it", p.File.Path),
			"Repair it as a project: give the command that builds and tests it with --test.")
	}
	return script.New(p, script.Interpreter{
		Helper: programHelper,
		Env:    programEnv(p),
		Cold: func(helper string) []string {
			if p.Harness != nil {
				return []string{"node", "--require", helper + "/assert.js"}
			}
			return []string{"node"}
		},
		Serve:       func(helper string) []string { return []string{"node", "--no-warnings", helper + "/serve.js"} },
		AnswersOnce: true,
		Check:       []string{"node", "--check"},
		Join: func(program, harness string) string {
			return fmt.Sprintf("%s;%s\n;globalThis.process.stdout.write(%q);\n", program, harness, cases.HarnessMark+"\n")
		},
		Grammar: grammarFor(p.File.Path),
		Probe:   "__darnProbe(%d);",
		Site:    probeSite,
	})
}

var mayUseTLS = regexp.MustCompile(`\b(https|http2|tls|fetch)\b`)

// programEnv spares a program the certificates that it has no use for. Node.js
// parses them at every start, which can take longer than the rest of booting.
func programEnv(p lang.Program) []string {
	if mayUseTLS.MatchString(p.File.Text) || p.Harness != nil && mayUseTLS.MatchString(p.Harness.Text) {
		return nil
	}
	return []string{"NODE_EXTRA_CA_CERTS="}
}

func probeSite(_ *syntax.Tree, n *syntax.Node) script.Site {
	switch n.Kind {
	case "lexical_declaration", "variable_declaration":
	case "empty_statement", "import_statement", "export_statement":
		return script.Nowhere
	default:
		// A directive such as "use strict" must stay first.
		if !strings.HasSuffix(n.Kind, "_statement") || len(n.Children) > 0 && n.Children[0].Kind == "string" {
			return script.Nowhere
		}
	}
	switch parent := n.Parent.Kind; {
	case parent == "program", parent == "statement_block", parent == "switch_case", parent == "switch_default":
		return script.Before
	case parent == "else_clause", n.Field == "consequence", n.Field == "body" && parent != "labeled_statement":
		return script.Braced
	}
	return script.Nowhere
}
