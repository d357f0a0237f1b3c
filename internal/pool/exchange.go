package pool

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/darn/darn/internal/advice"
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
	const next = "Give one JSON object a line, as `darn pool export` writes them."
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
			err = e.check()
		}
		if err != nil {
			return nil, advice.Wrap(fmt.Errorf("line %d: %w", number, err), next)
		}
		examples = append(examples, e.Example)
	}
	if err := lines.Err(); err != nil {
		return nil, advice.Wrap(fmt.Errorf("line %d: %w", number, err), next)
	}
	return examples, nil
}
