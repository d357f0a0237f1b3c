// Package pose turns a commit into the red tests that its author might have met
// on the way to it.
package pose

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A Pose is a way to present a commit. All but Bug leave the change uncommitted
// in a repository of the earlier history.
type Pose string

// The poses.
const (
	Bug        Pose = "bug"        // the source as before, and the new tests
	Slip       Pose = "slip"       // the change with one wrong token in its new lines
	Unfinished Pose = "unfinished" // the change less one of its source hunks
	Stale      Pose = "stale"      // the change to the source, and the old tests
)

// All lists the poses, the default first.
var All = []Pose{Bug, Slip, Unfinished, Stale}

// A Draw is one way to strike a pose.
type Draw struct {
	suite.Task
	// Kind says what sort of token slipped, or what sort of hunk is missing.
	Kind string
}

// maxDraws bounds the runs of the tests that are spent on finding a red draw.
const maxDraws = 6

// Draws returns the ways to pose a task, in a seeded order. The first that
// turns the tests red is the case. An error says why there is none.
func (p Pose) Draws(task suite.Task, seed uint64) ([]Draw, error) {
	if p == Bug || p == "" {
		return []Draw{{Task: task}}, nil
	} else if task.Origin == nil {
		return nil, errors.New("it is not a commit")
	}
	whole := task.Reference()
	whole.Uncommitted = true
	random := rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, seed, " ", task.Origin.Parent))))
	var draws []Draw
	var lack string
	switch p {
	case Slip:
		draws, lack = slips(whole, random), "its new lines hold no operator, constant or name"
	case Unfinished:
		draws, lack = omissions(whole, random), "it has no source hunk that can be left out with another remaining"
	case Stale:
		draws, lack = []Draw{{Task: whole.Undoing(task.Origin.Before, task.Origin.Tests)}}, "it changes no test"
		if task.Origin.Tests == nil {
			draws = nil
		}
	}
	if draws == nil {
		return nil, errors.New(lack)
	}
	return draws[:min(len(draws), maxDraws)], nil
}

// rewritten returns the task of getting back to whole from other text in one file.
func rewritten(whole suite.Task, path, text, kind string) Draw {
	return Draw{whole.Undoing(suite.Files{path: text}, []string{path}), kind}
}

// parse returns nil for a file in no language that darn knows.
func parse(path, text string) *syntax.Tree {
	language := all.ForFile(path)
	if language == nil {
		return nil
	}
	tree, err := syntax.Parse(language.Grammar(path), source.NewFile(path, text))
	if err != nil {
		return nil
	}
	return tree
}

func shuffle[T any](list []T, random *rand.Rand) {
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}
