// Darn repairs programs: failing tests in, a verified patch out.
package main

import (
	"os"

	"github.com/darn/darn/internal/front/cli"
)

func main() { os.Exit(cli.Main()) }
