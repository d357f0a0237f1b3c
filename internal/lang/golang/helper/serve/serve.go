// Package serve is linked into the program under test. It runs that program
// again and again in one process, because Go cannot fork and starting a process
// costs more than a small test. The protocol is that of cases.Set.Remote.
//
// It is compiled by the user's toolchain, so it keeps to old language features.
package serve

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A Program is one version of the code under test.
type Program struct {
	// Reset zeroes its variables.
	Reset func()
	// Run initialises it, runs it and returns its exit status.
	Run func() int
	// Fresh asks for a new process after each run.
	Fresh bool
}

// Config is what Serve runs.
type Config struct {
	// A request's candidate is the index of a program, then the variant of it to run.
	Programs []Program
	Variant  *int
	Hits     []byte
}

// The fields of a request.
const (
	fieldCandidate = iota + 1
	fieldInput
	fieldExpected
	fieldBudget
	fieldMaxOutput
	fieldMode
)

// maxParked is how many goroutines that exited or panicked may hold on to their memory.
const maxParked = 64

var (
	requests *bufio.Reader
	replies  *os.File
	streams  = [...]*os.File{os.Stdin, os.Stdout, os.Stderr}
	ended    = make(chan int, 1)
	parked   int
)

// Zero zeroes the variables that pointers point to.
func Zero(pointers ...interface{}) {
	for _, p := range pointers {
		reflect.ValueOf(p).Elem().SetZero()
	}
}

// Exit stands in for the os.Exit that it is given, which keeps that import in use.
func Exit(func(int)) func(int) { return exit }

// exit never returns, and like os.Exit runs no deferred call.
func exit(status int) {
	parked++
	ended <- status
	select {}
}

// stdin spares a program that reads only through fmt a system call for each
// byte. Like a file it cannot unread, so fmt loses the same characters.
var (
	input strings.Reader
	stdin = struct{ io.Reader }{&input}
)

// Scan stands in for the fmt.Scan that it is given.
func Scan(interface{}) func(...interface{}) (int, error) {
	return func(into ...interface{}) (int, error) { return fmt.Fscan(stdin, into...) }
}

// Scanln stands in for the fmt.Scanln that it is given.
func Scanln(interface{}) func(...interface{}) (int, error) {
	return func(into ...interface{}) (int, error) { return fmt.Fscanln(stdin, into...) }
}

// Scanf stands in for the fmt.Scanf that it is given.
func Scanf(interface{}) func(string, ...interface{}) (int, error) {
	return func(format string, into ...interface{}) (int, error) { return fmt.Fscanf(stdin, format, into...) }
}

