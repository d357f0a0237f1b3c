package lang

import (
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// Tidying is all that tidy knows about one language. Only Lexis is required.
type Tidying struct {
	Lexis
	// Wrappers are the texts before and after a snippet, such as a lone method,
	// that make it a file. A class in them is named Snippet.
	Wrappers [][2]string
	// Offside says that indentation makes blocks, and that a string on its own is documentation.
	Offside bool
	// Pass is the statement that does nothing, where a block cannot be empty.
	Pass string
	// End is the keyword that closes a class, where no brace does. AfterClass follows its brace.
	End, AfterClass string
	// ImportCalls lists the functions whose call is an import.
	ImportCalls []string
	// ImportItem is the kind of node for one entry of a list of imports.
	ImportItem string

	// Scan finds a syntax error without parsing, and Check one that the grammar lets through.
	Scan  func(text string) *Flaw
	Check func(*syntax.Tree) *Flaw
	// Layout mends indentation and the marks that open blocks. Unless it may
	// guess, it leaves text that has two readings alone.
	Layout func(text string, guess bool) string
	// Strays returns the statements of a generated sample that only try it out.
	Strays func(tree *syntax.Tree, entry string) []*syntax.Node
	// Imports returns the imports that a file lacks, and those that stop it from compiling.
	Imports func(*syntax.Tree, Surroundings) (missing []string, unused []source.Span)
	// Misnamed corrects names that nothing defines and that one defined name resembles.
	Misnamed func(tree *syntax.Tree, entry string) []source.Edit
}

// Lexis says where a language's comments and strings are.
type Lexis struct {
	// Comment starts a comment that runs to the end of its line. With "//", there is "/*" too.
	Comment string
	// LongQuotes lists the quotes whose strings may span lines.
	LongQuotes []string
	// RawQuote is the quote in whose strings a backslash escapes nothing, if any.
	RawQuote string
}

// Surroundings is what is known about a file beyond its text.
type Surroundings struct {
	// Folder holds the file on disk. It is empty for text from elsewhere.
	Folder string
	// Complaints is what the compiler or the failing tests said.
	Complaints string
}

// Snippet names the class in Tidying's Wrappers.
const Snippet = "DarnSnippet"

// A Flaw is a syntax error.
type Flaw struct {
	Offset int
	Reason string
}
