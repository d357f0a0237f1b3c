package sandbox

import (
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// keptCapabilities let root's tests use other users' files and low ports as they
// do outside. None of them can change a mount or reach past one.
var keptCapabilities = []uintptr{
	unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_FSETID,
	unix.CAP_SETUID, unix.CAP_SETGID, unix.CAP_NET_BIND_SERVICE,
}

// layers are the means by which a copy is confined. Seccomp lets the supervisor
// judge and record each call. Landlock has the kernel stop writes that get past
// that, as when a link changes between the judging and the call.
type layers struct {
	// Landlock is the version of its ABI to use, or 0.
	Landlock int
	Seccomp  bool
}

func (l layers) silent() bool { return l.landlockWrites() && !l.Seccomp }

// offeredLayers lists what to try, the best first.
func offeredLayers() []layers {
	return []layers{{Landlock: landlockVersion(), Seccomp: true}, {Landlock: landlockVersion()}, {}}
}

// confine prepares the calling thread to spawn commands.
func (g *guard) confine(plan setup) error {
	// If the machine does run out of memory, the kernel should choose a test.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	if plan.Mounts != nil {
		if err := furnishNamespaces(plan.Mounts); err != nil {
			return err
		}
		if plan.Policy != nil {
			_ = g.watch(plan.Policy) // Without it, only the record is lost.
		}
		return os.NewSyscallError("dropping capabilities", dropCapabilities())
	}
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	_ = dropCapabilities() // Only root has any to drop, or the right to.
	if plan.Policy == nil {
		return nil
	}
	if err := applyLandlock(plan.Policy); err != nil || !plan.Policy.Layers.Seccomp {
		return err
	}
	return g.watch(plan.Policy)
}

// command returns how to start a program. It inherits its confinement from the thread.
func (*guard) command(program string, argv, _ []string) (string, []string) { return program, argv }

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
