package fuzz

import (
	"bufio"
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/results"
	"github.com/darn/darn/internal/lang/kit/streamtest"
	"github.com/darn/darn/internal/lang/kit/wire"
)

func FuzzTAPAndJUnit(f *testing.F) {
	streamtest.Fuzz(f, streamtest.Reader{
		Read: func(output string) []lang.Result {
			points, _ := results.TAP(output)
			cases, _ := results.JUnit([]byte(output))
			return results.Distinguish(append(points, cases...))
		},
		PassMarks: []string{"ok", "testcase"},
		Sample:    "1..3\nok 1 - adds\nnot ok 2 - halves\n# got 3\nok 3 # SKIP later\n",
		Finds: []string{
			"ok 1 a\nok 2 a\nnot ok 3 a (2)\n",
			`<testsuites><testsuite><testcase classname="T" name="a" time="0.1"/><testcase name="b"><failure message="no">at b</failure></testcase></testsuite></testsuites>`,
		},
	})
}

func FuzzWire(f *testing.F) {
	for _, seed := range []string{"3 5\nrunhello", "0 0\n1\nx", "4\nab", "-1\n", "9223372036854775807 1\n", "\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		messages := [][]string{{stream, "", stream}}
		for from := bufio.NewReader(strings.NewReader(stream)); ; {
			message, err := wire.Read(from)
			if err != nil {
				break
			}
			if len(message) == 0 || !strings.Contains(stream, strings.Join(message, "")) {
				t.Fatalf("%q was not sent", message)
			}
			messages = append(messages, message)
		}
		var sent bytes.Buffer
		for _, message := range messages {
			check(t, wire.Write(&sent, message...))
		}
		from := bufio.NewReader(&sent)
		for _, want := range messages {
			if got, err := wire.Read(from); err != nil || !slices.Equal(got, want) {
				t.Fatalf("sent %q, and got %q, %v", want, got, err)
			}
		}
	})
}
