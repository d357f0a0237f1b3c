package python

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
)

// bulky is how many entries make a folder worth keeping pytest out of.
const bulky = 1000

// skippedByPytest is pytest's default for norecursedirs, besides hidden folders.
var skippedByPytest = []string{"build", "dist", "node_modules", "venv", "__pycache__"}

// ignoreForeign returns the arguments that keep pytest out of large ignored or
// vendored folders. It would look at each of their files, on every run.
func ignoreForeign(project lang.Project) []string {
	own := map[string]bool{".": true}
	for _, file := range project.Files {
		for dir := path.Dir(file); !own[dir]; dir = path.Dir(dir) {
			own[dir] = true
		}
	}
	var args []string
	for _, dir := range slices.Sorted(maps.Keys(own)) {
		entries, _ := os.ReadDir(filepath.Join(project.Root, dir))
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			skipped := strings.HasPrefix(entry.Name(), ".") || slices.Contains(skippedByPytest, entry.Name())
			if entry.IsDir() && !own[name] && !skipped && isBulky(filepath.Join(project.Root, name)) {
				args = append(args, "--ignore="+name)
			}
		}
	}
	return args
}

func isBulky(dir string) bool {
	entries := 0
	_ = filepath.WalkDir(dir, func(string, fs.DirEntry, error) error {
		if entries++; entries > bulky {
			return fs.SkipAll
		}
		return nil
	})
	return entries > bulky
}
