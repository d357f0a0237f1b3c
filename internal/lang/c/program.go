package c

import (
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cc"
	"github.com/darn/darn/internal/source"
)

// Program implements lang.ProgramRunner.
func (l Language) Program(p lang.Program) (lang.Runner, error) {
	return cc.Toolchain{
		Compiler: l.Tools()[0],
		Grammar:  l.Grammar(p.File.Path),
		// New compilers refuse old-style C unless they are told otherwise.
		Flags: []string{
			"-w", "-std=gnu17", "-fgnu89-inline", "-Wno-implicit-int", "-Wno-implicit-function-declaration",
			"-Wno-int-conversion", "-Wno-incompatible-pointer-types", "-Wno-return-type", "-Wno-return-mismatch",
		},
		StrictFlags: []string{"-std=c99"},
	}.Program(p)
}

// Exits implements lang.Exiter.
func (Language) Exits() []string { return cc.Exits() }

// IsTest implements lang.TestClassifier.
func (Language) IsTest(file *source.File) bool { return cc.IsTest(file.Path) }
