package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/userdir"
	"github.com/darn/darn/internal/model/pool"
)

// A poolFlag is the file of solved examples.
type poolFlag string

func (f *poolFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(f), "pool", "", "the file of solved examples (default: pool.db in darn's state folder)")
}

func (f poolFlag) path() (string, error) {
	if f != "" {
		return string(f), nil
	}
	dir, err := userdir.State()
	return filepath.Join(dir, "pool.db"), err
}

// open makes the pool if it is not there.
func (f poolFlag) open(ctx context.Context) (*pool.Pool, error) {
	path, err := f.path()
	if err != nil {
		return nil, err
	}
	return pool.Open(ctx, path)
}

// openExisting returns nil if no pool was named and the user has none.
func (f poolFlag) openExisting(ctx context.Context) (*pool.Pool, error) {
	path, err := f.path()
	if err != nil {
		return nil, nil // A user with no home folder has no pool.
	}
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return pool.Open(ctx, path)
	} else if f == "" {
		return nil, nil
	}
	return nil, advice.Wrap(fmt.Errorf("the pool %s does not exist", path), "Check --pool, or make one with darn learn or darn pool import.")
}

func newPoolCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pool",
		Short: "List, export or import the solved examples that models are shown",
		Args:  atMost(0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		newPoolReader("list", "List the examples", listExamples),
		newPoolReader("export", "Print the examples as JSON, one a line", pool.Write),
		newPoolImport(),
	)
	return cmd
}

func newPoolReader(name, short string, write func(io.Writer, []pool.Example) error) *cobra.Command {
	var file poolFlag
	cmd := &cobra.Command{Use: name, Short: short, Args: atMost(0)}
	file.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var examples []pool.Example
		p, err := file.openExisting(cmd.Context())
		if p != nil {
			defer p.Close()
			examples, err = p.Examples(cmd.Context(), "")
		}
		if err != nil {
			return err
		}
		if len(examples) == 0 {
			_, err = fmt.Fprintln(cmd.ErrOrStderr(), "The pool is empty; darn learn fills it.")
			return err
		}
		return write(cmd.OutOrStdout(), examples)
	}
	return cmd
}

func listExamples(out io.Writer, examples []pool.Example) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ORIGIN\tKIND\tLANGUAGE\tMODEL\tCODE")
	for _, e := range examples {
		fmt.Fprintf(table, "%s\t%s\t%s\t%.30s\t%.50s\n", oneLine(e.Origin), e.Kind, oneLine(e.Language), oneLine(e.Model), oneLine(e.Buggy))
	}
	return table.Flush()
}

// oneLine keeps imported text from moving the cursor or breaking the table.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

func newPoolImport() *cobra.Command {
	var file poolFlag
	cmd := &cobra.Command{Use: "import FILE|-", Short: "Add exported examples, all or none", Args: atMost(1)}
	file.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return advice.Wrap(errors.New("there is nothing to import"), "Name a file that darn pool export wrote, or - for standard input.")
		}
		examples, err := readExamples(cmd.InOrStdin(), args[0], pool.Read)
		if err != nil {
			return err
		}
		p, err := file.open(cmd.Context())
		if err != nil {
			return err
		}
		defer p.Close()
		added, err := p.Add(cmd.Context(), examples...)
		if err == nil {
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%d added, %d already there\n", added, len(examples)-added)
		}
		return err
	}
	return cmd
}

func readExamples(stdin io.Reader, name string, read func(io.Reader) ([]pool.Example, error)) ([]pool.Example, error) {
	if name == "-" {
		return read(stdin)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, advice.Wrap(err, "Name a file with one JSON object a line, or - for standard input.")
	}
	defer file.Close()
	examples, err := read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return examples, nil
}
