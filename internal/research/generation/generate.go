package generation

import (
	"context"
	"embed"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/model/prompt"
)

//go:embed prompts
var promptFiles embed.FS

// Prompts holds a template for each suite.
var Prompts = prompt.Set{Name: "generate", Files: promptFiles}

// A Generator asks a model for samples.
type Generator struct {
	// ClientFor returns a client with one problem's cap.
	ClientFor   func() *model.Client
	Templates   *prompt.Templates
	Temperature float64
	Rounds      int
}

// inFlight is above any sensible limit of a client's own.
const inFlight = 64

// Generate returns a sample of each problem for each round. A refusal is an empty
// sample. After an error, it returns the samples that were paid for along with it.
func (g Generator) Generate(ctx context.Context, s Suite, problems []*Problem) ([]Sample, error) {
	clients := make([]*model.Client, len(problems))
	for i := range clients {
		clients[i] = g.ClientFor()
	}
	var samples []Sample
	for round := range g.Rounds {
		replies := make([]*string, len(problems))
		// Calls in flight are left to finish when another fails.
		var group errgroup.Group
		group.SetLimit(inFlight)
		for i, p := range problems {
			group.Go(func() error {
				text, err := g.Templates.Render(s.Name, p)
				if err != nil {
					return err
				}
				reply, err := clients[i].Ask(ctx, model.Request{
					Step: "generate", Sample: round, Temperature: &g.Temperature, Messages: []model.Message{{Role: model.User, Text: text}},
				})
				if budget, ok := errors.AsType[*model.BudgetError](err); err == nil || model.CostsAttempt(err) || ok && budget.PerBug {
					replies[i], err = &reply.Text, nil
				}
				return err
			})
		}
		err := group.Wait()
		for i, reply := range replies {
			if reply != nil {
				samples = append(samples, Sample{Problem: problems[i], Text: *reply})
			}
		}
		if err != nil {
			return samples, err
		}
	}
	return samples, nil
}
