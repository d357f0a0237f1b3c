package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/advice"
	"github.com/darn/darn/internal/ciformat"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/page"
	"github.com/darn/darn/internal/render"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/shelf"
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
	err := writeResult(cmd.OutOrStdout(), output.chosen(), result, root, redactor(cmd))
	render.NewTerminal(cmd.ErrOrStderr()).Summary(result)
	return cmp.Or(output.writeFiles(cmd, result, root), err)
}

func writeResult(w io.Writer, format string, result *repair.Result, root string, redact func(string) string) error {
	switch format {
	case diffFormat:
		return render.NewTerminal(w).Diff(result.Patch)
	case jsonFormat:
		return printJSON(w, result)
	}
	return ciWriters[format](w, withRedactedOutput(result, redact), repair.DiffPrefix(root))
}

// writeFiles reports its own errors, since the result has been printed.
func (f *formatFlags) writeFiles(cmd *cobra.Command, result *repair.Result, root string) error {
	redact := redactor(cmd)
	err := f.html.write(page.Repair{Result: result, Root: root, Calls: f.transcript.Calls(), Redact: redact}.Write)
	for _, export := range f.exports {
		err = errors.Join(err, writeFile(export.path, func(w io.Writer) error { return writeResult(w, export.format, result, root, redact) }))
	}
	if err != nil {
		render.NewTerminal(cmd.ErrOrStderr()).Error(err.Error(), advice.Next(err))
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
	result := repair.Failure(err)
	_ = writeResult(os.Stdout, output.chosen(), result, "", redactor(cmd))
	_ = output.writeFiles(cmd, result, "")
}

// redactor hides the secrets of the environment and of --env, and all that looks like a key.
func redactor(cmd *cobra.Command) func(string) string {
	given, _ := cmd.Flags().GetStringArray("env")
	secrets := model.SecretsIn(append(os.Environ(), given...))
	return func(text string) string { return model.Redact(text, secrets) }
}

// withRedactedOutput hides secrets in what the tests printed. A CI service masks
// them in its log, but not in a comment or a report.
func withRedactedOutput(result *repair.Result, redact func(string) string) *repair.Result {
	redactAll := func(tests []lang.Result) []lang.Result {
		tests = slices.Clone(tests)
		for i, t := range tests {
			tests[i].Message, tests[i].Expected, tests[i].Actual = redact(t.Message), redact(t.Expected), redact(t.Actual)
		}
		return tests
	}
	clean := *result
	clean.BuildError, clean.Error, clean.Rejection = redact(result.BuildError), redact(result.Error), redact(result.Rejection)
	clean.FailuresAfter = redactAll(result.FailuresAfter)
	clean.Patches = slices.Clone(result.Patches)
	for i, patch := range clean.Patches {
		if d := patch.Evidence.Difference; d != nil {
			d = new(*d)
			d.Output, d.RivalOutput, d.OriginalOutput = redact(d.Output), redact(d.RivalOutput), redact(d.OriginalOutput)
			clean.Patches[i].Evidence.Difference = d
		}
	}
	if len(clean.Patches) > 0 {
		clean.Evidence.Difference = clean.Patches[0].Evidence.Difference
	}
	if result.Baseline != nil {
		clean.Baseline = new(*result.Baseline)
		clean.Baseline.Results, clean.Baseline.Failing = redactAll(result.Baseline.Results), redactAll(result.Baseline.Failing)
	}
	return &clean
}

// restoreEdits gives a stored result's patches back the bytes that its JSON leaves out.
func restoreEdits(record *shelf.Record, root string) {
	if exact := record.Result.PatchBytes; exact != nil {
		record.Result.Patch = string(exact)
	}
	for i, stored := range record.Patches {
		patch := &record.Result.Patches[i]
		patch.Edits, patch.Diff = shelf.Edits(stored.Files), shelf.Diff(stored.Files, repair.DiffPrefix(root))
	}
}

// onlyPatch returns a stored result as if it had found its ith patch alone.
func onlyPatch(whole *repair.Result, i int) *repair.Result {
	r, p := *whole, whole.Patches[i]
	r.Patches, r.Patch, r.PatchBytes = []repair.Patch{p}, "", nil
	r.Strategy, r.Confidence, r.Explanation, r.Evidence = p.Strategy, p.Confidence, p.Explanation, p.Evidence
	switch {
	case !p.Complete:
		r.Status = repair.Partial
	case r.Status != repair.Doubtful:
		r.Status, r.Patch = repair.Fixed, p.Diff
		if !utf8.ValidString(p.Diff) {
			r.PatchBytes = []byte(p.Diff)
		}
	}
	return &r
}
