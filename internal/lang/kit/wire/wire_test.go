package wire

import (
	"bufio"
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAnyBytesSurvive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		field := rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) })
		sent := rapid.SliceOfN(field, 1, 5).Draw(t, "fields")
		var pipe bytes.Buffer
		if err := Write(&pipe, sent...); err != nil {
			t.Fatal(err)
		}
		if got, err := Read(bufio.NewReader(&pipe)); err != nil || !slices.Equal(got, sent) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestGarbageIsRefused(t *testing.T) {
	for _, stream := range []string{"", "\n", "hello\n", "-1\n", "5\nab", "99999999999\n", "60000000 60000000\n"} {
		if got, err := Read(bufio.NewReader(strings.NewReader(stream))); err == nil {
			t.Errorf("%q was read as %q", stream, got)
		}
	}
}
