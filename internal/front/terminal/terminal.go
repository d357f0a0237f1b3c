// Package terminal shows a repair to a person: its progress, its diff and its evidence.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"
)

// A Terminal is a stream, which is decorated only if a person is watching it
// and has not asked for plain text.
type Terminal struct {
	io.Writer
	// fd is -1 unless the stream is a terminal.
	fd    int
	fancy bool
}

// NewTerminal wraps a stream.
func NewTerminal(w io.Writer) Terminal {
	t := Terminal{Writer: w, fd: -1}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		t.fd = int(file.Fd())
		t.fancy = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	return t
}

// Interactive reports whether the stream is a terminal.
func (t Terminal) Interactive() bool { return t.fd >= 0 }

var (
	plain  = lipgloss.NewStyle().TabWidth(lipgloss.NoTabConversion)
	bold   = plain.Bold(true)
	faint  = plain.Faint(true)
	red    = plain.Foreground(lipgloss.Red)
	green  = plain.Foreground(lipgloss.Green)
	yellow = plain.Foreground(lipgloss.Yellow)
	cyan   = plain.Foreground(lipgloss.Cyan)
)

// paint styles one line. Test output and code may hold control characters, which
// must not reach a terminal as commands, nor reorder what it shows.
func (t Terminal) paint(style lipgloss.Style, line string) string {
	line = Printable(line)
	if t.fancy && !strings.Contains(line, "\n") {
		return style.Render(line)
	}
	return line
}

func (t Terminal) line(style lipgloss.Style, format string, args ...any) {
	fmt.Fprintln(t, t.paint(style, fmt.Sprintf(format, args...)))
}

// Error prints a cause and the next step.
func (t Terminal) Error(cause, next string) {
	fmt.Fprintln(t, t.paint(red.Bold(true), "error:"), t.paint(plain, cause))
	if next != "" {
		t.line(plain, "%s", next)
	}
}

// Diff prints a unified diff: byte for byte, unless the stream is a terminal.
func (t Terminal) Diff(diff string) error {
	if !t.Interactive() {
		_, err := io.WriteString(t, diff)
		return err
	}
	t.paintDiff("", diff)
	return nil
}

func (t Terminal) paintDiff(margin, diff string) {
	inHunk := false
	for line := range strings.Lines(diff) {
		inHunk = strings.HasPrefix(line, "@@") || inHunk && !strings.HasPrefix(line, "diff ")
		style := bold
		if inHunk {
			style = map[byte]lipgloss.Style{'@': cyan, '+': green, '-': red, ' ': plain, '\\': faint}[line[0]]
		}
		t.line(style, "%s%s", margin, strings.TrimRight(line, "\r\n"))
	}
}
