package lang

import "github.com/darn/darn/internal/source"

// A Prober has a test make further calls, and write down what they give. It
// returns a statement for a file of tests, on one line and ending in a semicolon,
// and the edits that the file needs besides.
//
// The statement makes the calls in order, and skips one for each line that the
// file at log already has. Each call adds one line: "?" before it is made, then
// "=" and its value, or "!" and the type of what it threw.
type Prober func(tests *source.File, log string, calls []string) (statement string, edits []source.Edit)
