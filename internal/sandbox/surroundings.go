package sandbox

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// workspaceMarks are found at the top of a repository or of a workspace of packages.
var workspaceMarks = strings.Fields(`.git .hg go.work node_modules package.json pom.xml settings.gradle settings.gradle.kts pyproject.toml Gemfile composer.json`)

// surroundingFolder returns the folder that holds all that a project may reach
// by a relative path: its workspace, and the checkouts beside that.
func surroundingFolder(root string) string {
	top := root
	for folder := root; folder != "/"; {
		folder = filepath.Dir(folder)
		if slices.ContainsFunc(workspaceMarks, func(name string) bool { return exists(filepath.Join(folder, name)) }) {
			top = folder
		}
	}
	return filepath.Dir(top)
}

// surroundings fills the folders above the copy of root with links to what lies
// beside the original, so that ../sibling and a search upwards find what they do there.
func (c *copier) surroundings(ctx context.Context, root string) error {
	for inner := root; inner != c.from; inner = filepath.Dir(inner) {
		folder := filepath.Dir(inner)
		entries, _ := os.ReadDir(folder) // What the user cannot list, a test cannot either.
		for _, entry := range entries {
			if from := filepath.Join(folder, entry.Name()); from != inner {
				if err := c.neighbour(ctx, entry, from, relocate(from, c.from, c.to)); !passable(err) {
					return err
				}
			}
		}
	}
	return nil
}

func (c *copier) neighbour(ctx context.Context, entry fs.DirEntry, from, to string) error {
	name := entry.Name()
	// Node follows a link to its target, and would go on from there to the original project.
	script := slices.Contains([]string{".js", ".cjs", ".mjs", ".ts", ".mts"}, filepath.Ext(name)) && isSmallFile(entry)
	if script || name == "node_modules" || entry.Type() == fs.ModeSymlink || c.skips(from) {
		return c.entry(ctx, entry, from, to)
	}
	return os.Symlink(from, to)
}
