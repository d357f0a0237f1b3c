package watch

import (
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/charmbracelet/x/termios"
	"golang.org/x/term"
)

// The keys.
const (
	keyApply = 'a'
	keyUndo  = 'u'
	keyRerun = 'r'
	keyQuit  = 'q'
	keyEOF   = 4 // Ctrl-D
)

// readKeys delivers each key as it is pressed, until restore is called. Output
// and Ctrl-C work as before. The channel is nil unless in is a terminal.
func readKeys(in *os.File) (keys <-chan byte, restore func()) {
	fd := int(in.Fd())
	before, err := term.GetState(fd)
	if err != nil || unbuffer(fd) != nil {
		return nil, func() {}
	}
	pressed, done := make(chan byte), make(chan struct{})
	deliver := func(key byte) {
		select {
		case pressed <- key:
		case <-done:
		}
	}
	go func() {
		for chunk := make([]byte, 4096); ; {
			n, err := in.Read(chunk)
			if err != nil {
				deliver(keyQuit)
				return
			}
			// More at once is an arrow key or a paste, whose letters are no commands.
			if n == 1 {
				deliver(chunk[0])
			}
		}
	}()
	signals, stopped := make(chan os.Signal, 2), make(chan struct{})
	signal.Notify(signals, syscall.SIGCONT, syscall.SIGQUIT)
	go func() {
		defer close(stopped)
		for {
			select {
			case <-done:
				return
			case received := <-signals:
				if received == syscall.SIGQUIT {
					deliver(keyQuit)
				} else {
					// The shell had the terminal while darn was suspended.
					_ = unbuffer(fd)
				}
			}
		}
	}()
	return pressed, sync.OnceFunc(func() {
		signal.Stop(signals)
		close(done)
		<-stopped
		_ = term.Restore(fd, before)
	})
}

func unbuffer(fd int) error {
	now, err := termios.GetTermios(fd)
	if err != nil {
		return err
	}
	return termios.SetTermios(fd, uint32(now.Ispeed), uint32(now.Ospeed), //nolint:unconvert // They are wider on macOS.
		nil, nil, nil, nil, map[termios.L]bool{termios.ICANON: false, termios.ECHO: false})
}
