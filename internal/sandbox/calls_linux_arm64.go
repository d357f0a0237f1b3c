package sandbox

import "golang.org/x/sys/unix"

const nativeArch = unix.AUDIT_ARCH_AARCH64

// addOlderTraps adds the calls that newer architectures have dropped.
func addOlderTraps(traps map[int32]trap, _ bool) {
	traps[unix.SYS_RENAMEAT] = changing(named(replaces, 2, 3), named(removes, 0, 1))
}
