// Package anthropic speaks Anthropic's Messages API.
package anthropic

import (
	"context"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/model/httpapi"
)

// KeyVariable is the environment variable that holds the key.
const KeyVariable = "ANTHROPIC_API_KEY"

// A Provider is one model on one server.
type Provider struct {
	name     string
	messages sdk.MessageService
}

// New returns a provider that reads nothing from the environment.
func New(server httpapi.Server) *Provider {
	options := []option.RequestOption{
		option.WithEnvironmentProduction(),
		option.WithHTTPClient(httpapi.Client(KeyVariable)),
		option.WithMaxRetries(0),
		// Without one, the SDK refuses to wait for a long reply.
		option.WithRequestTimeout(httpapi.CallTimeout),
	}
	if server.BaseURL != "" {
		options = append(options, option.WithBaseURL(server.BaseURL))
	}
	if server.Key != "" {
		options = append(options, option.WithAPIKey(server.Key))
	}
	return &Provider{name: server.Model, messages: sdk.NewMessageService(options...)}
}

// NativeTools is true.
func (*Provider) NativeTools() bool { return true }

// Complete creates one message.
func (p *Provider) Complete(ctx context.Context, req model.Request) (model.Reply, error) {
	var options []option.RequestOption
	// 1 is the default, and the newer models refuse the field altogether.
	if t := req.Temperature; t != nil && *t != 1 {
		options = append(options, option.WithJSONSet("temperature", *t))
	}
	message, err := p.messages.New(ctx, p.params(req), options...)
	if err != nil {
		return model.Reply{}, httpapi.Failure(err)
	}
	if message == nil || !message.JSON.Content.Valid() {
		return model.Reply{}, httpapi.Unreadable("it has no content")
	}
	return reply(message)
}

func (p *Provider) params(req model.Request) sdk.MessageNewParams {
	params := sdk.MessageNewParams{Model: p.name, MaxTokens: int64(req.MaxTokens)}
	for i, m := range req.Messages {
		if m.Role == model.System {
			params.System = append(params.System, sdk.TextBlockParam{Text: m.Text})
			continue
		}
		content := blocks(m)
		if len(content) == 0 {
			continue
		}
		// A cache entry at the end serves this conversation's next turn, and the
		// next sample of the same prompt.
		if cache := content[len(content)-1].GetCacheControl(); cache != nil && i == len(req.Messages)-1 {
			*cache = sdk.NewCacheControlEphemeralParam()
		}
		switch last := len(params.Messages) - 1; {
		case m.Role == model.Assistant:
			params.Messages = append(params.Messages, sdk.NewAssistantMessage(content...))
		case last >= 0 && params.Messages[last].OfUser != nil:
			// The results of parallel calls must share one turn.
			user := params.Messages[last].OfUser
			user.Content = append(user.Content, content...)
		default:
			params.Messages = append(params.Messages, sdk.NewUserMessage(content...))
		}
	}
	for _, tool := range req.Tools {
		schema := tool.Schema()
		required, _ := schema["required"].([]string)
		params.Tools = append(params.Tools, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{
			Name: tool.Name, Description: sdk.String(tool.Description),
			InputSchema: sdk.ToolInputSchemaParam{Properties: schema["properties"], Required: required},
		}})
	}
	return params
}

// thinking is the signed reasoning that must come back before a turn's tool calls.
type thinking []sdk.ContentBlockParamUnion

func blocks(m model.Message) []sdk.ContentBlockParamUnion {
	if m.Role == model.ToolResult {
		return []sdk.ContentBlockParamUnion{sdk.NewToolResultBlock(m.CallID, m.Text, false)}
	}
	var content []sdk.ContentBlockParamUnion
	if signed, ok := m.Opaque.(thinking); ok && len(m.Calls) > 0 {
		content = append(content, signed...)
	}
	if m.Text != "" {
		content = append(content, sdk.NewTextBlock(m.Text))
	}
	for _, call := range m.Calls {
		content = append(content, sdk.NewToolUseBlock(call.ID, call.Arguments, call.Name))
	}
	return content
}

func reply(message *sdk.Message) (model.Reply, error) {
	usage := message.Usage
	r := model.Reply{
		Truncated: message.StopReason == sdk.StopReasonMaxTokens || message.StopReason == sdk.StopReasonModelContextWindowExceeded,
		Tokens: model.Tokens{
			Input: int(usage.InputTokens), Output: int(usage.OutputTokens),
			CacheRead: int(usage.CacheReadInputTokens), CacheWrite: int(usage.CacheCreationInputTokens),
		},
	}
	if message.StopReason == sdk.StopReasonRefusal {
		return r, &model.Error{Fault: model.Unusable, Message: "the model refused", MaybeBilled: true}
	}
	var signed thinking
	for _, block := range message.Content {
		switch block.Type {
		case "text":
			r.Text += block.Text
		case "tool_use":
			r.Calls = append(r.Calls, model.ToolCall{ID: block.ID, Name: block.Name, Arguments: model.ParseArguments(block.Input)})
		case "thinking", "redacted_thinking":
			signed = append(signed, block.ToParam())
		}
	}
	r.Opaque = signed
	return r, nil
}
