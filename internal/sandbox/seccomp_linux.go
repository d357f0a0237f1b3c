package sandbox

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A call is a system call that waits for its ruling: struct seccomp_notif.
type call struct {
	id     uint64
	thread uint32
	_      uint32
	number int32
	arch   uint32
	_      uint64
	args   [6]uint64
}

// A ruling answers a call: struct seccomp_notif_resp.
type ruling struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

var proceed = ruling{flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}

func fail(errno unix.Errno) ruling { return ruling{errno: -int32(errno)} }

// A trap stops one system call for judging.
type trap struct {
	judge func(*guard, *call) ruling
	// If bits is set, the call is stopped only when argument arg has one of them.
	arg  int
	bits uint64
}

// x32Calls marks the calls of another ABI, which shares x86-64's architecture.
const x32Calls = 0x40000000

// filter compiles the traps to classic BPF over struct seccomp_data.
func filter(traps map[int32]trap, absent []int32) []unix.SockFilter {
	const number, arch, args = 0, 4, 16
	load := func(offset int) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(offset)}
	}
	jump := func(test uint16, value uint32, ifTrue, ifFalse uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: ifTrue, Jf: ifFalse}
	}
	answer := func(action uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
	}
	ask, allow := answer(unix.SECCOMP_RET_USER_NOTIF), answer(unix.SECCOMP_RET_ALLOW)

	program := []unix.SockFilter{
		load(arch), jump(unix.BPF_JEQ, nativeArch, 1, 0), ask,
		load(number), jump(unix.BPF_JGE, x32Calls, 0, 1), ask,
	}
	for _, n := range slices.Sorted(maps.Keys(traps)) {
		body := []unix.SockFilter{ask}
		if t := traps[n]; t.bits != 0 {
			low := args + 8*t.arg // Both architectures are little-endian.
			body = []unix.SockFilter{
				load(low), jump(unix.BPF_JSET, uint32(t.bits), 2, 0),
				load(low + 4), jump(unix.BPF_JSET, uint32(t.bits>>32), 0, 1), ask, allow,
			}
		}
		program = append(append(program, jump(unix.BPF_JEQ, uint32(n), 0, uint8(len(body)))), body...)
	}
	for _, n := range absent {
		program = append(program, jump(unix.BPF_JEQ, uint32(n), 0, 1), answer(unix.SECCOMP_RET_ERRNO|uint32(unix.ENOSYS)))
	}
	return append(program, allow)
}

// A listener receives the calls that a filter stops.
type listener int

// listen puts the filter on this thread and its children.
func listen(program []unix.SockFilter) (listener, error) {
	if nativeArch == 0 {
		return 0, errors.New("darn has no seccomp filter for " + runtime.GOARCH)
	}
	whole := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	// Some kernels would slow every filtered program down, against attacks that are no concern here.
	const basic = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	var fd uintptr
	var errno unix.Errno
	// From Linux 5.19, a signal need not interrupt a call that is being judged.
	for _, flags := range []uintptr{basic | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, basic} {
		if fd, _, errno = unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&whole))); errno != unix.EINVAL {
			break
		}
	}
	if errno == unix.EBUSY {
		return 0, errors.New("seccomp: another sandbox already listens to this process")
	} else if errno != 0 {
		return 0, os.NewSyscallError("seccomp", errno)
	}
	// From Linux 6.6, caller and judge can hand one core back and forth.
	_ = unix.IoctlSetInt(int(fd), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	return listener(fd), nil
}

func (l listener) ioctl(request uintptr, argument unsafe.Pointer) (int, unix.Errno) {
	for {
		if result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l), request, uintptr(argument)); errno != unix.EINTR {
			return int(result), errno
		}
	}
}

// serve rules on calls for as long as any can come.
func (l listener) serve(judge func(*call) ruling) {
	defer unix.Close(int(l)) // Calls then fail, and do not hang.
	for {
		var c call
		switch _, errno := l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c)); {
		case errno == 0:
			r := judge(&c)
			r.id = c.id
			_, _ = l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)) // The caller may have been killed.
		case errno != unix.ENOENT || l.deserted():
			return
		}
	}
}

func (l listener) deserted() bool {
	state := []unix.PollFd{{Fd: int32(l)}}
	_, _ = unix.Poll(state, 0)
	return state[0].Revents&unix.POLLHUP != 0
}

// give makes a copy of the supervisor's descriptor the result of the call.
func (l listener) give(c *call, fd int, flags uint32) ruling {
	request := struct { // struct seccomp_notif_addfd
		id                           uint64
		_, source, _, flagsOfNewFile uint32
	}{id: c.id, source: uint32(fd), flagsOfNewFile: flags}
	given, errno := l.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&request))
	if errno != 0 {
		return fail(errno)
	}
	return ruling{value: int64(given)}
}

// proc returns a path in the caller's folder under /proc.
func (c *call) proc(name string) string { return "/proc/" + strconv.Itoa(int(c.thread)) + "/" + name }

// descriptor returns the link to the caller's descriptor in argument arg.
func (c *call) descriptor(arg int) string {
	fd := int32(c.args[arg])
	if fd == unix.AT_FDCWD {
		return c.proc("cwd")
	}
	return c.proc("fd/" + strconv.Itoa(int(fd)))
}

// read returns size bytes of the caller's memory.
func (c *call) read(address uint64, size int) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	data := make([]byte, size)
	local := unix.Iovec{Base: &data[0]}
	local.SetLen(size)
	n, err := unix.ProcessVMReadv(int(c.thread), []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: size}}, 0)
	if err == nil && n < size {
		err = unix.EFAULT
	}
	return data, err
}

// text returns the path at address.
func (c *call) text(address uint64) (string, error) {
	// A piece never crosses the end of a page, past which there may be no memory.
	const piece = 512
	var text []byte
	for len(text) < unix.PathMax {
		at := address + uint64(len(text))
		data, err := c.read(at, int(piece-at%piece))
		if err != nil {
			return "", err
		}
		last, _, ended := bytes.Cut(data, []byte{0})
		if text = append(text, last...); ended {
			return string(text), nil
		}
	}
	return "", unix.ENAMETOOLONG
}
