// Projects measures darn fix on whole projects, as a user would run it.
//
//	go run ./internal/dev/tools/projects seed [--count N] [--seed N] CLONE... > slips.jsonl
//	go run ./internal/dev/tools/projects fix [--history MODE] [--each N] [--out FILE] slips.jsonl [DARN FLAGS]
//	go run ./internal/dev/tools/projects growth [--lang NAME] [--files N] [DARN FLAGS after --]
//
// seed puts one-token slips into the tested lines of green projects, and keeps
// those that turn a test red. fix runs darn on each. growth compares darn's
// overhead on a generated project with that on one ten times as large.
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

var commands = map[string]func(context.Context, *flag.FlagSet, []string, io.Writer) error{
	"seed": seedCommand, "fix": fixCommand, "growth": growthCommand,
}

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
	if len(args) == 0 || commands[args[0]] == nil {
		return errors.New("the commands are seed, fix and growth")
	}
	return commands[args[0]](ctx, flag.NewFlagSet(args[0], flag.ContinueOnError), args[1:], out)
}
