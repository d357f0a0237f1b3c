package pool

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

// An Embedder turns texts into vectors whose cosines measure likeness.
type Embedder interface {
	// Name tells its vectors from those of any other embedder.
	Name() string
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// BuiltIn is the Embedder that needs no model. It hashes the words of a text,
// and the shapes of its runs of three tokens, into a vector. It sees shared
// vocabulary and structure, not meaning.
type BuiltIn struct{}

const builtInDimensions = 1024

// Name is what --embeddings takes.
func (BuiltIn) Name() string { return "built-in" }

// Embed never fails.
func (BuiltIn) Embed(_ context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		// Each half is normalised first, so that neither drowns the other.
		v := hashed(words(text))
		v.addScaled(1, hashed(shapes(text)))
		vectors[i] = v.unit()
	}
	return vectors, nil
}

var (
	// A word is a number or one part of a name in snake or camel case.
	wordPattern  = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|\p{Lo}+|\d+`)
	tokenPattern = regexp.MustCompile(`([\pL_$][\pL\d_$]*)|\d+|[-+*/%<>=!&|^]+|\S`)
)

func words(text string) []string {
	found := wordPattern.FindAllString(text, -1)
	for i, word := range found {
		found[i] = strings.ToLower(word)
	}
	return found
}

// shapes returns each run of three tokens with its names blanked, so that
// renaming a variable leaves them alone.
func shapes(text string) []string {
	var tokens, runs []string
	for _, match := range tokenPattern.FindAllStringSubmatch(text, -1) {
		token := match[0]
		if match[1] != "" {
			token = "_"
		}
		if tokens = append(tokens, token); len(tokens) >= 3 {
			runs = append(runs, strings.Join(tokens[len(tokens)-3:], " "))
		}
	}
	return runs
}

func hashed(features []string) vector {
	counts := map[string]float64{}
	for _, feature := range features {
		counts[feature]++
	}
	v := make(vector, builtInDimensions)
	// Sorted, because the order of a sum changes its last bits.
	for _, feature := range slices.Sorted(maps.Keys(counts)) {
		h := fnv.New32a()
		_, _ = h.Write([]byte(feature))
		sum := h.Sum32()
		// Random signs make collisions cancel on average.
		sign := float64(sum>>31)*2 - 1
		v[(sum^sum>>16)%builtInDimensions] += float32(sign * (1 + math.Log(counts[feature])))
	}
	return v.unit()
}

// embed returns unit vectors, and asks an embedder that costs something only
// for texts that the pool has no vector of.
func (p *Pool) embed(ctx context.Context, embedder Embedder, texts []string) ([]vector, error) {
	_, free := embedder.(BuiltIn)
	vectors := make([]vector, len(texts))
	var missing []int
	for i, text := range texts {
		if !free {
			var err error
			if vectors[i], err = p.storedVector(ctx, embedder.Name(), text); err != nil {
				return nil, err
			}
		}
		if vectors[i] == nil {
			missing = append(missing, i)
		}
	}
	// In parts, so that an interrupted run keeps what it paid for.
	for part := range slices.Chunk(missing, 256) {
		wanted := make([]string, len(part))
		for j, i := range part {
			wanted[j] = texts[i]
		}
		got, err := embedder.Embed(ctx, wanted)
		if err != nil {
			return nil, err
		}
		for j, i := range part {
			vectors[i] = vector(got[j]).unit()
		}
		if !free {
			// A read-only pool works without its cache.
			_ = p.storeVectors(ctx, embedder.Name(), wanted, got)
		}
	}
	return vectors, nil
}

func (p *Pool) storedVector(ctx context.Context, embedder, text string) (vector, error) {
	digest := sha256.Sum256([]byte(text))
	var blob []byte
	err := p.db.QueryRowContext(ctx, "SELECT vector FROM vectors WHERE embedder = ? AND text_digest = ?", embedder, digest[:]).Scan(&blob)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	v := make([]float32, len(blob)/4)
	_, err = binary.Decode(blob, binary.LittleEndian, v)
	return vector(v).unit(), err
}

func (p *Pool) storeVectors(ctx context.Context, embedder string, texts []string, vectors [][]float32) error {
	return p.transact(ctx, func(tx *sql.Tx) error {
		for i, text := range texts {
			digest := sha256.Sum256([]byte(text))
			blob, err := binary.Append(nil, binary.LittleEndian, vectors[i])
			if err != nil {
				return err
			}
			if _, err := tx.ExecContext(ctx, "INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", embedder, digest[:], blob); err != nil {
				return err
			}
		}
		return nil
	})
}
