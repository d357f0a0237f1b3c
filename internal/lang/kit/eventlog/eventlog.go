// Package eventlog reads the file in which a helper logs tests as they run.
package eventlog

import (
	"bufio"
	"encoding/json"
	"io"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
)

// Announce tells req of the results in a log of JSON lines as they are written,
// until stop is called. resultOf returns nil for an event that ends no test.
func Announce[Event any](view *sandbox.View, path string, req lang.Request, resultOf func(Event) *lang.Result) (stop func(), err error) {
	if req.OnResult == nil {
		return func() {}, nil
	}
	return view.Tail(path, func(log io.Reader) {
		for lines := bufio.NewReader(log); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return
			}
			var event Event
			if json.Unmarshal(line, &event) != nil {
				continue
			}
			if result := resultOf(event); result != nil {
				req.OnResult(*result)
			}
		}
	})
}
