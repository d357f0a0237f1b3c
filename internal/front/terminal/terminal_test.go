package terminal

import (
	"strings"
	"testing"
)

func TestOnlyATerminalsDiffLosesItsControls(t *testing.T) {
	const diff = "@@ -1 +1 @@\n-a\n+b\u202e\x1b\n"
	for fd, want := range map[int]string{-1: diff, 1: "@@ -1 +1 @@\n-a\n+b\ufffd\ufffd\n"} {
		var got strings.Builder
		if err := (Terminal{Writer: &got, fd: fd}).Diff(diff); err != nil || got.String() != want {
			t.Errorf("got %q, want %q; %v", got.String(), want, err)
		}
	}
}
