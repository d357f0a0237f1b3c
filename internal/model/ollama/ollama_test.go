package ollama_test

import (
	"strings"
	"testing"

	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/model/httpapi"
	"github.com/darn/darn/internal/model/modeltest"
	"github.com/darn/darn/internal/model/ollama"
)

func connect(server *modeltest.Server) *model.Client {
	provider := ollama.New(httpapi.Server{BaseURL: server.URL + "/v1/", Model: "coder:7b"})
	return model.New(model.Config{Provider: provider, Embeddings: &model.EmbeddingConfig{Provider: provider}})
}

func ask(text string) model.Request {
	return model.Request{Messages: []model.Message{{Role: model.User, Text: text}}}
}

func TestTheContextHoldsTheWholePrompt(t *testing.T) {
	server := modeltest.Serve(t, modeltest.Response{Body: `{"message":{"content":"fixed","thinking":"hm"},"prompt_eval_count":30,"eval_count":4}`})
	client := connect(server)
	for i, c := range []struct{ prompt, size string }{{"short", "8192"}, {strings.Repeat("1,", 10000), "32768"}, {"short", "32768"}} {
		reply, err := client.Ask(t.Context(), ask(c.prompt))
		if err != nil || reply.Text != "fixed" || reply.Tokens.Total() != 34 {
			t.Fatalf("got %+v, %v", reply, err)
		}
		call := server.Calls()[i]
		if call.Path != "/api/chat" || call.Field("options") != `{"num_ctx":`+c.size+`,"num_predict":8192}` || call.Field("truncate") != "false" || call.Field("stream") != "false" {
			t.Errorf("call %d went to %s with options %s", i, call.Path, call.Field("options"))
		}
	}
}

func TestToolsAndEmbeddings(t *testing.T) {
	server := modeltest.Serve(t,
		modeltest.Response{Body: `{"message":{"tool_calls":[{"function":{"name":"read","arguments":{"path":"x"}}}]}}`},
		modeltest.Response{Status: 400, Body: `{"error":"coder:7b does not support tools"}`},
		modeltest.Response{Body: `{"embeddings":[[0.5,1]]}`})
	client := connect(server)
	reply, err := client.Ask(t.Context(), ask("fix"))
	if err != nil {
		t.Fatal(err)
	}
	_, err = client.Ask(t.Context(), model.Request{Messages: []model.Message{reply.Message(), reply.Calls[0].Result("1")}})
	want := `[{"content":"","role":"assistant","tool_calls":[{"function":{"arguments":{"path":"x"},"name":"read"}}]},{"content":"1","role":"tool","tool_name":"read"}]`
	if got := server.Calls()[1].Field("messages"); got != want || model.FaultOf(err) != model.NoTools || client.NativeTools() {
		t.Errorf("sent %s and got %v", got, err)
	}
	if vectors, err := client.Embedder().Embed(t.Context(), []string{"a"}); err != nil || vectors[0][0] != 0.5 || server.Calls()[2].Path != "/api/embed" {
		t.Errorf("got %v, %v", vectors, err)
	}
}
