package python

import (
	"testing"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/streamtest"
	"github.com/darn/darn/internal/sandbox"
)

func FuzzEvents(f *testing.F) {
	streamtest.Fuzz(f, streamtest.Reader{
		Read: func(output string) []lang.Result {
			t := newTranscript()
			t.absorb([]byte(output), traceback(output, "/p"), sandbox.Exit{Code: 1}, func(string) time.Duration { return time.Second })
			return t.report().Results
		},
		PassMarks: []string{"\"pass\"", "\\u"},
		Sample: `{"start": "a", "file": "t.py"}
{"result": {"id": "a", "outcome": "pass"}, "coverage": {"m.py": [1, 2]}, "shared": {"m.py": [1]}}
{"build_error": "no x", "missing": {"name": "x", "importer": "t.py"}}
{"start": "b", "file": "t.py"}
  File "/p/m.py", line 3 in f
`,
	})
}
