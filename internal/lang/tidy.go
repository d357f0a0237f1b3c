package lang

import (
	"github.com/darn/darn/internal/syntax"
)

// A Tidier tells tidy how its code is written and mended.
type Tidier interface {
	Tidying() *Tidying
}

// Tidying is all that tidy knows about one language. Only Comment is required.
type Tidying struct {
	// Comment starts a comment that runs to the end of its line.
	Comment string
	// Wrappers are the texts before and after a snippet, such as a lone method,
	// that make it a file. A class in them is named Snippet.
	Wrappers [][2]string
	// Offside says that indentation makes blocks, and that a string on its own is documentation.
	Offside bool
	// ImportCalls lists the functions whose call is an import.
	ImportCalls []string
	// ImportItem is the kind of node for one entry of a list of imports.
	ImportItem string

	// Check returns the first syntax error, including those that the grammar
	// lets through, or nil. Without it the grammar decides.
	Check func(*syntax.Tree) *Flaw
}

// Snippet names the class in Tidying's Wrappers.
const Snippet = "DarnSnippet"

// A Flaw is a syntax error.
type Flaw struct {
	Offset int
	Reason string
}
