package javascript

import (
	"testing"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/streamtest"
	"github.com/darn/darn/internal/sandbox"
)

func FuzzLog(f *testing.F) {
	streamtest.Fuzz(f, streamtest.Reader{
		Read: func(output string) []lang.Result {
			t := newTally()
			t.absorb([]byte(output), sandbox.Exit{Code: 1}, "")
			return t.report().Results
		},
		PassMarks: []string{"\"pass\"", "\\u"},
		Sample: `{"kind": "load", "writer": "1"}
{"kind": "begin", "writer": "1", "id": "a", "file": "a.js", "hits": [1]}
{"kind": "end", "writer": "1", "id": "a", "outcome": "pass", "hits": [2]}
{"kind": "begin", "writer": "2", "id": "b", "parent": "a"}
{"kind": "child", "writer": "2"}
{"kind": "broken", "file": "c.js", "message": "no", "seeOutput": true}
{"kind": "hang", "writer": "2", "id": "b", "nanoseconds": 5}
`,
	})
}
