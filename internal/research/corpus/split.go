package corpus

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/research/suite/jsonl"
	"github.com/darn/darn/internal/research/suite/runbugrun"
)

// An entry is what splitting needs to know of a kept pair.
type entry struct {
	language *lang.Language
	// group is shared by pairs that must stay together, and orders groups by the seed.
	group [sha256.Size]byte
	split string
}

// assign fills the test split with the same number of pairs for each language,
// but at most half of a rare one's, and then the validation split.
func assign(entries []entry, testShare, validShare float64) {
	groups, totals := map[[sha256.Size]byte][]*entry{}, map[string]int{}
	for i := range entries {
		e := &entries[i]
		groups[e.group] = append(groups[e.group], e)
		totals[e.language.Name]++
	}
	room := map[string]map[string]int{"test": {}, "valid": {}}
	for name, total := range totals {
		even := testShare * float64(len(entries)) / float64(len(totals))
		room["test"][name] = int(min(even, max(0.5, testShare)*float64(total)) + 0.5)
		room["valid"][name] = int(validShare*float64(total) + 0.5)
	}
	for _, key := range slices.SortedFunc(maps.Keys(groups), func(a, b [sha256.Size]byte) int { return bytes.Compare(a[:], b[:]) }) {
		needs := map[string]int{}
		for _, e := range groups[key] {
			needs[e.language.Name]++
		}
		split := "train"
		for _, heldOut := range []string{"valid", "test"} {
			if nearsQuotas(needs, room[heldOut]) {
				split = heldOut
			}
		}
		for _, e := range groups[key] {
			if e.split = split; split != "train" {
				room[split][e.language.Name]--
			}
		}
	}
}

// nearsQuotas reports whether a group brings a split closer to its quotas.
func nearsQuotas(needs, room map[string]int) bool {
	gain := 0
	for name, n := range needs {
		fits := min(n, max(room[name], 0))
		gain += fits - (n - fits)
	}
	return gain > 0
}

// writeSplits writes the test split, then the validation split, then the rest.
// A pair that nearly repeats one of an earlier split is dropped.
func (b *builder) writeSplits(ctx context.Context) error {
	assign(b.kept, b.TestShare, b.ValidShare)
	pending, err := b.out.finishPending()
	if err != nil || len(b.kept) == 0 {
		return err
	}
	earlier := similarityIndex{}
	for _, split := range []string{"test", "valid", "train"} {
		var written []trigrams
		for line, err := range jsonl.Lines(pending) {
			if err = cmp.Or(ctx.Err(), err); err != nil {
				return err
			}
			e := b.kept[line.Number-1]
			if e.split != split {
				continue
			}
			var record runbugrun.Record
			if err := line.Decode(&record); err != nil {
				return err
			}
			set := pairTrigrams(Pair{Record: record, Language: e.language})
			if earlier.holdsNear(set) {
				b.counts.Dropped["pair that nearly repeats one in another split"]++
				continue
			}
			if split != "train" {
				written = append(written, set)
			}
			b.counts.Written[e.language.Name+" "+split]++
			if err := b.out.write(fmt.Sprintf("%s_%s0.jsonl.gz", e.language.Name, split), record); err != nil {
				return err
			}
		}
		for _, set := range written {
			earlier.add(set)
		}
	}
	return nil
}