// Recover, when deferred, ends the run as a panic would end the process.
func Recover() {
	if value := recover(); value != nil {
		fmt.Fprintf(streams[2], "panic: %v\n\n%s", value, debug.Stack())
		exit(2)
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// init moves the pipes away and puts files in the place of the standard streams.
func init() {
	var in, out int
	if _, err := fmt.Sscan(os.Getenv("DARN_PIPES"), &in, &out); err != nil {
		in, _ = syscall.Dup(0)
		out, _ = syscall.Dup(1)
		check(os.Setenv("DARN_PIPES", fmt.Sprint(in, out)))
	}
	requests, replies = bufio.NewReader(os.NewFile(uintptr(in), "requests")), os.NewFile(uintptr(out), "replies")
	for fd, name := range []string{"stdin", "stdout", "stderr"} {
		_ = syscall.Close(fd)
		_, err := syscall.Open(filepath.Join(os.Getenv("DARN_FILES"), name), syscall.O_RDWR|syscall.O_CREAT|syscall.O_TRUNC, 0o600)
		check(err)
	}
}

// Serve answers requests until there are no more.
func Serve(config Config) {
	used := map[int]bool{}
	idle := runtime.NumGoroutine()
	for {
		request := receive()
		index, variant, _ := strings.Cut(request[fieldCandidate], " ")
		number, _ := strconv.Atoi(index)
		*config.Variant, _ = strconv.Atoi(variant)
		program := config.Programs[number]
		if used[number] {
			program.Reset()
		}
		used[number] = true
		for i := range config.Hits {
			config.Hits[i] = 0
		}
		rewind(request[fieldInput])
		started := cpuTime()
		go func() {
			defer Recover()
			ended <- program.Run()
		}()
		status, running := await(request, started)
		limit, _ := strconv.Atoi(request[fieldMaxOutput])
		send("done", status, strconv.FormatInt((cpuTime()-started).Microseconds(), 10),
			content(1, limit+1), content(2, 16<<10), string(config.Hits))
		if running || program.Fresh || parked > maxParked || !streamsIntact() || !settles(idle+parked) {
			// Nothing else stops a goroutine.
			check(syscall.Exec(os.Args[0], os.Args, os.Environ()))
		}
	}
}

// await returns the status of a run, and whether it had to be given up while running.
func await(request []string, started time.Duration) (status string, running bool) {
	micros, _ := strconv.Atoi(request[fieldBudget])
	limit, _ := strconv.Atoi(request[fieldMaxOutput])
	budget, since := time.Duration(micros)*time.Microsecond, time.Now()
	asked := 0
	tick := time.NewTicker(2 * time.Millisecond)
	defer tick.Stop()
	for long := false; ; long = true {
		select {
		case code := <-ended:
			if long {
				runtime.GOMAXPROCS(1)
			}
			return strconv.Itoa(code), false
		case <-tick.C:
		}
		if !long {
			// From here on, watching need not wait for the run to be preempted.
			runtime.GOMAXPROCS(2)
		}
		if budget > 0 && (cpuTime()-started > budget || time.Since(since) > 4*budget+2*time.Second) {
			return "timeout", true
		}
		printed := size(1)
		if printed > limit || size(2) > 8<<20 {
			return "0", true
		}
		if request[fieldMode] != "quick" || printed <= 2*asked {
			continue
		}
		asked = printed
		if output := content(1, printed); !strings.HasPrefix(request[fieldExpected], output) {
			if send("partial", output); receive()[0] == "stop" {
				return "0", true
			}
		}
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// settles reports whether the run left no goroutine behind.
func settles(goroutines int) bool {
	for try := 0; runtime.NumGoroutine() > goroutines; try++ {
		if try > 100 {
			time.Sleep(time.Millisecond)
			return runtime.NumGoroutine() <= goroutines
		}
		runtime.Gosched()
	}
	return true
}

func streamsIntact() bool {
	for _, stream := range streams {
		if _, err := stream.Seek(0, io.SeekCurrent); err != nil {
			return false
		}
	}
	return os.Stdin == streams[0] && os.Stdout == streams[1] && os.Stderr == streams[2]
}

func rewind(text string) {
	input.Reset(text)
	_, err := streams[0].WriteAt([]byte(text), 0)
	check(err)
	for i, length := range []int{len(text), 0, 0} {
		check(streams[i].Truncate(int64(length)))
		_, err := streams[i].Seek(0, io.SeekStart)
		check(err)
	}
}

// outputs are read through descriptors of their own, as a program may close its streams.
var outputs [3]*os.File

func size(fd int) int {
	if outputs[fd] == nil {
		file, err := os.Open(filepath.Join(os.Getenv("DARN_FILES"), []string{"stdin", "stdout", "stderr"}[fd]))
		check(err)
		outputs[fd] = file
	}
	end, err := outputs[fd].Seek(0, io.SeekEnd)
	check(err)
	return int(end)
}

func content(fd, limit int) string {
	if n := size(fd); n < limit {
		limit = n
	}
	data := make([]byte, limit)
	n, _ := outputs[fd].ReadAt(data, 0)
	return string(data[:n])
}

func receive() []string {
	header, err := requests.ReadString('\n')
	if err != nil {
		os.Exit(0)
	}
	fields := strings.Fields(header)
	for i, word := range fields {
		length, _ := strconv.Atoi(word)
		data := make([]byte, length)
		_, err := io.ReadFull(requests, data)
		check(err)
		fields[i] = string(data)
	}
	return fields
}

func send(fields ...string) {
	var frame bytes.Buffer
	for _, field := range fields {
		frame.WriteString(strconv.Itoa(len(field)) + " ")
	}
	frame.WriteString("\n" + strings.Join(fields, ""))
	_, err := replies.Write(frame.Bytes())
	check(err)
}
