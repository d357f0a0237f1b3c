package project

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/project/git"
	"github.com/darn/darn/internal/source"
)

const (
	// MaxFiles bounds a project, not counting what is ignored or vendored.
	MaxFiles = 200_000
	// MaxFileSize bounds a file that darn reads as code, in bytes.
	MaxFileSize = 2 << 20
)

// What the languages' conventions say holds for a whole project, which may mix them.
var (
	vendoredFolders = gather(func(c lang.Conventions) []string { return c.Vendored }, ".git", ".hg", ".svn", "third_party")
	vendorMarkers   = gather(func(c lang.Conventions) []string { return strings.Fields(c.VendorMarker) })
	outputFolders   = gather(func(c lang.Conventions) []string { return c.Output })
)

func gather(list func(lang.Conventions) []string, names ...string) []string {
	for _, language := range all.Languages {
		names = append(names, list(language.Conventions)...)
	}
	return names
}

// List returns the files of the project in a folder.
func List(ctx context.Context, folder string) (lang.Project, error) {
	root, _, err := resolve(folder)
	if err != nil {
		return lang.Project{}, err
	}
	var files []string
	if git.Root(root) != "" {
		// A failure, like a folder that its repository ignores, leaves it to the walk.
		listed, _ := git.Files(ctx, root)
		files = keepOwn(root, listed)
	}
	if len(files) == 0 {
		w := walker{root: root}
		if err := w.walk(ctx, nil, nil); err != nil {
			return lang.Project{}, err
		}
		files = w.files
	}
	if len(files) > MaxFiles {
		return lang.Project{}, advice.Wrap(fmt.Errorf("%s holds more than %d files", folder, MaxFiles),
			"Run darn in the folder of one project, or list the rest in .gitignore.")
	}
	slices.Sort(files)
	return lang.Project{Root: root, Files: slices.Compact(files)}, nil
}

// keepOwn drops what is vendored, deleted or not a regular file.
func keepOwn(root string, names []string) []string {
	var environments []string
	for _, name := range names {
		if slices.Contains(vendorMarkers, path.Base(name)) && path.Dir(name) != "." {
			environments = append(environments, path.Dir(name)+"/")
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		if vendored(name) || slices.ContainsFunc(environments, func(env string) bool { return strings.HasPrefix(name, env) }) {
			return true
		}
		info, err := os.Lstat(filepath.Join(root, name))
		return err != nil || !info.Mode().IsRegular()
	})
}

func vendored(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool { return slices.Contains(vendoredFolders, folder) })
}

type walker struct {
	root  string
	files []string
}

func (w *walker) walk(ctx context.Context, folder []string, ignored []gitignore.Pattern) error {
	dir := filepath.Join(w.root, filepath.Join(folder...))
	entries, err := os.ReadDir(dir)
	if err != nil && folder == nil {
		return unreadable(dir, err)
	}
	holds := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if folder != nil && slices.ContainsFunc(vendorMarkers, holds) {
		return nil
	}
	if holds(".gitignore") {
		text, _ := os.ReadFile(filepath.Join(dir, ".gitignore"))
		for line := range strings.Lines(source.Decode(text)) {
			if line = strings.TrimRight(line, "\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
				ignored = append(slices.Clip(ignored), gitignore.ParsePattern(line, folder))
			}
		}
	}
	matcher := gitignore.NewMatcher(ignored)
	for _, entry := range entries {
		name := append(slices.Clip(folder), entry.Name())
		switch {
		case len(w.files) > MaxFiles || ctx.Err() != nil:
			return ctx.Err()
		case matcher.Match(name, entry.IsDir()):
		case entry.Type().IsRegular():
			w.files = append(w.files, path.Join(name...))
		case entry.IsDir() && !slices.Contains(vendoredFolders, entry.Name()):
			if err := w.walk(ctx, name, ignored); err != nil {
				return err
			}
		}
	}
	return nil
}

func readLimited(path, shownAs string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, unreadable(shownAs, err)
	}
	if !info.Mode().IsRegular() {
		return nil, advice.Wrap(fmt.Errorf("%s is not a regular file", shownAs), "Save its content to a file first.")
	}
	if info.Size() > limit {
		return nil, advice.Wrap(fmt.Errorf("%s is larger than the limit of %d MiB", shownAs, limit>>20), "Split it, or leave it out.")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, unreadable(shownAs, err)
	}
	return data, nil
}

func readText(root, name string) (*source.File, error) {
	data, err := readLimited(filepath.Join(root, name), name, MaxFileSize)
	if err != nil {
		return nil, err
	}
	if slices.Contains(data, 0) {
		return nil, advice.Wrap(fmt.Errorf("%s is binary or UTF-16", name), "Save it as UTF-8.")
	}
	return source.NewFile(name, string(data)), nil
}
