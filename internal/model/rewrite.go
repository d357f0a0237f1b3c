package model

import "slices"

func rewriteMessages(messages []Message, rewrite func(string) string) []Message {
	messages = slices.Clone(messages)
	for i, message := range messages {
		messages[i].Text, messages[i].Calls = rewrite(message.Text), rewriteCalls(message.Calls, rewrite)
	}
	return messages
}

func rewriteReply(reply Reply, rewrite func(string) string) Reply {
	reply.Text, reply.Calls = rewrite(reply.Text), rewriteCalls(reply.Calls, rewrite)
	return reply
}

func rewriteCalls(calls []ToolCall, rewrite func(string) string) []ToolCall {
	calls = slices.Clone(calls)
	for i, call := range calls {
		calls[i].Arguments = make(map[string]string, len(call.Arguments))
		for name, value := range call.Arguments {
			calls[i].Arguments[name] = rewrite(value)
		}
	}
	return calls
}
