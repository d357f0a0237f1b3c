// Package harness lets package serve run test functions, as subtests of one
// test that never ends. It is compiled by the user's toolchain.
package harness

import (
	"fmt"
	"os"
	"testing"

	"github.com/darn/darn/internal/lang/golang/helper/serve"
)

var parent *testing.T

// Serve is serve.Serve for programs that call Run.
func Serve(config serve.Config) {
	everything := func(_, _ string) (bool, error) { return true, nil }
	testing.Main(everything, []testing.InternalTest{{Name: "Harness", F: func(t *testing.T) {
		parent = t
		serve.Serve(config)
	}}}, nil, nil)
}

// Run runs tests until one fails, and prints mark if none does.
func Run(mark string, tests ...func(*testing.T)) int {
	for i := range tests {
		test := tests[i]
		passed := parent.Run("test", func(t *testing.T) {
			defer serve.Recover()
			test(t)
		})
		if !passed {
			return 1
		}
	}
	fmt.Fprintln(os.Stdout, mark)
	return 0
}
