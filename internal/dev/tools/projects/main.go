// Projects measures darn fix on generated projects, as a user would run it.
//
//	go run ./internal/dev/tools/projects growth [--lang NAME] [--files N] [DARN FLAGS after --]
//
// growth compares darn's overhead on a project with that on one ten times as large.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/darn/darn/internal/base/advice"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "projects:", advice.Full(err))
		os.Exit(2)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	if len(args) == 0 || args[0] != "growth" {
		return errors.New("the only command is growth")
	}
	return growthCommand(ctx, flag.NewFlagSet(args[0], flag.ContinueOnError), args[1:], out)
}
