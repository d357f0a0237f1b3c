// Projects measures darn binaries against a plain run of the tests, as a user
// would run them: with the compiler's cache warm and darn's own empty.
//
//	go run ./internal/dev/tools/projects fix    [--darn BINARY]... FOLDER...      [-- DARN FLAGS]
//	go run ./internal/dev/tools/projects watch  [--darn BINARY]... FOLDER FILE    [-- DARN FLAGS]
//	go run ./internal/dev/tools/projects growth [--darn BINARY]... [--lang NAME] [--files N] [-- DARN FLAGS]
//
// The plain runs happen in FOLDER itself, outside the sandbox.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/research/report"
)

type options struct {
	darns     []darn
	arguments []string
	language  string
	files     int
}

var commands = map[string]func(context.Context, options) (report.Table, error){"fix": fixTable, "watch": watchTable, "growth": growthTable}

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
		return errors.New("the commands are fix, watch and growth")
	}
	var passed []string
	if at := slices.Index(args, "--"); at >= 0 {
		args, passed = args[:at], args[at+1:]
	}
	var o options
	flags := flag.NewFlagSet(args[0], flag.ContinueOnError)
	flags.Func("darn", "a `binary` to measure (repeatable; default darn)", func(path string) error {
		o.darns = append(o.darns, darn{path, passed})
		return nil
	})
	flags.StringVar(&o.language, "lang", "python", "for growth: python (pytest), go or javascript (Mocha)")
	flags.IntVar(&o.files, "files", 20, "for growth: the source files of the smaller project, with ten tests each")
	if err := flags.Parse(args[1:]); err != nil {
		return err
	}
	if o.arguments = flags.Args(); o.darns == nil {
		o.darns = []darn{{"darn", passed}}
	}
	table, err := commands[args[0]](ctx, o)
	if len(table.Rows) == 0 {
		return err
	}
	return errors.Join(err, report.WriteText(out, []report.Table{table}))
}
