package ruby

import (
	"embed"
	"fmt"
	"regexp"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/lang/kit/script"
	"github.com/darn/darn/internal/syntax"
)

//go:embed helper/serve.rb helper/darn_wire.rb
var programHelper embed.FS

func newProgram(p lang.Program) (lang.Runner, error) {
	return script.New(p, script.Interpreter{
		Helper:  programHelper,
		Cold:    func(string) []string { return []string{"ruby"} },
		Serve:   func(helper string) []string { return []string{"ruby", helper + "/serve.rb"} },
		Check:   []string{"ruby", "--disable-gems", "-c"},
		Join:    joinHarness,
		Grammar: grammar,
		Probe:   "$darn_probe[%d];",
		Site:    probeSite,
	})
}

var dataSection = regexp.MustCompile(`(?m)^__END__\r?$`)

// joinHarness moves data sections to the end, where they hide no code.
func joinHarness(program, harness string) string {
	program, programData := cutData(program)
	harness, harnessData := cutData(harness)
	padding := strings.Repeat("\n", strings.Count(programData, "\n"))
	if programData == "" {
		programData = harnessData
	}
	return fmt.Sprintf("%s%s%s\nSTDOUT.puts %q\n%s", program, padding, harness, cases.HarnessMark, programData)
}

func cutData(text string) (code, data string) {
	if !strings.Contains(text, "__END__") {
		return text, ""
	}
	if at := dataSection.FindStringIndex(text); at != nil {
		return text[:at[0]], text[at[0]:]
	}
	return text, ""
}

func probeSite(_ *syntax.Tree, n *syntax.Node) script.Site {
	switch n.Kind {
	case "rescue", "else", "ensure", "heredoc_body", "uninterpreted", "begin_block", "empty_statement":
		return script.Nowhere
	}
	switch n.Parent.Kind {
	case "program", "body_statement", "block_body", "then", "else", "do", "begin", "ensure":
		return script.Before
	}
	return script.Nowhere
}
