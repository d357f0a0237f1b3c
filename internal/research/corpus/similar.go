package corpus

import (
	"hash/fnv"
	"math"
	"slices"

	"github.com/darn/darn/internal/research/corpus/label"
	"github.com/darn/darn/internal/syntax"
)

// nearDuplicate is the Jaccard similarity of trigrams from which two pairs are the same.
const nearDuplicate = 0.9

// trigrams is the sorted set of the hashes of every three tokens in a row.
type trigrams []uint64

func pairTrigrams(pair Pair) trigrams {
	buggy, fixed, err := pair.Trees()
	if err != nil {
		return nil
	}
	var set trigrams
	for _, tree := range []*syntax.Tree{buggy, fixed} {
		tokens := label.Tokens(tree)
		for i := range tokens {
			h := fnv.New64a()
			for _, token := range append([]string{pair.Language.Name}, tokens[i:min(i+3, len(tokens))]...) {
				h.Write([]byte(token + "\x00"))
			}
			set = append(set, h.Sum64())
		}
	}
	slices.Sort(set)
	return slices.Clip(slices.Compact(set))
}

func (t trigrams) similarity(other trigrams) float64 {
	shared := 0
	for _, hash := range t {
		_, found := slices.BinarySearch(other, hash)
		shared += oneIf(found)
	}
	return share(shared, len(t)+len(other)-shared)
}

// With these, MinHash misses fewer than one in a million pairs at the threshold.
const (
	bands       = 14
	rowsPerBand = 4
)

// buckets returns the set's MinHash bands. Similar sets very likely share one.
func (t trigrams) buckets() (keys [bands]uint64) {
	for row := range uint64(bands * rowsPerBand) {
		least := uint64(math.MaxUint64)
		for _, hash := range t {
			least = min(least, scramble(hash+row*0x9e3779b97f4a7c15))
		}
		keys[row/rowsPerBand] = scramble(keys[row/rowsPerBand] ^ least)
	}
	return keys
}

func scramble(x uint64) uint64 {
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return x ^ x>>32
}

// A similarityIndex finds near duplicates without comparing all pairs.
type similarityIndex map[uint64][]trigrams

func (x similarityIndex) add(set trigrams) {
	for _, key := range set.buckets() {
		x[key] = append(x[key], set)
	}
}

func (x similarityIndex) holdsNear(set trigrams) bool {
	for _, key := range set.buckets() {
		if slices.ContainsFunc(x[key], func(other trigrams) bool { return set.similarity(other) >= nearDuplicate }) {
			return true
		}
	}
	return false
}
