package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/darn/darn/internal/base/userdir"
)

// Every view has the same paths, so build caches that hash them stay warm.
const (
	scratchPath = "/run/darn/scratch"
	cachePath   = "/run/darn/cache"
)

// toolFolderVariables name folders that toolchains write to, and that may be outside the home folder.
var toolFolderVariables = []string{
	"HOME", "TMPDIR", "XDG_CACHE_HOME", "GOCACHE", "GOPATH", "GOMODCACHE", "GRADLE_USER_HOME",
	"CARGO_HOME", "CCACHE_DIR", "UV_CACHE_DIR", "PYTHONPYCACHEPREFIX",
}

func (s *Sandbox) namespaceView(ctx context.Context, how scrutiny) (*View, error) {
	env := maps.Clone(s.inherited)
	env["TMPDIR"] = "/tmp"
	maps.Copy(env, s.granted)
	throwaway := []string{"/tmp", "/var/tmp"}
	for _, name := range toolFolderVariables {
		throwaway = append(throwaway, env[name])
	}
	for _, path := range s.config.Writable {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			path = filepath.Dir(path) // An overlay covers only a folder.
		}
		if path != "/" && !within("/dev", path) {
			throwaway = append(throwaway, path)
		}
	}
	throwaway = outermost(realPaths(throwaway))
	var rules *policy
	if how != plain {
		rules = &policy{
			Own: append([]string{s.config.Root, "/dev", "/run"}, throwaway...), Network: s.config.Network, Namespaced: true, Unconfined: true,
		}
	}
	state, _ := userdir.State()
	link, err := startSupervisor(ctx, namespaceAttributes(s.config.Network), setup{Policy: rules, Mounts: &mountPlan{
		Root: s.config.Root, Throwaway: throwaway, Hidden: hiddenPaths(s.config), Foreign: foreignEntries(s.config.Root),
		Shallow: s.config.Shallow, State: state, Cache: s.cache, DiskLimit: s.config.diskLimit, Network: s.config.Network,
	}})
	if err != nil {
		return nil, fmt.Errorf("namespaces are not available: %w", err)
	}
	prefix := fmt.Sprintf("/proc/%d/root", link.process.Process.Pid)
	return s.newView(link, prefix, layout{Root: s.config.Root, Scratch: scratchPath, Cache: cachePath}, env)
}

func outermost(folders []string) []string {
	return slices.DeleteFunc(slices.Clone(folders), func(folder string) bool {
		return slices.ContainsFunc(folders, func(other string) bool { return other != folder && contains(other, folder) })
	})
}

func namespaceAttributes(network bool) syscall.SysProcAttr {
	attributes := syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC}
	if !network {
		attributes.Cloneflags |= unix.CLONE_NEWNET
	}
	// Root does without a user namespace, in which other users' files could not be changed.
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		attributes.Cloneflags |= unix.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attributes.AmbientCaps = []uintptr{
			unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN,
		}
	}
	return attributes
}

func namespaceGaps() []string {
	if hasOwnPidMax() || hasOwnProcessCount() {
		return nil
	}
	return []string{processBurstGap}
}

// hasOwnPidMax reports whether pid_max belongs to a pid namespace. On older
// kernels, writing it would change the whole machine.
func hasOwnPidMax() bool { return kernelAtLeast(6, 14) }

// hasOwnProcessCount reports whether RLIMIT_NPROC counts only the view's processes.
func hasOwnProcessCount() bool { return os.Geteuid() != 0 && kernelAtLeast(5, 14) }

func kernelAtLeast(wantMajor, wantMinor int) bool {
	var name unix.Utsname
	var major, minor int
	if unix.Uname(&name) == nil {
		_, _ = fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &major, &minor)
	}
	return major > wantMajor || major == wantMajor && minor >= wantMinor
}

// furnishNamespaces runs in the supervisor, which is the first process of new namespaces.
func furnishNamespaces(plan *mountPlan) error {
	if os.Getpid() != 1 {
		return errors.New("the supervisor has no namespaces of its own")
	}
	if err := buildFileSystem(plan); err != nil {
		return err
	}
	reserveThreads()
	if hasOwnPidMax() {
		_ = os.WriteFile("/proc/sys/kernel/pid_max", []byte(strconv.Itoa(maxTasks)), 0)
	}
	if hasOwnProcessCount() {
		setLimit(unix.RLIMIT_NPROC, maxTasks)
	}
	if err := protectKernelSettings(); err != nil {
		return err
	}
	// A new, empty keyring replaces the user's.
	_, _ = unix.KeyctlInt(unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0, 0, 0)
	if plan.Network {
		return nil
	}
	return raiseLoopback()
}

// reserveThreads leaves the Go runtime idle threads. It would crash if it
// needed a new one while a command holds every process id.
func reserveThreads() {
	const threads = 8
	var locked, done sync.WaitGroup
	locked.Add(threads)
	for range threads {
		done.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			locked.Done()
			locked.Wait()
		})
	}
	done.Wait()
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socket", err)
	}
	defer unix.Close(socket)
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return os.NewSyscallError("raising the loopback", unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback))
}
