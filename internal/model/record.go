package model

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/darn/darn/internal/base/advice"
)

const recordingVersion = 1

// An entry is one line of a recording: a call to a model, or one embedding.
type entry struct {
	Version int `json:"version"`
	// Key is empty in a written script, whose replies are given in order.
	Key      string    `json:"key,omitempty"`
	Model    string    `json:"model,omitempty"`
	Step     string    `json:"step,omitempty"`
	Sample   int       `json:"sample,omitempty"`
	Messages []Message `json:"messages,omitempty"`
	Tools    []string  `json:"tools,omitempty"`
	Reply    *Reply    `json:"reply,omitempty"`
	Error    *Error    `json:"error,omitempty"`
	// Stopped says that the budget allowed no call, so a replay ends there too.
	Stopped *BudgetError `json:"stopped,omitempty"`
	Vector  []float32    `json:"vector,omitempty"`
}

// volatile matches what differs between two runs of the same failing test.
var volatile = regexp.MustCompile(strings.Join([]string{
	`(?:/private)?/(?:tmp|var/tmp|var/folders)/(?:[^\s/"':]+/)*`, // temporary folders
	`\b0x[0-9a-fA-F]{6,}\b`,                           // addresses
	`@[0-9a-f]{6,8}\b`,                                // Java's identity hashes
	`\b\d+(?:\.\d+)? ?(?:ns|µs|ms|s|secs?|seconds)\b`, // durations
	`\bgoroutine \d+`,
	`(?m:[ \t\r]+$)`,
}, "|"))

func digest(parts ...any) string {
	encoded, _ := json.Marshal(parts)
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:16])
}

// key identifies a request by its normalised prompt and its sample.
func (r Request) key() string {
	parts := []any{r.Sample, r.toolNames()}
	for _, m := range r.Messages {
		parts = append(parts, m.Role, strings.TrimSpace(volatile.ReplaceAllString(m.Text, "")))
		for _, call := range m.Calls {
			parts = append(parts, call.Name, call.Arguments)
		}
	}
	return digest(parts...)
}

func (r Request) toolNames() []string {
	var names []string
	for _, tool := range r.Tools {
		names = append(names, tool.Name)
	}
	return names
}

// A Recorder appends every call to a file that a Replay can answer from. A nil
// Recorder records nothing.
type Recorder struct {
	mu   sync.Mutex
	file *os.File
}

// NewRecorder opens the recording at path, or starts one. It refuses to append
// to any other kind of file.
func NewRecorder(path string) (*Recorder, error) {
	const next = "Give --record a new file in a folder that you can write to."
	var whole int
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if _, whole, err = readRecording(path); err != nil {
			return nil, advice.Wrap(err, next)
		}
		if err := os.Truncate(path, int64(whole)); err != nil {
			return nil, advice.Wrap(err, next)
		}
	}
	// Prompts hold source code, so the file is the user's alone.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil && whole > 0 {
		_, err = file.WriteString("\n")
	}
	if err != nil {
		return nil, advice.Wrap(err, next)
	}
	return &Recorder{file: file}, nil
}

// Close closes the file. Every call is written as it ends, so nothing is lost without it.
func (r *Recorder) Close() error {
	if r == nil {
		return nil
	}
	return r.file.Close()
}

func (r *Recorder) chat(model string, req Request, reply Reply, failure error) error {
	if r == nil {
		return nil
	}
	e := entry{
		Key: req.key(), Model: model, Step: req.Step, Sample: req.Sample,
		Messages: req.Messages, Tools: req.toolNames(), Reply: &reply,
	}
	e.Error, _ = errors.AsType[*Error](failure)
	e.Stopped, _ = errors.AsType[*BudgetError](failure)
	return r.write(e)
}

func (r *Recorder) embeddings(model string, texts []string, vectors [][]float32) error {
	if r == nil {
		return nil
	}
	for i, text := range texts {
		if err := r.write(entry{Key: digest(text), Model: model, Step: embedStep, Vector: vectors[i]}); err != nil {
			return err
		}
	}
	return nil
}

func (r *Recorder) write(e entry) error {
	e.Version = recordingVersion
	r.mu.Lock()
	defer r.mu.Unlock()
	encoder := json.NewEncoder(r.file)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(e); err != nil {
		return advice.Wrap(fmt.Errorf("recording a model call: %w", err), "Free some space, or run without --record.")
	}
	return nil
}
