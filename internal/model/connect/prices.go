package connect

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/source"
)

// ReadPrices reads the table "prices" of the user's configuration, if there is
// one. It is strict, because a price that is misread as zero lifts the cost cap.
func ReadPrices(path string) (map[string]model.Price, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var document struct{ Prices map[string]map[string]float64 }
	if err == nil {
		err = toml.Unmarshal([]byte(source.Decode(data)), &document)
	}
	prices := map[string]model.Price{}
	for name, fields := range document.Prices {
		if err == nil {
			prices[name], err = priceFrom(name, fields)
		}
	}
	if err != nil {
		return nil, advice.Wrap(fmt.Errorf("the prices in %s: %w", path, err),
			`Under [prices."PROVIDER:NAME"], give input and output, and optionally cache_read and cache_write, in USD for a million tokens.`)
	}
	return prices, nil
}

func priceFrom(name string, fields map[string]float64) (model.Price, error) {
	var price model.Price
	if !strings.Contains(name, ":") {
		return price, fmt.Errorf("%q lacks its provider", name)
	}
	known := map[string]*float64{"input": &price.Input, "output": &price.Output, "cache_read": &price.CacheRead, "cache_write": &price.CacheWrite}
	for field, value := range fields {
		if known[field] == nil || !(value >= 0) || math.IsInf(value, 0) {
			return price, fmt.Errorf("%s cannot have %s = %v", name, field, value)
		}
		*known[field] = value
	}
	for _, field := range []string{"input", "output"} {
		if _, given := fields[field]; !given {
			return price, fmt.Errorf("%s lacks %s", name, field)
		}
	}
	return price, nil
}
