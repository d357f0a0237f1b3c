package model

import "encoding/json"

// Tokens counts what a call read and wrote. The four counts do not overlap.
type Tokens struct {
	Input      int `json:"input_tokens"`
	CacheRead  int `json:"cache_read_tokens,omitempty"`
	CacheWrite int `json:"cache_write_tokens,omitempty"`
	Output     int `json:"output_tokens"`
}

// Total is what counts against a token budget.
func (t Tokens) Total() int { return t.Input + t.CacheRead + t.CacheWrite + t.Output }

// A Spend is the sum of some calls.
type Spend struct {
	Calls int `json:"calls"`
	Tokens
	// Cost is in US dollars, and leaves out calls whose price is unknown.
	Cost float64 `json:"cost_usd"`
}

// Plus returns the sum of s and other.
func (s Spend) Plus(other Spend) Spend {
	s.Calls += other.Calls
	s.Input += other.Input
	s.CacheRead += other.CacheRead
	s.CacheWrite += other.CacheWrite
	s.Output += other.Output
	s.Cost += other.Cost
	return s
}

// Usage is what a Client has spent.
type Usage struct {
	Model string `json:"model"`
	Spend
	// Priced says that the model's price is known, so that Cost means something.
	Priced bool             `json:"priced"`
	Steps  map[string]Spend `json:"steps,omitempty"`
}

// EstimateTokens guesses, on the high side, how many tokens text takes. Digits,
// punctuation and other scripts are far denser than the usual four bytes a token.
func EstimateTokens(text string) int {
	twelfths := 0
	for i := range len(text) {
		switch b := text[i]; {
		case b == ' ':
			twelfths += 3
		case 'a' <= b && b <= 'z':
			twelfths += 4
		default:
			twelfths += 12
		}
	}
	return (twelfths + 11) / 12
}

// PromptTokens estimates the size of the request's prompt.
func (r Request) PromptTokens() int {
	const framing = 8 // role markers around each message
	total := 0
	for _, m := range r.Messages {
		total += framing + EstimateTokens(m.Text) + estimateJSON(m.Calls)
	}
	return total + estimateJSON(r.Tools)
}

func estimateJSON[T any](values []T) int {
	if len(values) == 0 {
		return 0
	}
	encoded, _ := json.Marshal(values)
	return EstimateTokens(string(encoded))
}
