package sandbox

import (
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

const (
	tailSize = 64 << 10
	// drainTime matters only if a process that got away holds a pipe open.
	drainTime = 3 * time.Second
)

// An outputBudget is the bytes that a command may still print, on both streams together.
type outputBudget struct {
	left     atomic.Int64
	onExcess func()
}

func newOutputBudget(size int, onExcess func()) *outputBudget {
	b := &outputBudget{onExcess: onExcess}
	b.left.Store(int64(size))
	return b
}

func (b *outputBudget) exceeded() bool { return b.left.Load() < 0 }

// read returns what a stream holds, up to its end or the budget's.
func (b *outputBudget) read(stream io.Reader) string {
	var text strings.Builder
	buffer := make([]byte, 16<<10)
	for {
		n, err := stream.Read(buffer)
		excess := max(0, -b.left.Add(-int64(n)))
		text.Write(buffer[:max(0, int64(n)-excess)])
		if excess > 0 {
			b.onExcess()
		}
		if excess > 0 || err != nil {
			return text.String()
		}
	}
}

// readTail reads a stream to its end and returns the last of it.
func readTail(stream io.Reader) string {
	buffer := make([]byte, 2*tailSize)
	for used := 0; ; {
		if used == len(buffer) {
			used = copy(buffer, buffer[tailSize:])
		}
		n, err := stream.Read(buffer[used:])
		used += n
		if err != nil {
			return string(buffer[max(0, used-tailSize):used])
		}
	}
}

func limitDrain(pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.SetReadDeadline(time.Now().Add(drainTime))
	}
}
