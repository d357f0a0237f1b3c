package model_test

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/model/modeltest"
)

// shortTexts embeds a text as its length, and refuses any over 500 bytes.
type shortTexts struct{}

func (shortTexts) Embed(_ context.Context, texts []string) (vectors [][]float32, _ model.Tokens, _ error) {
	for _, text := range texts {
		if len(text) > 500 {
			return nil, model.Tokens{}, &model.Error{Fault: model.TooLong}
		}
		vectors = append(vectors, []float32{float32(len(text))})
	}
	return vectors, model.Tokens{}, nil
}

func replay(t *testing.T, path string) *model.Client {
	t.Helper()
	r, err := model.OpenReplay(path)
	if err != nil {
		t.Fatal(err)
	}
	return model.New(model.Config{Name: "replay:x", Provider: r, Embeddings: &model.EmbeddingConfig{Name: r.EmbeddingModel(), Provider: r}})
}

func TestRecordAndReplay(t *testing.T) {
	const key = "my-model-key-123"
	path := filepath.Join(t.TempDir(), "run.jsonl")
	recorder, err := model.NewRecorder(path)
	if err != nil {
		t.Fatal(err)
	}
	defer recorder.Close()
	live := model.New(model.Config{
		Secrets: []string{key}, Recorder: recorder, Embeddings: &model.EmbeddingConfig{Name: "e", Provider: shortTexts{}},
		Provider: &modeltest.Model{Answer: func(req model.Request) (model.Reply, error) {
			if req.Sample == 2 {
				return model.Reply{}, &model.Error{Fault: model.TooLong, Message: "too long for " + key}
			}
			return model.Reply{Text: []string{"first", "second " + key}[req.Sample], Tokens: model.Tokens{Input: 5, Output: 7}}, nil
		}},
	})
	run := func(client *model.Client, prompt string) (got []any) {
		for sample := range 3 {
			req := ask(prompt)
			req.Sample = sample
			reply, err := client.Ask(t.Context(), req)
			got = append(got, reply.Text, reply.Tokens, model.FaultOf(err))
		}
		vectors, err := client.Embedder().Embed(t.Context(), []string{strings.Repeat("y", 300), strings.Repeat("x", 3000)})
		return append(got, vectors, err)
	}
	want := run(live, "<Foo at 0x7f3a2b10> in /tmp/darn-1/a.py \r\nfailed in 0.12s")
	if vectors := want[len(want)-2]; !reflect.DeepEqual(vectors, [][]float32{{301}, {401}}) {
		t.Errorf("only the long text should be shortened: %v", vectors)
	}
	if got := run(replay(t, path), "<Foo at 0x55aa00c8> in /tmp/darn-22/a.py\nfailed in 3.50s"); !reflect.DeepEqual(got, want) {
		t.Errorf("replayed %v, recorded %v", got, want)
	}
	if _, err := replay(t, path).Ask(t.Context(), ask("another prompt")); model.FaultOf(err) != model.Fatal || advice.Next(err) == "" {
		t.Errorf("an unrecorded prompt gave %v", err)
	}
	_, stopped := live.Scope(model.Limit{Tokens: 1}).Ask(t.Context(), ask("too dear"))
	if _, err := replay(t, path).Ask(t.Context(), ask("too dear")); err == nil || !reflect.DeepEqual(err, stopped) {
		t.Errorf("the recorded run ended with %v, and its replay with %v", stopped, err)
	}
	_, _ = live.Ask(t.Context(), ask("the key is "+key))
	if data, _ := os.ReadFile(path); strings.Contains(string(data), key) || !strings.Contains(string(data), "the key is REDACTED") {
		t.Errorf("the recording holds the key, or lacks the prompt:\n%s", data)
	}
}

func TestAScriptSurvivesEditorsAndKilledRuns(t *testing.T) {
	path := filepath.Join(testenv.Project(t, map[string]string{"s": "\ufeff" +
		`{"version":1,"step":"other","reply":{"text":"a"}}` + "\r\n\r\n" +
		`{"version":1,"step":"fix","reply":{"text":"b"}}` + "\r\n" + `{"version":1,"ke`}), "s")
	recorder, err := model.NewRecorder(path)
	if err != nil {
		t.Fatal(err)
	}
	defer recorder.Close()
	_, _ = model.New(model.Config{Provider: modeltest.Replies("c"), Recorder: recorder}).Ask(t.Context(), ask("known"))
	client := replay(t, path)
	for prompt, want := range map[string]string{"known": "c", "anything": "b"} {
		if got, err := client.Ask(t.Context(), ask(prompt)); got.Text != want {
			t.Errorf("%s: got %q, %v; want %q", prompt, got.Text, err, want)
		}
	}
}

func TestOtherFilesAreRefusedAndLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		"print('hello')\n":         "not a recorded model call",
		`{"name":"package"}`:       "lacks",
		`{"version":2,"reply":{}}`: "version 2",
	} {
		path := filepath.Join(testenv.Project(t, map[string]string{"f": text}), "f")
		_, replayErr := model.OpenReplay(path)
		_, recordErr := model.NewRecorder(path)
		for _, err := range []error{replayErr, recordErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %q", text, err, want)
			}
		}
		if after, _ := os.ReadFile(path); string(after) != text {
			t.Errorf("%q became %q", text, after)
		}
	}
}
