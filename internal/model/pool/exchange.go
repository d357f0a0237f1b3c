package pool

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang/all"
)

const (
	exchangeVersion = 1
	longestLine     = 16 << 20
)

// exchanged is one line of an export.
type exchanged struct {
	Version int `json:"version"`
	Example
}

// Write writes examples as JSON, one a line.
func Write(w io.Writer, examples []Example) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, e := range examples {
		e.ID = 0 // It means nothing in another pool.
		if err := encoder.Encode(exchanged{exchangeVersion, e}); err != nil {
			return err
		}
	}
	return nil
}

// Read reads what Write wrote. An error names the line.
func Read(r io.Reader) ([]Example, error) {
	return read(r, (*Example).check, "Give one JSON object a line, as `darn pool export` writes them.")
}

// ReadPairs reads bugs with their fixes, as examples of a Cause that may yet
// lack it. One without an origin is named after its content.
func ReadPairs(r io.Reader) ([]Example, error) {
	return read(r, func(e *Example) error {
		if strings.TrimSpace(e.Buggy) == "" || strings.TrimSpace(e.Fixed) == "" || e.Language == "" {
			return errors.New("a pair needs language, buggy and fixed")
		}
		language, err := all.Named(e.Language)
		if err != nil {
			return err
		}
		e.Kind, e.Language, e.Verified, e.Explanation = Cause, language.Name, false, strings.TrimSpace(e.Explanation)
		e.Origin = cmp.Or(e.Origin, fmt.Sprintf("pairs/%.6x", e.digest()))
		return nil
	}, `Give one JSON object a line, such as {"language": "python", "buggy": "...", "fixed": "..."}.`)
}

func read(r io.Reader, accept func(*Example) error, next string) ([]Example, error) {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, longestLine)
	var examples []Example
	number := 1
	for ; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var e exchanged
		err := json.Unmarshal(lines.Bytes(), &e)
		if e.Version > exchangeVersion {
			return nil, advice.Wrap(fmt.Errorf("line %d has version %d, and this darn reads version %d", number, e.Version, exchangeVersion), "Upgrade darn.")
		}
		if err == nil {
			err = accept(&e.Example)
		}
		if err != nil {
			return nil, advice.Wrap(fmt.Errorf("line %d: %w", number, err), "%s", next)
		}
		examples = append(examples, e.Example)
	}
	if err := lines.Err(); err != nil {
		return nil, advice.Wrap(fmt.Errorf("line %d: %w", number, err), "%s", next)
	}
	return examples, nil
}
