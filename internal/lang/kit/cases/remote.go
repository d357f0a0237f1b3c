package cases

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/wire"
)

// Remote runs one case in a warm helper, with this exchange:
//
//	darn:   "run" candidate input expected budget maxOutput mode
//	helper: "partial" stdout          any number of times; darn answers "go" or "stop"
//	helper: "done" status cpu stdout stderr [extra]
//
// The candidate is whatever tells the helper what to run: a text, or a variant's
// number. Times are in microseconds. Mode is "quick", "thorough" or the
// language's own, such as "cover", whose result comes back as extra.
//
// In quick mode a helper sends "partial" when the output first departs from the
// bytes of expected, and whenever it has doubled since. After "stop", or past
// maxOutput, it ends the candidate and reports status 0 with the output so far.
//
// Status is an exit status, "timeout", "build" with the message in stderr, or
// the name of a signal or crash.
func (s *Set) Remote(ctx context.Context, helper *wire.Helper, candidate string, c lang.Case, budget time.Duration, mode string) (e Execution, extra string, err error) {
	limit := 2 * lang.WallLimit(budget)
	reply, err := helper.Call(ctx, limit, s.RunMessage(candidate, c, budget, mode)...)
	for err == nil && len(reply) == 2 && reply[0] == "partial" {
		answer := "go"
		if s.Doomed(c, reply[1]) {
			answer = "stop"
		}
		reply, err = helper.Call(ctx, limit, answer)
	}
	if died, ok := errors.AsType[*wire.Died](err); ok {
		if died.TimedOut {
			return Execution{TimedOut: true, Duration: budget}, "", nil
		}
		return Execution{Crash: "the death of its process", Stderr: died.Exit.Stderr}, "", nil
	}
	if err != nil {
		return Execution{}, "", err
	}
	e, extra, ok := Done(reply)
	if !ok {
		helper.Stop()
		return Execution{Crash: fmt.Sprintf("a garbled reply %.40q", reply[0])}, "", nil
	}
	return e, extra, nil
}

// RunMessage returns the message with which Remote begins.
func (s *Set) RunMessage(candidate string, c lang.Case, budget time.Duration, mode string) []string {
	return []string{"run", candidate, c.Input, c.Output, strconv.FormatInt(budget.Microseconds(), 10), strconv.Itoa(s.MaxOutput(c)), mode}
}

// Done reads the reply with which Remote ends, and reports whether it is one.
func Done(reply []string) (e Execution, extra string, ok bool) {
	if len(reply) < 5 || reply[0] != "done" {
		return Execution{}, "", false
	}
	if len(reply) > 5 {
		extra = reply[5]
	}
	return decodeDone(reply), extra, true
}

// ScreenRemote runs a trial's checks on one of a helper's candidates.
func (s *Set) ScreenRemote(ctx context.Context, helper *wire.Helper, candidate string, trial lang.Trial) (lang.Report, error) {
	return s.Screen(trial, func(c lang.Case, budget time.Duration) (Execution, error) {
		execution, _, err := s.Remote(ctx, helper, candidate, c, budget, Mode(trial))
		return execution, err
	})
}

// Mode returns the mode in which Remote should run a trial.
func Mode(trial lang.Trial) string {
	if trial.Thorough {
		return "thorough"
	}
	return "quick"
}

func decodeDone(reply []string) Execution {
	micros, _ := strconv.ParseInt(reply[2], 10, 64)
	e := Execution{Duration: time.Duration(micros) * time.Microsecond, Stdout: reply[3], Stderr: reply[4]}
	code, err := strconv.Atoi(reply[1])
	switch {
	case err == nil:
		e.Code = code
	case reply[1] == "timeout":
		e.TimedOut = true
	case reply[1] == "build" && e.Stderr != "":
		e.BuildError = e.Stderr
	default:
		e.Crash = reply[1]
	}
	return e
}
