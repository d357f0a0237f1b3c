package sandbox

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// keptCapabilities let root's tests use other users' files and low ports as they
// do outside. None of them can change a mount or reach past one.
var keptCapabilities = []uintptr{
	unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_FSETID,
	unix.CAP_SETUID, unix.CAP_SETGID, unix.CAP_NET_BIND_SERVICE,
}

// confine prepares the calling thread to spawn commands.
func confine(plan setup) error {
	// If the machine does run out of memory, the kernel should choose a test.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	if plan.Mounts != nil {
		if err := furnishNamespaces(plan.Mounts); err != nil {
			return err
		}
		return os.NewSyscallError("dropping capabilities", dropCapabilities())
	}
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	_ = dropCapabilities() // Only root has any to drop, or the right to.
	if plan.Writable == nil {
		return nil
	}
	return restrictWrites(plan.Writable)
}

// dropCapabilities limits what the programs that this thread starts can hold.
// The thread keeps its own, which is what stops them from tracing it.
func dropCapabilities() error {
	for capability := uintptr(0); ; capability++ {
		if slices.Contains(keptCapabilities, capability) {
			continue
		}
		err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0)
		if errors.Is(err, unix.EINVAL) {
			break // past the last one that this kernel knows
		}
		if err != nil {
			return err
		}
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	// This empties the ambient set too.
	sets[0].Inheritable, sets[1].Inheritable = 0, 0
	return unix.Capset(&header, &sets[0])
}

// canRestrictWrites asks for the first Landlock that stops truncation (Linux 6.2).
func canRestrictWrites() bool { return landlockVersion() >= 3 }

// canRestrictSignals asks for the first Landlock that still lets the threads of
// one process signal each other, as Go's do (Linux 6.15).
func canRestrictSignals() bool { return landlockVersion() >= 7 }

// landlockVersion is a variable so that tests can stand for an older kernel.
var landlockVersion = sync.OnceValue(func() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
})

const landlockWrites = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE |
	unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_REFER |
	unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
	unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO |
	unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK

// restrictWrites lets this thread and its children write only to the given
// folders and to harmless devices, and if possible signal only each other.
func restrictWrites(folders []string) error {
	attributes := unix.LandlockRulesetAttr{Handled_access_fs: landlockWrites}
	if canRestrictSignals() {
		attributes.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attributes)), unsafe.Sizeof(attributes), 0)
	if errno != 0 {
		return os.NewSyscallError("landlock_create_ruleset", errno)
	}
	defer unix.Close(int(ruleset))
	for _, folder := range folders {
		if err := allowAccess(ruleset, folder, landlockWrites); err != nil {
			return fmt.Errorf("allowing writes to %s: %w", folder, err)
		}
	}
	for _, device := range append([]string{"ptmx", "pts"}, harmlessDevices...) {
		_ = allowAccess(ruleset, "/dev/"+device, unix.LANDLOCK_ACCESS_FS_WRITE_FILE) // It may be missing.
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return os.NewSyscallError("landlock_restrict_self", errno)
	}
	return nil
}

func allowAccess(ruleset uintptr, path string, access uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
