package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/atomicfile"
	"github.com/darn/darn/internal/model/tidy"
	"github.com/darn/darn/internal/source"
)

type tidyInput struct {
	Path      string `json:"path,omitempty" jsonschema:"a source file, relative to the server's folder; give this or code"`
	Code      string `json:"code,omitempty" jsonschema:"the code itself"`
	Language  string `json:"language,omitempty" jsonschema:"c, cpp, go, java, javascript, php, python or ruby; by default the file's ending says, and code is python"`
	Generated bool   `json:"generated,omitempty" jsonschema:"the code is a model's: also drop its asserts, main block and examples"`
	Entry     string `json:"entry,omitempty" jsonschema:"the function that must stay, in generated code"`
	Write     bool   `json:"write,omitempty" jsonschema:"change the file at path"`
}

type tidied struct {
	Changed     bool   `json:"changed"`
	Code        string `json:"code,omitempty" jsonschema:"the cleaned code, if it changed"`
	Explanation string `json:"explanation,omitempty"`
	Flaw        string `json:"flaw,omitempty" jsonschema:"a syntax error that tidy could not mend"`
	Written     bool   `json:"written"`
}

func (s *Server) tidy(_ context.Context, _ *progress, in tidyInput) (out tidied, err error) {
	if (in.Path == "") == (in.Code == "") || in.Write && in.Path == "" {
		return out, advice.Wrap(errors.New("tidy takes either path or code, and can write only to a path"), "Give one of them.")
	}
	if err := s.mayWrite(in.Write); err != nil {
		return out, err
	}
	path, options := "-", tidy.Options{Generated: in.Generated, Entry: in.Entry}
	var code io.Reader = strings.NewReader(in.Code)
	if in.Path != "" {
		file, err := s.openSource(in.Path, in.Write)
		if err != nil {
			return out, err
		}
		defer file.Close()
		path, code, options.Folder = file.Name(), file, filepath.Dir(file.Name())
	}
	before, result, err := s.Host.Tidy(path, code, in.Language, options)
	if err != nil {
		return out, err
	}
	if flaw := result.Flaw; flaw != nil {
		out.Flaw = fmt.Sprintf("line %d: %s", source.NewFile("", result.Text).Line(flaw.Offset), flaw.Reason)
	}
	if result.Text == before.Text {
		return out, nil
	}
	out.Changed, out.Code, out.Explanation, out.Written = true, result.Text, result.Explanation(), in.Write
	if in.Write {
		err = atomicfile.Write(path, []byte(result.Text), 0o644)
	}
	return out, err
}

func (s *Server) openSource(name string, toWrite bool) (*os.File, error) {
	path, err := s.confine(name)
	if err != nil {
		return nil, err
	}
	// Opening a pipe would block.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, advice.Wrap(fmt.Errorf("%s is not a file", name), "Check its name.")
	}
	if toWrite {
		atomicfile.Sweep(path)
	}
	return os.Open(path)
}
