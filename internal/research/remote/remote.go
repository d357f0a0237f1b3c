// Package remote describes work that other machines do, and says nothing of how
// it gets there. That keeps the cluster's libraries out of darn itself.
package remote

import "context"

// A Job is one command, cut into units.
type Job struct {
	// ID is the same whenever the command is repeated.
	ID string
	// Title describes it to people.
	Title string
	// Spec tells a worker how to do any of its units. It holds no secret.
	Spec []byte
	// Fresh discards the work that is under way.
	Fresh bool
	// Units lists what is left to do.
	Units []Unit
}

// A Lane holds the units that need the same things of a worker.
type Lane struct {
	Data     string `json:"data"`
	Language string `json:"language"`
}

func (l Lane) String() string { return l.Data + "/" + l.Language }

// A Unit is done by one worker, or by another if that one is lost.
type Unit struct {
	Lane Lane
	// Name is unique in the job, and changes with the unit's content.
	Name  string
	Input func() ([]byte, error)
	// Keep is given the unit's outcome once, and never during another unit's
	// Keep. Its error ends the command.
	Keep func(Outcome) error
}

// An Outcome is a unit's output, or the reason why it has none.
type Outcome struct {
	Output  []byte `json:"output,omitempty"`
	Failure string `json:"failure,omitempty"`
}

// A Performer does units. It is safe for concurrent use.
type Performer interface {
	Lanes() []Lane
	// Slots is how many units may be done at once.
	Slots() int
	// Perform's error says that this worker cannot do the unit, which is then offered again.
	Perform(ctx context.Context, spec, input []byte) ([]byte, error)
}
