package sandbox

import "golang.org/x/sys/unix"

const nativeArch = unix.AUDIT_ARCH_X86_64

// addOlderTraps adds the calls that newer architectures have dropped.
func addOlderTraps(traps map[int32]trap, readsToo bool) {
	traps[unix.SYS_OPEN] = opening(none, 0, 1, readsToo)
	traps[unix.SYS_CREAT] = trap{judge: func(g *guard, c *call) ruling { return g.judgeOpen(c, none, 0, unix.O_CREAT|unix.O_WRONLY) }}
	for number, operands := range map[int32][]operand{
		unix.SYS_MKDIR:     {named(creates, none, 0)},
		unix.SYS_MKNOD:     {named(creates, none, 0)},
		unix.SYS_SYMLINK:   {named(creates, none, 1)},
		unix.SYS_LINK:      {named(creates, none, 1), named(aliases, none, 0)},
		unix.SYS_UNLINK:    {named(removes, none, 0)},
		unix.SYS_RMDIR:     {named(removes, none, 0)},
		unix.SYS_RENAME:    {named(replaces, none, 1), named(removes, none, 0)},
		unix.SYS_RENAMEAT:  {named(replaces, 2, 3), named(removes, 0, 1)},
		unix.SYS_CHMOD:     {reached(alters, none, 0, none)},
		unix.SYS_CHOWN:     {reached(alters, none, 0, none)},
		unix.SYS_LCHOWN:    {named(alters, none, 0)},
		unix.SYS_UTIME:     {reached(alters, none, 0, none)},
		unix.SYS_UTIMES:    {reached(alters, none, 0, none)},
		unix.SYS_FUTIMESAT: {reached(alters, 0, 1, none)},
	} {
		traps[number] = changing(operands...)
	}
}
