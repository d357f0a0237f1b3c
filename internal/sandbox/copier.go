package sandbox

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A copier copies a tree with its modes, times and links. It leaves out sockets,
// devices and what the user cannot read.
type copier struct {
	// Links into the folder from are made to point into the folder to.
	from, to string
	skip     []string
	// shallow leaves out all but small regular files.
	shallow bool
	// share, if set, returns a folder to link to in place of a dependency folder.
	share func(ctx context.Context, folder string) (string, error)
}

func (c *copier) tree(ctx context.Context, from, to string) error {
	return eachEntry(from, to, func(entry fs.DirEntry, from, to string) error { return c.entry(ctx, entry, from, to) })
}

// eachEntry makes the folder to, and visits the entries of the folder from.
func eachEntry(from, to string, visit func(entry fs.DirEntry, from, to string) error) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if err := os.Mkdir(to, info.Mode().Perm()|0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := visit(entry, filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); !passable(err) {
			return err
		}
	}
	return nil
}

// passable reports whether a copy can go on, at most without a file that is unreadable or has gone.
func passable(err error) bool {
	return err == nil || errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist)
}

func (c *copier) skips(path string) bool {
	return slices.Contains(c.skip, path) || strings.HasPrefix(filepath.Base(path), temporaryPrefix)
}

func (c *copier) entry(ctx context.Context, entry fs.DirEntry, from, to string) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case c.skips(from):
		return nil
	case c.shallow && !isSmallFile(entry):
		return nil
	case entry.IsDir() && c.shareable(from):
		shared, err := c.share(ctx, from)
		if err != nil {
			return err
		}
		return c.mirror(ctx, from, shared, to)
	case entry.IsDir():
		return c.tree(ctx, from, to)
	case entry.Type() == fs.ModeSymlink:
		return c.link(from, to)
	case entry.Type().IsRegular():
		return copyFile(from, to)
	}
	return nil
}

func isSmallFile(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && info.Mode().IsRegular() && info.Size() <= 4<<20
}

// shareable recognises the large folders that tests read but patches never touch.
func (c *copier) shareable(folder string) bool {
	if c.share == nil || slices.ContainsFunc(c.skip, func(path string) bool { return contains(folder, path) }) {
		return false
	}
	return filepath.Base(folder) == "node_modules" || strings.HasSuffix(folder, "/.git/objects") ||
		exists(filepath.Join(folder, "pyvenv.cfg")) || exists(filepath.Join(folder, "conda-meta"))
}

// mirror makes a folder of links to the subfolders of shared. Its top is real,
// so that tools can keep caches there, and a workspace's links lead into the copy.
func (c *copier) mirror(ctx context.Context, original, shared, to string) error {
	return eachEntry(original, to, func(entry fs.DirEntry, from, to string) error {
		name := entry.Name()
		switch {
		case !entry.IsDir():
			return c.entry(ctx, entry, from, to)
		case name == ".cache" || name == ".tmp" || strings.HasPrefix(name, ".vite"):
			return nil
		case name == ".bin" || strings.HasPrefix(name, "@"):
			return c.mirror(ctx, from, filepath.Join(shared, name), to)
		}
		return os.Symlink(filepath.Join(shared, name), to)
	})
}

// link keeps a link's meaning: into the copy if it led into the tree, else to where it led.
func (c *copier) link(from, to string) error {
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	if c.from != "" {
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(from), target)
		}
		if contains(c.from, target) {
			if target, err = filepath.Rel(filepath.Dir(to), relocate(target, c.from, c.to)); err != nil {
				return err
			}
		}
	}
	return os.Symlink(target, to)
}

func copyFile(from, to string) error {
	if cloneFile(from, to) {
		return nil
	}
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	info, err := original.Stat()
	if err != nil {
		return err
	}
	duplicate, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(duplicate, original)
	return errors.Join(err, duplicate.Chmod(info.Mode().Perm()), duplicate.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
