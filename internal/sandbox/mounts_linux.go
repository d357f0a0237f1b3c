package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

var harmlessDevices = []string{"null", "zero", "full", "random", "urandom", "tty"}

// A mounter builds a view's file system over the host's, in place.
type mounter struct {
	plan *mountPlan
	// store is the one size-limited tmpfs that takes all of the view's writes.
	store       string
	stored      int
	mountPoints []string
	// pins maps a host path to a name that reaches it even once it is covered.
	pins map[string]string
	fds  []int
}

func buildFileSystem(plan *mountPlan) error {
	m := &mounter{plan: plan, pins: map[string]string{}}
	defer func() {
		for _, fd := range m.fds {
			unix.Close(fd)
		}
	}()
	for _, step := range []func() error{m.freezeHost, m.makeStore, m.makeDevices, m.makeRun, m.coverFolders} {
		if err := step(); err != nil {
			return err
		}
	}
	return mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")
}

func (m *mounter) freezeHost() (err error) {
	if err := mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	if m.mountPoints, err = mountPoints(); err != nil {
		return err
	}
	for _, path := range append([]string{"/dev", "/run", m.plan.Root, m.plan.Cache}, m.plan.Throwaway...) {
		if path == "" {
			continue
		}
		if m.pins[path], err = m.pin(path); err != nil {
			return err
		}
	}
	return setAttributes("/", unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOSUID})
}

// pin also spares overlay options the commas and colons of real paths.
func (m *mounter) pin(path string) (string, error) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", &fs.PathError{Op: "open", Path: path, Err: err}
	}
	m.fds = append(m.fds, fd)
	return "/proc/self/fd/" + strconv.Itoa(fd), nil
}

// makeStore mounts the store on /dev, where the view's own /dev will cover it.
func (m *mounter) makeStore() (err error) {
	options := fmt.Sprintf("size=%d,nr_inodes=%d,mode=755", m.plan.DiskLimit, maxFiles)
	if err := mount("tmpfs", "/dev", "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, options); err != nil {
		return err
	}
	m.store, err = m.pin("/dev")
	return err
}

// newName returns an unused path in the store.
func (m *mounter) newName() string {
	m.stored++
	return m.store + "/" + strconv.Itoa(m.stored)
}

// coverWithEmpty puts an empty, writable folder over target.
func (m *mounter) coverWithEmpty(target string, mode fs.FileMode) error {
	folder := m.newName()
	if err := makeFolder(folder, mode); err != nil {
		return err
	}
	return bind(folder, target)
}

func (m *mounter) makeDevices() error {
	if err := m.coverWithEmpty("/dev", 0o755); err != nil {
		return err
	}
	var errs []error
	for _, name := range harmlessDevices {
		if device := m.pins["/dev"] + "/" + name; exists(device) {
			errs = append(errs, bindFile(device, "/dev/"+name))
		}
	}
	for name, target := range map[string]string{
		"fd": "/proc/self/fd", "stdin": "/proc/self/fd/0", "stdout": "/proc/self/fd/1", "stderr": "/proc/self/fd/2", "ptmx": "pts/ptmx",
	} {
		errs = append(errs, os.Symlink(target, "/dev/"+name))
	}
	return errors.Join(append(errs,
		makeFolder("/dev/shm", 0o777|fs.ModeSticky),
		makeFolder("/dev/pts", 0o755),
		mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=0620"),
	)...)
}

// makeRun replaces /run, and the host's sockets with it. It keeps the links that
// lead NixOS to its programs, and the resolver's settings.
func (m *mounter) makeRun() error {
	resolver, _ := filepath.EvalSymlinks("/etc/resolv.conf")
	resolverSettings, _ := os.ReadFile(resolver)
	if err := m.coverWithEmpty("/run", 0o755); err != nil {
		return err
	}
	errs := []error{os.MkdirAll(scratchPath, 0o755), os.MkdirAll(cachePath, 0o755)}
	entries, _ := os.ReadDir(m.pins["/run"])
	for _, entry := range entries {
		if target, err := os.Readlink(m.pins["/run"] + "/" + entry.Name()); err == nil {
			_ = os.Symlink(target, "/run/"+entry.Name())
		}
	}
	if m.plan.Network && contains("/run", resolver) {
		errs = append(errs, os.MkdirAll(filepath.Dir(resolver), 0o755), os.WriteFile(resolver, resolverSettings, 0o644))
	}
	if m.plan.Cache != "" {
		errs = append(errs, bind(m.pins[m.plan.Cache], cachePath))
		if setAttributes(cachePath, unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY}) != nil {
			// The host's own mount is read-only, so the cache lasts only as long as the view.
			errs = append(errs, m.coverWithEmpty(cachePath, 0o755))
		}
	}
	return errors.Join(errs...)
}

// coverFolders works from the outside in, so that a project can lie in a hidden
// folder as well as hold one.
func (m *mounter) coverFolders() error {
	steps := map[string]func(string) error{}
	for _, folder := range m.plan.Throwaway {
		if !contains(m.plan.Root, folder) {
			steps[folder] = m.layerThrowaway
		}
	}
	for _, path := range m.plan.Hidden {
		steps[path] = m.hide
	}
	steps[m.plan.Root] = m.layerProject
	for _, path := range slices.Sorted(maps.Keys(steps)) {
		if err := steps[path](path); err != nil {
			return fmt.Errorf("covering %s: %w", path, err)
		}
	}
	if !exists(m.plan.State) && os.MkdirAll(m.plan.State, 0o700) == nil {
		return m.hide(m.plan.State)
	}
	return nil
}

func (m *mounter) hide(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil // It is out of reach already.
	case info.IsDir():
		return m.coverWithEmpty(path, 0o755)
	}
	empty := m.newName()
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		return err
	}
	return bind(empty, path)
}

// protectKernelSettings covers what user 0 may write to even without capabilities.
func protectKernelSettings() error {
	for _, name := range []string{"sys", "sysrq-trigger", "irq", "bus", "fs", "acpi", "scsi"} {
		if path := "/proc/" + name; exists(path) {
			if err := errors.Join(bind(path, path), setAttributes(path, unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})); err != nil {
				return err
			}
		}
	}
	return nil
}

func mount(source, target, kind string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		return &fs.PathError{Op: "mount", Path: target, Err: err}
	}
	return nil
}

func bind(source, target string) error {
	return mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
}

func bindFile(source, target string) error {
	if err := os.WriteFile(target, nil, 0o600); err != nil {
		return err
	}
	return bind(source, target)
}

func setAttributes(path string, attributes unix.MountAttr) error {
	return os.NewSyscallError("mount_setattr", unix.MountSetattr(unix.AT_FDCWD, path, unix.AT_RECURSIVE, &attributes))
}

// makeFolder gives the folder exactly mode, whatever the umask.
func makeFolder(path string, mode fs.FileMode) error {
	if err := os.Mkdir(path, 0o700); err != nil {
		return err
	}
	return os.Chmod(path, mode)
}
