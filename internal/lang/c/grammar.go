package c

import "github.com/darn/darn/internal/syntax"

// Grammar implements lang.Language.
func (Language) Grammar(string) *syntax.Grammar { panic("pending") }
