package sandbox

import (
	"errors"
	"io"
	"os"
	"time"
)

// tailInterval is how often a file that is being written is looked at.
const tailInterval = 20 * time.Millisecond

// Tail calls read, in the background, with a file to which a command appends.
// The reader ends only after stop is called, which waits for read to return.
func (v *View) Tail(path string, read func(io.Reader)) (stop func(), err error) {
	a, name, err := v.resolve(path)
	if err != nil {
		return nil, err
	}
	file, _, err := a.openRegular(name, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	stopped, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		defer file.Close()
		read(io.LimitReader(growingFile{file, stopped}, maxRead))
	}()
	return func() { close(stopped); <-done }, nil
}

type growingFile struct {
	file    *os.File
	stopped <-chan struct{}
}

func (g growingFile) Read(p []byte) (int, error) {
	for {
		if n, err := g.file.Read(p); !errors.Is(err, io.EOF) {
			return n, err
		}
		select {
		case <-g.stopped:
			return g.file.Read(p)
		case <-time.After(tailInterval):
		}
	}
}
