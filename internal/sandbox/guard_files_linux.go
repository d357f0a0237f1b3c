package sandbox

import (
	"encoding/binary"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// sharedMemory is where the C library keeps semaphores, whatever TMPDIR says.
// Commands may make entries there, and change only those.
const sharedMemory = "/dev/shm"

// An effect is what a call does to a path.
type effect int

const (
	writes   effect = iota // the file's content
	alters                 // its mode, owner, times or attributes
	creates                // it must not exist
	removes                // it must exist
	replaces               // it may exist
	aliases                // it gets a second name, by which it could be written
)

// none stands for an argument that a call does not have.
const none = -1

// An operand says which arguments of a call name a file.
type operand struct {
	effect effect
	// folder is the descriptor where a relative path starts. Without a path, it is the file.
	folder, path int
	// follow says whether a final link is followed, unless the argument flags says otherwise.
	follow bool
	flags  int
}

// named is the entry of a folder itself, even if it is a link.
func named(e effect, folder, path int) operand { return operand{e, folder, path, false, none} }

// reached is the file that a path leads to.
func reached(e effect, folder, path, flags int) operand { return operand{e, folder, path, true, flags} }

const writingFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// fileTraps covers every call that changes a file which is not already open for writing.
func fileTraps(readsToo bool) map[int32]trap {
	traps := map[int32]trap{unix.SYS_OPENAT: opening(0, 1, 2, readsToo), unix.SYS_OPENAT2: {judge: judgeOpenat2}}
	addOlderTraps(traps, readsToo)
	for number, operands := range map[int32][]operand{
		unix.SYS_MKDIRAT:       {named(creates, 0, 1)},
		unix.SYS_MKNODAT:       {named(creates, 0, 1)},
		unix.SYS_SYMLINKAT:     {named(creates, 1, 2)},
		unix.SYS_LINKAT:        {named(creates, 2, 3), {aliases, 0, 1, false, 4}},
		unix.SYS_UNLINKAT:      {named(removes, 0, 1)},
		unix.SYS_RENAMEAT2:     {named(replaces, 2, 3), named(removes, 0, 1)},
		unix.SYS_TRUNCATE:      {reached(writes, none, 0, none)},
		unix.SYS_FCHMOD:        {reached(alters, 0, none, none)},
		unix.SYS_FCHMODAT:      {reached(alters, 0, 1, none)},
		unix.SYS_FCHMODAT2:     {reached(alters, 0, 1, 3)},
		unix.SYS_FCHOWN:        {reached(alters, 0, none, none)},
		unix.SYS_FCHOWNAT:      {reached(alters, 0, 1, 4)},
		unix.SYS_UTIMENSAT:     {reached(alters, 0, 1, 3)},
		unix.SYS_SETXATTR:      {reached(alters, none, 0, none)},
		unix.SYS_LSETXATTR:     {named(alters, none, 0)},
		unix.SYS_FSETXATTR:     {reached(alters, 0, none, none)},
		unix.SYS_SETXATTRAT:    {reached(alters, 0, 1, 2)},
		unix.SYS_REMOVEXATTR:   {reached(alters, none, 0, none)},
		unix.SYS_LREMOVEXATTR:  {named(alters, none, 0)},
		unix.SYS_FREMOVEXATTR:  {reached(alters, 0, none, none)},
		unix.SYS_REMOVEXATTRAT: {reached(alters, 0, 1, 2)},
		unix.SYS_FILE_SETATTR:  {reached(alters, 0, 1, 4)},
	} {
		traps[number] = changing(operands...)
	}
	return traps
}

func changing(operands ...operand) trap {
	return trap{judge: func(g *guard, c *call) ruling {
		for _, o := range operands {
			file, err := c.locate(o)
			if err != nil {
				return g.unlocated(c, o.effect, err)
			}
			if r := g.judgeChange(o.effect, file); r != proceed {
				return r
			}
		}
		return proceed
	}}
}

func opening(folder, path, flags int, readsToo bool) trap {
	t := trap{judge: func(g *guard, c *call) ruling { return g.judgeOpen(c, folder, path, c.args[flags]) }}
	if !readsToo {
		t.arg, t.bits = flags, writingFlags
	}
	return t
}

func judgeOpenat2(g *guard, c *call) ruling {
	flags, err := c.read(c.args[2], 8) // the first field of struct open_how
	if err != nil {
		return g.unlocated(c, writes, err)
	}
	return g.judgeOpen(c, 0, 1, binary.NativeEndian.Uint64(flags))
}

func (g *guard) judgeOpen(c *call, folder, path int, flags uint64) ruling {
	has := func(bits uint64) bool { return flags&bits == bits }
	reads := flags&writingFlags == 0 || has(unix.O_PATH)
	if reads && !g.Trace {
		return proceed
	}
	exclusive := has(unix.O_CREAT | unix.O_EXCL)
	file, err := c.locate(operand{writes, folder, path, !exclusive && !has(unix.O_NOFOLLOW), none})
	switch {
	case reads:
		if name, inside := relativeTo(g.Original, file.path); inside && file.exists && !g.owns(file.path) {
			g.seen.add(record{Originals: []string{name}})
		}
		return proceed
	case err != nil:
		return g.unlocated(c, writes, err)
	case has(unix.O_TMPFILE) && !g.Namespaced && (file.path == "/tmp" || file.path == "/var/tmp"):
		return g.giveTemporaryFile(c, flags)
	case exclusive || has(unix.O_CREAT) && !file.exists:
		return g.judgeChange(creates, file)
	case flags&writingFlags == unix.O_CREAT:
		return proceed // It exists, and is only read.
	}
	return g.judgeChange(writes, file)
}

// giveTemporaryFile serves C's tmpfile, which ignores TMPDIR.
func (g *guard) giveTemporaryFile(c *call, flags uint64) ruling {
	fd, err := unix.Open(g.Temporary, int(flags)|unix.O_CLOEXEC, 0o600)
	if errno, failed := errors.AsType[unix.Errno](err); failed {
		return fail(errno)
	}
	defer unix.Close(fd)
	return g.listener.give(c, fd, uint32(flags&unix.O_CLOEXEC))
}

// unlocated leaves to Landlock what that can judge without the path.
func (g *guard) unlocated(c *call, e effect, err error) ruling {
	if e != alters && g.Layers.Landlock >= 3 {
		return proceed
	}
	return g.unreadable(c, err)
}

// judgeChange gives the kernel's own error where the call would fail anyway:
// programs make a folder that exists, and remove a file that does not.
func (g *guard) judgeChange(e effect, file place) ruling {
	switch {
	case file.nameless || g.owns(file.path) || g.grants(file.path) || harmless(e, file.path) || g.ownsShared(e, file):
		return proceed
	case e == creates && file.exists:
		return fail(unix.EEXIST)
	case !file.exists && (e != creates && e != replaces || !exists(filepath.Dir(file.path))):
		return fail(unix.ENOENT)
	case e == aliases:
		return fail(unix.EXDEV) // Tools then copy the file.
	}
	return g.deny(Denial{DeniedWrite, file.path}, unix.EACCES)
}

func harmless(e effect, path string) bool {
	name, device := strings.CutPrefix(path, "/dev/")
	return device && (e == writes && (name == "ptmx" || slices.Contains(harmlessDevices, name)) || e <= alters && strings.HasPrefix(name, "pts/"))
}

func (g *guard) ownsShared(e effect, file place) bool {
	rest, inside := strings.CutPrefix(file.path, sharedMemory+"/")
	if !inside {
		return false
	}
	name, _, nested := strings.Cut(rest, "/")
	top := sharedMemory + "/" + name
	if !nested && !file.exists && (e == creates || e == replaces) {
		g.shared[top] = true
	}
	own := g.shared[top]
	// The name is then free for another program to take. Removing a folder may fail.
	if own && !nested && e == removes && !exists(top+"/.") {
		delete(g.shared, top)
	}
	return own
}

// A place is where a path leads.
type place struct {
	path   string
	exists bool
	// nameless is set for a pipe, a socket or a deleted file, reached by its descriptor.
	nameless bool
}

// locate finds the file that an operand names.
func (c *call) locate(o operand) (_ place, err error) {
	var path string
	if o.path != none && c.args[o.path] != 0 {
		if path, err = c.text(c.args[o.path]); err != nil {
			return place{}, err
		}
	}
	if o.flags != none {
		o.follow = c.args[o.flags]&unix.AT_SYMLINK_FOLLOW != 0 || o.follow && c.args[o.flags]&unix.AT_SYMLINK_NOFOLLOW == 0
	}
	start := c.proc("cwd")
	if o.folder != none {
		start = c.descriptor(o.folder)
	}
	if path == "" && (o.effect == alters || o.effect == aliases) {
		return c.resolve(start, true)
	} else if path == "" {
		return place{nameless: true}, nil // The kernel refuses it.
	}
	if path[0] != '/' {
		path = start + "/" + path
	}
	return c.resolve(path, o.follow)
}

// resolve follows the links of an absolute path as the caller would. Unlike
// filepath.EvalSymlinks, it takes the caller for /proc/self, and the end of the path may be missing.
func (c *call) resolve(path string, followLast bool) (place, error) {
	const maxLinks = 40
	var buffer [unix.PathMax]byte
	at := place{path: "/", exists: true}
	for links, more := 0, true; more; {
		var name string
		name, path, more = strings.Cut(path, "/")
		if name == "" || name == "." {
			continue
		}
		next := filepath.Join(at.path, name)
		if next == "/proc/self" || next == "/proc/thread-self" {
			next = filepath.Clean(c.proc(""))
		}
		n, err := unix.Readlink(next, buffer[:])
		switch {
		case errors.Is(err, unix.ENOENT) && !within("/proc", next):
			return place{path: filepath.Join(next, path)}, nil
		case errors.Is(err, unix.EINVAL) || err == nil && !more && !followLast:
			at.path = next
			continue
		case errors.Is(err, unix.EACCES) && !within("/proc", next):
			return place{path: filepath.Join(next, path), exists: true}, nil
		case err != nil:
			return place{}, err
		}
		if links++; links > maxLinks {
			return place{}, unix.ELOOP
		}
		link := string(buffer[:n])
		if within("/proc", next) && (strings.HasSuffix(link, " (deleted)") && !more || link[0] != '/' && strings.Contains(link, ":")) {
			return place{exists: true, nameless: true}, nil
		}
		if link[0] == '/' {
			at.path = "/"
		}
		if more {
			link += "/" + path
		}
		path, more = link, true
	}
	return at, nil
}
