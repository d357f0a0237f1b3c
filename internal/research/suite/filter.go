package suite

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/base/advice"
)

// A Filter chooses bugs. Its zero value chooses all.
type Filter struct {
	Languages []string `json:"languages,omitempty"`
	Split     string   `json:"split,omitempty"`
	// Part is Dev, Rest, or empty for both.
	Part string `json:"part,omitempty"`
	// Labels keeps the bugs that have one of them.
	Labels []string `json:"labels,omitempty"`
	// IDs, unless nil, names the only bugs to choose.
	IDs map[string]bool `json:"ids,omitempty"`
	// Limit keeps a sample of this size, drawn by Seed. A larger sample holds
	// every smaller one, whatever the order of the data.
	Limit int    `json:"limit,omitempty"`
	Seed  uint64 `json:"seed,omitempty"`
	// Shard divides what the other fields chose.
	Shard Shard `json:"shard,omitzero"`
}

// Admits reports whether bugs of a language and split may be chosen. What is
// unknown, and so empty, is admitted.
func (f Filter) Admits(language, split string) bool {
	return (len(f.Languages) == 0 || language == "" || slices.Contains(f.Languages, language)) &&
		(f.Split == "" || split == "" || f.Split == split)
}

func (f Filter) matches(bug Info) bool {
	return f.Admits(bug.Language, bug.Split) &&
		(f.Part == "" || f.Part == bug.Part()) &&
		(f.Labels == nil || slices.ContainsFunc(bug.Labels, func(label string) bool { return slices.Contains(f.Labels, label) })) &&
		(f.IDs == nil || f.IDs[bug.ID])
}

// A Shard is the Index-th of Count parts, from 1. The zero value is the whole.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// ParseShard reads "I/N". The empty text is the whole.
func ParseShard(text string) (Shard, error) {
	if text == "" {
		return Shard{}, nil
	}
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return Shard{}, advice.Wrap(fmt.Errorf("%q is not a shard", text), "Write I/N with I from 1 to N, such as --shard 2/8.")
	}
	return Shard{index, count}, nil
}

// A Selection is the bugs that a Filter chose. It holds eight bytes for each,
// and reads the data again when asked for them.
type Selection struct {
	data   *Data
	filter Filter
	draws  []uint64
	// Languages lists those of the bugs that matched, before any limit or shard.
	Languages []string
}

// Select reads the data once to apply the filter.
func (d *Data) Select(ctx context.Context, filter Filter) (*Selection, error) {
	s := &Selection{data: d, filter: filter}
	for bug, err := range s.matching(ctx) {
		if err != nil {
			return nil, err
		}
		s.draws = append(s.draws, draw(filter.Seed, bug.ID))
		if bug.Language != "" && !slices.Contains(s.Languages, bug.Language) {
			s.Languages = append(s.Languages, bug.Language)
		}
	}
	slices.Sort(s.draws)
	for i := 1; i < len(s.draws); i++ {
		if s.draws[i] == s.draws[i-1] {
			return nil, s.duplicate(ctx, s.draws[i])
		}
	}
	if filter.Limit > 0 {
		s.draws = s.draws[:min(filter.Limit, len(s.draws))]
	}
	if shard := filter.Shard; shard.Count > 0 {
		total := len(s.draws)
		s.draws = s.draws[total*(shard.Index-1)/shard.Count : total*shard.Index/shard.Count]
	}
	return s, nil
}

// Len is the number of bugs.
func (s *Selection) Len() int { return len(s.draws) }

// Has reports whether the bug with an id is among them.
func (s *Selection) Has(id string) bool {
	_, found := slices.BinarySearch(s.draws, draw(s.filter.Seed, id))
	return found
}

// Bugs yields them in the order of the data.
func (s *Selection) Bugs(ctx context.Context) iter.Seq2[Bug, error] {
	return func(yield func(Bug, error) bool) {
		for bug, err := range s.matching(ctx) {
			if (err != nil || s.Has(bug.ID)) && !yield(bug, err) {
				return
			}
		}
	}
}

func (s *Selection) matching(ctx context.Context) iter.Seq2[Bug, error] {
	return func(yield func(Bug, error) bool) {
		for bug, err := range s.data.Bugs(ctx, s.filter) {
			if err = cmp.Or(ctx.Err(), err); err != nil {
				yield(Bug{}, err)
				return
			}
			if s.filter.matches(bug.Info) && !yield(bug, nil) {
				return
			}
		}
	}
}

func (s *Selection) duplicate(ctx context.Context, repeated uint64) error {
	s.draws = []uint64{repeated}
	for bug, err := range s.Bugs(ctx) {
		return cmp.Or(err, advice.Wrap(fmt.Errorf("%s holds two bugs with the id %s", s.data.Path, bug.ID),
			"Remove one of them, or choose between them with --lang or --split."))
	}
	return advice.Wrap(fmt.Errorf("%s changed while it was read", s.data.Path), "Run the command again once nothing writes to it.")
}

// draw gives a name its place in a seeded shuffle.
func draw(seed uint64, name string) uint64 {
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, seed), name...))
	return binary.BigEndian.Uint64(sum[:])
}
