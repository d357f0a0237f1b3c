// Package modeltest stands in for a model in tests. It proves plumbing, never a fix rate.
package modeltest

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/darn/darn/internal/model"
)

// A Model is a Provider that answers with a function and keeps what it was asked.
type Model struct {
	Answer func(model.Request) (model.Reply, error)
	Tools  bool

	mu       sync.Mutex
	requests []model.Request
}

// Replies returns a model that gives the texts in order, and then repeats the last.
func Replies(texts ...string) *Model {
	m := &Model{}
	m.Answer = func(model.Request) (model.Reply, error) {
		return model.Reply{Text: texts[min(len(m.Requests()), len(texts))-1]}, nil
	}
	return m
}

// Client returns a client of m without limits.
func (m *Model) Client() *model.Client {
	return model.New(model.Config{Name: "test:model", Provider: m, Backoff: 1})
}

// NativeTools returns m.Tools.
func (m *Model) NativeTools() bool { return m.Tools }

// Complete calls m.Answer.
func (m *Model) Complete(_ context.Context, req model.Request) (model.Reply, error) {
	m.mu.Lock()
	m.requests = append(m.requests, req)
	m.mu.Unlock()
	return m.Answer(req)
}

// Requests returns what m was asked, in order.
func (m *Model) Requests() []model.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Transcript joins the messages of a request.
func Transcript(req model.Request) string {
	var texts []string
	for _, m := range req.Messages {
		texts = append(texts, m.Text)
	}
	return strings.Join(texts, "\n")
}
