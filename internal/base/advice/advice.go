// Package advice pairs an error's cause with the user's next step.
package advice

import (
	"errors"
	"fmt"
)

type advised struct {
	cause error
	next  string
}

func (a *advised) Error() string { return a.cause.Error() }
func (a *advised) Unwrap() error { return a.cause }

// Wrap returns err with a sentence that tells the user what to do next.
func Wrap(err error, format string, args ...any) error {
	return &advised{cause: err, next: fmt.Sprintf(format, args...)}
}

// Next returns the next step that err carries, or "".
func Next(err error) string {
	if a, ok := errors.AsType[*advised](err); ok {
		return a.next
	}
	return ""
}

// Full returns the cause and the next step on one line.
func Full(err error) string {
	if next := Next(err); next != "" {
		return err.Error() + ". " + next
	}
	return err.Error()
}
