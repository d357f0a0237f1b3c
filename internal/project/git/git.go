// Package git reads a project's repository through the git command. It never
// writes to it.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Output runs git in dir and returns what it printed.
func Output(ctx context.Context, dir string, args ...string) (string, error) {
	return output(ctx, dir, "", args...)
}

func output(ctx context.Context, dir, input string, args ...string) (string, error) {
	// A repository's configuration must not get to run a program outside the sandbox.
	settings := []string{"-c", "core.fsmonitor=false", "-c", "core.quotePath=false"}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
	// Without this, git refreshes the index as a side effect of reading.
	cmd.Env = append(os.Environ(), "GIT_OPTIONAL_LOCKS=0")
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		message, _, _ := strings.Cut(strings.TrimSpace(string(exit.Stderr)), "\n")
		err = fmt.Errorf("git: %s (%w)", strings.TrimPrefix(message, "fatal: "), err)
	}
	return string(out), err
}

// Root returns the top of the work tree that holds dir, or "".
func Root(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// Files lists the files under dir that are tracked, or untracked and not ignored.
func Files(ctx context.Context, dir string) ([]string, error) {
	out, err := Output(ctx, dir, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	return splitNames(out), err
}

// Blobs maps each file under dir at a revision to the id of its content.
func Blobs(ctx context.Context, dir, revision string) (map[string]string, error) {
	out, err := Output(ctx, dir, "ls-tree", "-r", "-z", revision)
	blobs := map[string]string{}
	for _, entry := range splitNames(out) {
		meta, name, _ := strings.Cut(entry, "\t")
		blobs[name] = meta[strings.LastIndexByte(meta, ' ')+1:]
	}
	return blobs, err
}

func splitNames(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
