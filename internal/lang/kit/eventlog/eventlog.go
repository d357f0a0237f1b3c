// Package eventlog reads the file in which a helper logs tests as they run.
package eventlog

import (
	"bufio"
	"encoding/json"
	"io"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
)

// Follow passes on the events of a log of JSON lines as they are written, until
// stop is called. It reads nothing unless req has someone listening.
func Follow[Event any](view *sandbox.View, path string, req lang.Request, announce func(Event)) (stop func(), err error) {
	if req.OnResult == nil && req.OnStart == nil {
		return func() {}, nil
	}
	return view.Tail(path, func(log io.Reader) {
		for lines := bufio.NewReader(log); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return
			}
			var event Event
			if json.Unmarshal(line, &event) == nil {
				announce(event)
			}
		}
	})
}
