package golang

import (
	"testing"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/streamtest"
)

func FuzzTestStream(f *testing.F) {
	streamtest.Fuzz(f, streamtest.Reader{
		Read: func(output string) []lang.Result {
			session := streamtest.Session()
			stream := newTestStream(session, "calc")
			streamtest.Feed(output, stream.read)
			stream.close()
			return session.Results
		},
		PassMarks: []string{"--- PASS: "},
		Sample: "\x16=== RUN   TestA\n\x16=== PAUSE TestA\n\x16=== CONT  TestA\n\x16--- PASS: TestA (0.00s)\n" +
			"\x16=== RUN   TestB\n\x16=== RUN   TestB/one\n    b_test.go:9: got 1, want 2\n" +
			"\x16--- FAIL: TestB/one (0.01s)\n\x16--- FAIL: TestB (0.01s)\n" +
			"panic: boom\n\ngoroutine 7 [running]:\n",
	})
}
