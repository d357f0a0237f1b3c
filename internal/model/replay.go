package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/darn/darn/internal/base/advice"
)

// A Replay is a Provider and an EmbeddingProvider that answers from a recording.
type Replay struct {
	recorded  map[string]entry
	tools     bool
	embedding string

	mu     sync.Mutex
	script []entry
}

// OpenReplay reads the recording at path. Of two entries for one prompt and
// sample, the later counts.
func OpenReplay(path string) (*Replay, error) {
	entries, _, err := readRecording(path)
	if err != nil {
		return nil, err
	}
	r := &Replay{recorded: map[string]entry{}}
	for _, e := range entries {
		if e.Key == "" {
			r.script = append(r.script, e)
		} else if _, known := r.recorded[e.Key]; !known || e.Stopped == nil {
			r.recorded[e.Key] = e
		}
		if e.Vector != nil {
			r.embedding = e.Model
		}
		r.tools = r.tools || len(e.Tools) > 0 || e.Reply != nil && len(e.Reply.Calls) > 0
	}
	return r, nil
}

// entryStart tells a first entry that was cut short from some other broken file.
var entryStart = regexp.MustCompile(`^\{"version":\d+,"key":"[0-9a-f]{32}"`)

// readRecording also returns where the last whole entry ends: a run that was
// killed may have left half of another.
func readRecording(path string) (entries []entry, whole int, err error) {
	const next = "Make a recording with --record FILE."
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, 0, advice.Wrap(err, next)
	}
	text := bytes.TrimPrefix(data, []byte("\ufeff"))
	decoder := json.NewDecoder(bytes.NewReader(text))
	for {
		var e entry
		err := decoder.Decode(&e)
		switch {
		case err == io.EOF, errors.Is(err, io.ErrUnexpectedEOF) && (len(entries) > 0 || entryStart.Match(text)):
			return entries, whole, nil
		case err != nil:
			return nil, 0, advice.Wrap(fmt.Errorf("%s: entry %d is not a recorded model call: %w", path, len(entries)+1, err), next)
		case e.Version > recordingVersion:
			return nil, 0, advice.Wrap(fmt.Errorf("%s is a recording of version %d, and this darn reads version %d", path, e.Version, recordingVersion), "Upgrade darn.")
		case e.Version < 1 || e.Reply == nil && e.Error == nil && e.Vector == nil:
			return nil, 0, advice.Wrap(fmt.Errorf(`%s: entry %d lacks "version" or "reply"`, path, len(entries)+1), next)
		}
		entries, whole = append(entries, e), len(data)-len(text)+int(decoder.InputOffset())
	}
}

// NativeTools reports whether the recorded run used tool calls.
func (r *Replay) NativeTools() bool { return r.tools }

// EmbeddingModel names the recorded run's embeddings endpoint, or is empty.
func (r *Replay) EmbeddingModel() string { return r.embedding }

// Complete returns the reply recorded for this prompt and sample, or else the
// next scripted reply for this step.
func (r *Replay) Complete(_ context.Context, req Request) (Reply, error) {
	e, ok := r.recorded[req.key()]
	if !ok {
		e, ok = r.nextScripted(req.Step)
	}
	if !ok {
		return Reply{}, missing(fmt.Sprintf("reply to this prompt (step %s, sample %d)", req.Step, req.Sample))
	}
	if e.Stopped != nil {
		return Reply{}, e.Stopped
	}
	var reply Reply
	if e.Reply != nil {
		reply = *e.Reply
	}
	if e.Error != nil {
		return reply, e.Error
	}
	return reply, nil
}

func (r *Replay) nextScripted(step string) (entry, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.script, func(e entry) bool { return e.Step == "" || e.Step == step })
	if i < 0 {
		return entry{}, false
	}
	e := r.script[i]
	r.script = slices.Delete(r.script, i, i+1)
	return e, true
}

// Embed returns the recorded vectors.
func (r *Replay) Embed(_ context.Context, texts []string) ([][]float32, Tokens, error) {
	var vectors [][]float32
	for _, text := range texts {
		e, ok := r.recorded[digest(text)]
		if !ok && len(strings.TrimSpace(text)) >= 2*shortestEmbedding {
			// The recorded run may have had to shorten it.
			return nil, Tokens{}, &Error{Fault: TooLong, Message: "the recording has no embedding of this text"}
		}
		if !ok {
			return nil, Tokens{}, missing("embedding of this text")
		}
		vectors = append(vectors, e.Vector)
	}
	return vectors, Tokens{}, nil
}

func missing(what string) error {
	return &Error{
		Fault:   Fatal,
		Message: "the recording has no " + what,
		Next:    "Replay with the code, flags, pool and prompts of the recorded run, or record it again.",
	}
}
