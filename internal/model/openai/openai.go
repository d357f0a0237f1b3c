// Package openai speaks the Chat Completions and Embeddings APIs, to OpenAI or
// to any compatible server.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/model/httpapi"
)

// KeyVariable is the environment variable that holds the key.
const KeyVariable = "OPENAI_API_KEY"

// A Provider is one model on one server. OpenAI caches long prompts unasked.
type Provider struct {
	name       string
	chat       sdk.ChatCompletionService
	embeddings sdk.EmbeddingService
	// newLimitName is set once the server has refused max_tokens. That name is
	// tried first because older servers ignore the new one, and the budget with it.
	newLimitName atomic.Bool
}

// New returns a provider that reads nothing from the environment.
func New(server httpapi.Server) *Provider {
	options := []option.RequestOption{
		option.WithEnvironmentProduction(),
		option.WithHTTPClient(httpapi.Client(KeyVariable)),
		option.WithMaxRetries(0),
	}
	if server.BaseURL != "" {
		options = append(options, option.WithBaseURL(server.BaseURL))
	}
	if server.Key != "" {
		options = append(options, option.WithAPIKey(server.Key))
	}
	return &Provider{
		name:       server.Model,
		chat:       sdk.NewChatCompletionService(options...),
		embeddings: sdk.NewEmbeddingService(options...),
	}
}

// NativeTools is true: the protocol has them, though a server may refuse.
func (*Provider) NativeTools() bool { return true }

// Complete makes one chat completion.
func (p *Provider) Complete(ctx context.Context, req model.Request) (model.Reply, error) {
	newName := p.newLimitName.Load()
	completion, err := p.chat.New(ctx, p.params(req, newName))
	if err == nil {
		return reply(completion)
	}
	failed := httpapi.Failure(err)
	if !newName && refusesMaxTokens(failed) {
		p.newLimitName.Store(true)
		return p.Complete(ctx, req)
	}
	return model.Reply{}, failed
}

func refusesMaxTokens(e *model.Error) bool {
	return e.Fault == model.Unusable && !e.MaybeBilled &&
		(strings.Contains(e.Message, "max_tokens") || strings.Contains(e.Message, "max_completion_tokens"))
}

func (p *Provider) params(req model.Request, newLimitName bool) sdk.ChatCompletionNewParams {
	params := sdk.ChatCompletionNewParams{Model: p.name}
	if newLimitName {
		params.MaxCompletionTokens = sdk.Int(int64(req.MaxTokens))
	} else {
		params.MaxTokens = sdk.Int(int64(req.MaxTokens))
	}
	if req.Temperature != nil {
		params.Temperature = sdk.Float(*req.Temperature)
	}
	for _, m := range req.Messages {
		params.Messages = append(params.Messages, message(m))
	}
	for _, tool := range req.Tools {
		params.Tools = append(params.Tools, sdk.ChatCompletionFunctionTool(shared.FunctionDefinitionParam{
			Name: tool.Name, Description: sdk.String(tool.Description), Parameters: tool.Schema(),
		}))
	}
	return params
}

func message(m model.Message) sdk.ChatCompletionMessageParamUnion {
	switch m.Role {
	case model.System:
		return sdk.SystemMessage(m.Text)
	case model.User:
		return sdk.UserMessage(m.Text)
	case model.ToolResult:
		return sdk.ToolMessage(m.Text, m.CallID)
	}
	turn := sdk.AssistantMessage(m.Text)
	for _, call := range m.Calls {
		arguments, _ := json.Marshal(call.Arguments)
		turn.OfAssistant.ToolCalls = append(turn.OfAssistant.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{
			OfFunction: &sdk.ChatCompletionMessageFunctionToolCallParam{
				ID:       call.ID,
				Function: sdk.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: string(arguments)},
			},
		})
	}
	return turn
}

func reply(completion *sdk.ChatCompletion) (model.Reply, error) {
	if completion == nil {
		return model.Reply{}, httpapi.Unreadable("it is empty")
	}
	usage, cache := completion.Usage, completion.Usage.PromptTokensDetails
	r := model.Reply{Tokens: model.Tokens{
		Input:      int(max(0, usage.PromptTokens-cache.CachedTokens-cache.CacheWriteTokens)),
		CacheRead:  int(cache.CachedTokens),
		CacheWrite: int(cache.CacheWriteTokens),
		// Some servers count reasoning in the total alone.
		Output: int(max(usage.CompletionTokens, usage.TotalTokens-usage.PromptTokens)),
	}}
	if len(completion.Choices) == 0 {
		failed := httpapi.Unreadable("it has no choices")
		// Usage shows that this is the right kind of server.
		failed.FatalIfFirst = r.Tokens.Total() == 0
		return r, failed
	}
	choice := completion.Choices[0]
	if choice.Message.Refusal != "" || choice.FinishReason == "content_filter" {
		return r, &model.Error{Fault: model.Unusable, Message: "the model refused: " + cmp.Or(choice.Message.Refusal, "content filter"), MaybeBilled: true}
	}
	r.Text, r.Truncated = choice.Message.Content, choice.FinishReason == "length"
	for _, call := range choice.Message.ToolCalls {
		r.Calls = append(r.Calls, model.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: model.ParseArguments([]byte(call.Function.Arguments))})
	}
	return r, nil
}

// Embed makes one call to the embeddings endpoint.
func (p *Provider) Embed(ctx context.Context, texts []string) ([][]float32, model.Tokens, error) {
	response, err := p.embeddings.New(ctx, sdk.EmbeddingNewParams{
		Model:          p.name,
		Input:          sdk.EmbeddingNewParamsInputUnion{OfArrayOfStrings: texts},
		EncodingFormat: sdk.EmbeddingNewParamsEncodingFormatFloat,
	})
	if err != nil {
		return nil, model.Tokens{}, httpapi.Failure(err)
	}
	if response == nil {
		return nil, model.Tokens{}, httpapi.Unreadable("it is empty")
	}
	vectors := make([][]float32, len(response.Data))
	for i, item := range response.Data {
		if item.JSON.Index.Valid() && 0 <= item.Index && int(item.Index) < len(vectors) {
			i = int(item.Index)
		}
		vectors[i] = make([]float32, len(item.Embedding))
		for j, x := range item.Embedding {
			vectors[i][j] = float32(x)
		}
	}
	return vectors, model.Tokens{Input: int(response.Usage.PromptTokens)}, nil
}
