package cpp

import (
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cc"
	"github.com/darn/darn/internal/source"
)

func newProgram(p lang.Program) (lang.Runner, error) {
	return cc.Toolchain{
		Compiler: tools[0],
		Grammar:  grammar,
		Plus:     true,
		Flags:    []string{"-w", "-std=gnu++17"},
	}.Program(p)
}

func isTest(file *source.File) bool { return cc.IsTest(file.Path) }
