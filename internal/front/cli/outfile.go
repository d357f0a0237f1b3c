package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/advice"
)

// A pageFile is the flag --html.
type pageFile string

func (p *pageFile) register(cmd *cobra.Command) {
	cmd.Flags().Var(p, "html", "also write a page, complete in itself, to this file")
	_ = cmd.MarkFlagFilename("html", "html")
}

func (p *pageFile) Type() string   { return "file" }
func (p *pageFile) String() string { return string(*p) }

func (p *pageFile) Set(path string) error {
	// Someone who forgets the file's name gives their program or run store in its place.
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".htm") {
		return errors.New("that file exists and is not a page; give a name that ends in .html")
	}
	if err := checkDestination(path); err != nil {
		return err
	}
	*p = pageFile(path)
	return nil
}

func (p pageFile) write(content func(io.Writer) error) error {
	if p == "" {
		return nil
	}
	return writeFile(string(p), content)
}

// checkDestination finds a bad path before the run, not after it.
func checkDestination(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return errors.New("it must be a file, not a folder")
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s", filepath.Dir(path))
	}
	return nil
}

// writeFile leaves the file alone if its content cannot be made. It writes in
// place, so that a pipe or a link will do.
func writeFile(path string, content func(io.Writer) error) error {
	var data bytes.Buffer
	err := content(&data)
	if err == nil {
		err = os.WriteFile(path, data.Bytes(), 0o644)
	}
	if err != nil {
		return advice.Wrap(fmt.Errorf("cannot write %s: %w", path, err), "Free some space, or name another place.")
	}
	return nil
}
