// Package suite turns public data sets of bugs into subjects. Each folder below
// it reads one data set: data goes in, tasks come out, and nothing is run.
package suite

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"github.com/darn/darn/internal/base/advice"
)

// A Suite is one published data set.
type Suite struct {
	// Name is the lower-case name that commands take.
	Name string
	// Layout says what the data folder must hold.
	Layout string
	// Published says where to get the data, unless users make their own.
	Published string
	// NewReader gets an absolute path that exists. It returns ErrLayout if the
	// data set is not there.
	NewReader func(path string) (Reader, error)
}

// ErrLayout says that a folder does not hold the data set.
var ErrLayout = errors.New("the data set is not there")

// A Reader streams the bugs of one copy of a data set.
type Reader interface {
	// Bugs yields the bugs in the same order every time, until the first error.
	// It may use the filter to skip work, and need not apply it.
	Bugs(context.Context, Filter) iter.Seq2[Bug, error]
	Close() error
}

// Info is what a data set says about a bug.
type Info struct {
	// ID is unique in the suite.
	ID string `json:"id"`
	// Problem is shared by all bugs in solutions to one problem, across
	// languages and suites.
	Problem  string `json:"problem,omitempty"`
	Language string `json:"language,omitempty"`
	// Split is "train", "valid" or "test".
	Split  string   `json:"split,omitempty"`
	Labels []string `json:"labels,omitempty"`
	// GivenPart is Dev or Rest where the data set says so itself; see Part.
	GivenPart string `json:"part,omitempty"`
	// Changes is the published number of changed tokens, or 0.
	Changes int `json:"changes,omitempty"`
	// Exception is the published type of the error that the bug raises.
	Exception string `json:"exception,omitempty"`
}

// A Bug is cheap to list; its code and tests are read on demand.
type Bug struct {
	Info
	// Load may be called from any goroutine until the Reader is closed. An
	// error makes this bug invalid, and leaves the others alone.
	Load func(context.Context) (Task, error)
}

// Broken stands for an entry that cannot be read, so that it is counted.
func Broken(info Info, err error) Bug {
	return Bug{Info: info, Load: func(context.Context) (Task, error) { return Task{}, err }}
}

// The parts of a data set. Misses are studied on Dev; Rest is only ever scored.
const (
	Dev  = "dev"
	Rest = "rest"
)

// PartOf returns the part that a problem belongs to.
func PartOf(problem string) string {
	// The papers print the fixes of these two: COUNT_UPPER is HumanEval's task 98.
	workedExample := problem == "98" || problem == "Cli-20"
	if workedExample || sha256.Sum256([]byte(problem))[0]%3 == 0 {
		return Dev
	}
	return Rest
}

// Part returns the part that a bug belongs to.
func (i Info) Part() string { return cmp.Or(i.GivenPart, PartOf(i.Problem)) }

// Data is an opened copy of a suite.
type Data struct {
	Reader
	Suite Suite
	// Path is absolute, with symbolic links resolved.
	Path string
}

// Open opens the copy of the suite at path.
func (s Suite) Open(path string) (*Data, error) {
	whereToGet := func(err error) error {
		if s.Published == "" {
			return advice.Wrap(err, "Point --data at %s.", s.Layout)
		}
		return advice.Wrap(err, "Point --data at %s. It is published at %s.", s.Layout, s.Published)
	}
	if path == "" {
		return nil, whereToGet(fmt.Errorf("%s needs its data", s.Name))
	}
	resolved, err := resolve(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, whereToGet(fmt.Errorf("%s does not exist", path))
	} else if err != nil {
		return nil, whereToGet(err)
	}
	reader, err := s.NewReader(resolved)
	if errors.Is(err, ErrLayout) {
		return nil, whereToGet(fmt.Errorf("%s does not hold %s", path, s.Name))
	} else if advice.Next(err) != "" {
		return nil, err
	} else if err != nil {
		return nil, whereToGet(err)
	}
	return &Data{Reader: reader, Suite: s, Path: resolved}, nil
}

// A Secretive is a Reader that says itself what to hide, since its tasks need
// part of its folder, or its fixes lie elsewhere too.
type Secretive interface {
	Secrets() []string
}

// Secrets lists the paths through which code could reach the reference fixes:
// the data, what its entries link to, and the history of any repository around it.
func (d *Data) Secrets() []string {
	if own, ok := d.Reader.(Secretive); ok {
		return own.Secrets()
	}
	secrets := []string{d.Path}
	entries, _ := os.ReadDir(d.Path) // A data set that is one file has no entries.
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			continue
		}
		if target, err := resolve(filepath.Join(d.Path, entry.Name())); err == nil {
			secrets = append(secrets, target)
		}
	}
	for dir := d.Path; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if history, err := resolve(filepath.Join(dir, ".git")); err == nil {
			secrets = append(secrets, history)
		}
	}
	return secrets
}

func resolve(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
