// Package prompt loads the templates from which prompts are written, and lets a
// user replace any of them with a file.
package prompt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/source"
)

// Ending is the file name ending of a template.
const Ending = ".tmpl"

// A Set is the built-in templates of one package.
type Set struct {
	// Name is the folder that holds a user's replacements.
	Name string
	// Files holds prompts/*.tmpl.
	Files fs.FS
}

// Names lists the templates, without folder or ending.
func (s Set) Names() []string {
	paths, _ := fs.Glob(s.Files, "prompts/*"+Ending)
	for i, path := range paths {
		paths[i] = strings.TrimSuffix(filepath.Base(path), Ending)
	}
	return paths
}

// Text returns a template's source, and whether it is the user's: the file
// dir/SET/NAME.tmpl where that exists. An empty dir replaces nothing.
func (s Set) Text(dir, name string) (text string, replaced bool, err error) {
	if dir != "" {
		data, err := os.ReadFile(filepath.Join(dir, s.Name, name+Ending))
		if !errors.Is(err, fs.ErrNotExist) {
			return source.Decode(data), true, err
		}
	}
	data, err := fs.ReadFile(s.Files, "prompts/"+name+Ending)
	return string(data), false, err
}

// Templates is a loaded Set. One template may include another by name.
type Templates struct {
	set  Set
	root *template.Template
}

// Load parses the set with the user's replacements in dir.
func (s Set) Load(dir string) (*Templates, error) {
	names := s.Names()
	if dir != "" {
		files, _ := os.ReadDir(filepath.Join(dir, s.Name))
		for _, file := range files {
			if name, ok := strings.CutSuffix(file.Name(), Ending); ok && !strings.HasPrefix(name, ".") && !slices.Contains(names, name) {
				return nil, advice.Wrap(fmt.Errorf("%s replaces no prompt", filepath.Join(dir, s.Name, file.Name())),
					"Name it after one of %s.", strings.Join(names, ", "))
			}
		}
	}
	t := &Templates{set: s, root: template.New(s.Name).Option("missingkey=error").Funcs(template.FuncMap{"fence": Fence})}
	for _, name := range names {
		text, _, err := s.Text(dir, name)
		if err == nil {
			_, err = t.root.New(name).Parse(text)
		}
		if err != nil {
			return nil, t.broken(name, err)
		}
	}
	return t, nil
}

// Render fills in the named template.
func (t *Templates) Render(name string, data any) (string, error) {
	var out strings.Builder
	if err := t.root.ExecuteTemplate(&out, name, data); err != nil {
		return "", t.broken(name, err)
	}
	return strings.TrimSpace(out.String()), nil
}

func (t *Templates) broken(name string, err error) error {
	id := t.set.Name + "/" + name
	return advice.Wrap(fmt.Errorf("prompt %s: %w", id, err), "Mend or remove your copy; `darn prompts --built-in %s` prints the original.", id)
}

var backticks = regexp.MustCompile("`{3,}")

// Fence puts text in a Markdown code block that nothing in it can close.
// Templates call it as {{fence "python" .Code}}.
func Fence(language, text string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return fence + language + "\n" + strings.TrimRight(text, "\r\n") + "\n" + fence
}
