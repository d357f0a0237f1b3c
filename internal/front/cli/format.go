package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/secret"
	"github.com/darn/darn/internal/front/ciformat"
	"github.com/darn/darn/internal/front/page"
	"github.com/darn/darn/internal/front/terminal"
	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/repair"
)

const (
	diffFormat = "diff"
	jsonFormat = "json"
)

var (
	formats   = []string{diffFormat, jsonFormat, "markdown", "sarif", "junit"}
	ciWriters = map[string]ciformat.Writer{"markdown": ciformat.Markdown, "sarif": ciformat.SARIF, "junit": ciformat.JUnit}
)

// formatFlags choose the forms of a repair's result.
type formatFlags struct {
	format     string
	json       bool
	html       pageFile
	exports    exportFiles
	transcript *model.Transcript
}

func (f *formatFlags) register(cmd *cobra.Command) {
	choiceFlag(cmd, &f.format, "format", "what to print on standard output", formats...)
	cmd.Flags().BoolVar(&f.json, "json", false, "short for --format json")
	cmd.Flags().Var(&f.exports, "export", "also write the result to a file, as FORMAT=FILE (repeatable)")
	f.html.register(cmd)
}

func (f *formatFlags) isJSON() bool { return f.json || f.format == jsonFormat }

func (f *formatFlags) chosen() string {
	if f.json {
		return jsonFormat
	}
	return f.format
}

// listen keeps a model's conversation, if there will be a page to show it.
func (f *formatFlags) listen(client *model.Client) {
	if client != nil && f.html != "" {
		f.transcript = client.Transcribe()
	}
}

// exportFiles is a flag that takes FORMAT=FILE, any number of times.
type exportFiles []struct{ format, path string }

func (e *exportFiles) Type() string   { return "format=file" }
func (e *exportFiles) String() string { return "" }

func (e *exportFiles) Set(text string) error {
	format, path, _ := strings.Cut(text, "=")
	if !slices.Contains(formats, format) || path == "" {
		return fmt.Errorf("it must be FORMAT=FILE, with one of %s", strings.Join(formats, ", "))
	}
	if err := checkDestination(path); err != nil {
		return err
	}
	*e = append(*e, exportFiles{{format, path}}...)
	return nil
}

// printResult puts the result of the project at root on standard output and in
// the files that were asked for, and the explanation on standard error.
func printResult(cmd *cobra.Command, output formatFlags, result *repair.Result, root string) error {
	err := writeResult(cmd.OutOrStdout(), output.chosen(), result, root)
	terminal.NewTerminal(cmd.ErrOrStderr()).Summary(result)
	return cmp.Or(output.writeFiles(cmd, result, root), err)
}

func writeResult(w io.Writer, format string, result *repair.Result, root string) error {
	switch format {
	case diffFormat:
		return terminal.NewTerminal(w).Diff(result.Patch)
	case jsonFormat:
		return printJSON(w, result)
	}
	return ciWriters[format](w, result, repair.DiffPrefix(root))
}

// writeFiles reports its own errors, since the result has been printed.
func (f *formatFlags) writeFiles(cmd *cobra.Command, result *repair.Result, root string) error {
	err := f.html.write(func(w io.Writer) error {
		// A page also shows whole source files.
		return page.Repair{Result: result, Root: root, Calls: f.transcript.Calls(), Redact: secret.New(secretsOf(cmd, root)...).Hide}.Write(w)
	})
	for _, export := range f.exports {
		err = errors.Join(err, writeFile(export.path, func(w io.Writer) error { return writeResult(w, export.format, result, root) }))
	}
	if err != nil {
		terminal.NewTerminal(cmd.ErrOrStderr()).Error(err.Error(), advice.Next(err))
		return exitError
	}
	return nil
}

// printFailure gives a command that ended before it had a result the outputs that were asked of it.
func printFailure(cmd *cobra.Command, err error) {
	output := formatFlags{
		format: cmd.Flag("format").Value.String(), json: wantsJSON(cmd),
		html: *cmd.Flag("html").Value.(*pageFile), exports: *cmd.Flag("export").Value.(*exportFiles),
	}
	result := repair.Failure(err).Without(secret.New(secretsOf(cmd, "")...))
	_ = writeResult(os.Stdout, output.chosen(), result, "")
	_ = output.writeFiles(cmd, result, "")
}
