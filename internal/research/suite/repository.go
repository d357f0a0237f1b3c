package suite

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/project/git"
)

// Clone returns the folder of the repository, bare or not, at path or at
// path.git. It returns "" if there is none.
func Clone(path string) string {
	for _, folder := range []string{path, path + ".git"} {
		if Exists(folder, ".git") || Exists(folder, "HEAD") && Exists(folder, "objects") {
			return folder
		}
	}
	return ""
}

// History returns the real folder of a clone's objects, which for a worktree or
// a submodule is outside it. It returns nothing if git cannot read the clone.
func History(clone string) []string {
	out, err := git.Output(context.Background(), clone, "rev-parse", "--git-common-dir")
	if err != nil {
		return nil
	}
	store := strings.TrimSuffix(out, "\n")
	if !filepath.IsAbs(store) {
		store = filepath.Join(clone, store)
	}
	if store, err = resolve(store); err != nil {
		return nil
	}
	return []string{store}
}

// Checkout reads a revision's files from a repository.
func Checkout(ctx context.Context, repository, revision string) (Files, error) {
	files, err := git.Tree(ctx, repository, revision)
	if err != nil {
		return nil, advice.Wrap(fmt.Errorf("cannot read revision %.12s of %s: %w", revision, repository, err),
			"The clone must hold its whole history; run git fetch --unshallow in a shallow one.")
	}
	return files, nil
}

// Regression returns the task of getting back to a project's fixed files, some
// of which are replaced by buggy ones.
func Regression(fixed, buggy Files) Task {
	return Task{Files: fixed}.Undoing(buggy, buggy.Paths())
}
