package sandbox

import (
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"syscall"
	"time"
)

// Darn sends a supervisor one setup and gets one reply. After that, each byte
// on the connection is echoed, and carries four descriptors: a connection for one
// command, and the command's streams. There darn sends a request and gets two
// replies, when the command starts and when it has ended. Closing a connection
// kills what it stands for. Both ends are one binary, so there is no version.
const filesPerCommand = 4

type setup struct {
	// Mounts is nil in copy mode.
	Mounts *mountPlan
	// Temporary is a folder to remove at the end.
	Temporary string
	// Policy is nil where no command is to be judged.
	Policy *policy
}

// A mountPlan describes a view's file system. All paths are real and sorted.
type mountPlan struct {
	Root    string
	Shallow bool
	// Foreign names the entries of Root that belong to another user or group.
	Foreign []string
	// Throwaway folders can be written to, but only for the view's lifetime.
	Throwaway []string
	Hidden    []string
	// State is darn's state folder, which may not exist until later in the run.
	State     string
	Cache     string
	DiskLimit int64
	Network   bool
}

type request struct {
	Argv, Env        []string
	Dir, SearchPath  string
	Timeout, CPUTime time.Duration
	Memory           int64
	LongLived        bool
}

type reply struct {
	Failure  string
	Errno    syscall.Errno
	NotFound bool
	Exit     Exit
	Record   record
}

// connectedPair returns a connection, and its other end for another process.
func connectedPair() (*net.UnixConn, *os.File, error) {
	// macOS cannot make the pair close-on-exec in one step.
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	conn, err := adoptConn(fds[0])
	if err != nil {
		syscall.Close(fds[1])
		return nil, nil, err
	}
	return conn, os.NewFile(uintptr(fds[1]), "socket"), nil
}

// adoptConn turns a descriptor into a connection, and closes the descriptor.
func adoptConn(fd int) (*net.UnixConn, error) {
	file := os.NewFile(uintptr(fd), "socket")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	unixConn, ok := conn.(*net.UnixConn)
	if !ok {
		conn.Close()
		return nil, syscall.EAFNOSUPPORT
	}
	return unixConn, nil
}

func sendFiles(conn *net.UnixConn, files ...*os.File) error {
	fds := make([]int, len(files))
	for i, file := range files {
		fds[i] = int(file.Fd()) // Fd also makes the file blocking, as commands expect.
	}
	_, _, err := conn.WriteMsgUnix([]byte{0}, syscall.UnixRights(fds...), nil)
	runtime.KeepAlive(files)
	return err
}

func receiveFiles(conn *net.UnixConn) ([]int, error) {
	rights := make([]byte, syscall.CmsgSpace(4*filesPerCommand))
	_, size, _, _, err := conn.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(rights[:size])
	if err != nil || len(messages) == 0 {
		return nil, io.EOF
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	if err == nil && len(fds) != filesPerCommand {
		err = errors.New("too many open files")
	}
	return fds, err
}

// closeFiles accepts nil files.
func closeFiles(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}
