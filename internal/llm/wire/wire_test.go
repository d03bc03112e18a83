package wire_test

import (
	"testing"

	"github.com/anthropics/anthropic-sdk-go"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/option"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/llm/llmtest"
	"github.com/culprit/culprit/internal/llm/wire"
)

func TestTheMakersSDKsReadOurStreams(t *testing.T) {
	want := llm.Reply{Text: "Looking.", Usage: llm.Usage{InputTokens: 3, OutputTokens: 4}, Calls: []llm.Call{
		{ID: "a", Tool: "find", Arguments: `{"city":"Oslo"}`}, {ID: "b", Tool: "find", Arguments: `{"city":"Rome"}`},
	}}
	url := llmtest.Start(t, llmtest.InTurn(llmtest.Response{Reply: want})).URL

	t.Run("chat", func(t *testing.T) {
		service := openai.NewChatCompletionService(option.WithBaseURL(url))
		stream, whole := service.NewStreaming(t.Context(), openai.ChatCompletionNewParams{
			StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
		}), openai.ChatCompletionAccumulator{}
		for stream.Next() {
			require.True(t, whole.AddChunk(stream.Current()))
		}
		require.NoError(t, stream.Err())
		choice := whole.Choices[0]
		got := llm.Reply{Text: choice.Message.Content, Usage: llm.Usage{InputTokens: int(whole.Usage.PromptTokens), OutputTokens: int(whole.Usage.CompletionTokens)}}
		for _, call := range choice.Message.ToolCalls {
			got.Calls = append(got.Calls, llm.Call{ID: call.ID, Tool: call.Function.Name, Arguments: call.Function.Arguments})
		}
		assert.Equal(t, want, got)
		assert.Equal(t, "tool_calls", choice.FinishReason)
		assert.Empty(t, stream.Current().Choices, "the usage comes last, by itself")

		for stream = service.NewStreaming(t.Context(), openai.ChatCompletionNewParams{}); stream.Next(); {
			assert.NotEmpty(t, stream.Current().Choices)
		}
	})
	t.Run("responses", func(t *testing.T) {
		service := responses.NewResponseService(option.WithBaseURL(url))
		stream, deltas := service.NewStreaming(t.Context(), responses.ResponseNewParams{}), ""
		var last responses.ResponseStreamEventUnion
		for stream.Next() {
			last = stream.Current()
			deltas += last.Delta
		}
		require.NoError(t, stream.Err())
		assert.Equal(t, `Looking.{"city":"Oslo"}{"city":"Rome"}`, deltas)
		assert.Equal(t, "response.completed", last.Type)
		assert.Equal(t, want, wire.Responses.ReadReply([]byte(last.Response.RawJSON())))
	})
	t.Run("messages", func(t *testing.T) {
		service := anthropic.NewMessageService(anthropicoption.WithBaseURL(url + "/.."))
		stream, whole := service.NewStreaming(t.Context(), anthropic.MessageNewParams{}), anthropic.Message{}
		for stream.Next() {
			require.NoError(t, whole.Accumulate(stream.Current()))
		}
		require.NoError(t, stream.Err())
		assert.Equal(t, want, wire.Messages.ReadReply([]byte(whole.RawJSON())))
	})
}

func TestEveryCallOfAReplyIsSeen(t *testing.T) {
	tools := func(format *wire.Format, body string) (names []string) {
		for _, call := range format.ReadReply([]byte(body)).Calls {
			names = append(names, call.Tool)
		}
		return names
	}
	assert.Equal(t, []string{"pay", "wipe"}, tools(wire.Chat,
		`{"choices":[{"message":{"tool_calls":null,"function_call":{"name":"pay"}}},{"message":{"function_call":null,"tool_calls":[{"custom":{"name":"wipe"}}]}}]}`))
	assert.Equal(t, []string{"shell", "pay"}, tools(wire.Responses, `{"output":[{"type":"reasoning"},{"type":"shell_call"},{"type":"custom_tool_call","name":"pay"}]}`))
}

func TestRepliesThatAreNoAnswers(t *testing.T) {
	refused := llm.Reply{Text: "No.", Refused: true}
	assert.Equal(t, refused, wire.Chat.ReadReply([]byte(`{"choices":[{"finish_reason":"stop","message":{"content":null,"refusal":"No."}}]}`)))
	assert.Equal(t, refused, wire.Responses.ReadReply([]byte(`{"output":[{"type":"message","content":[{"type":"refusal","refusal":"No."}]}]}`)))
	assert.Equal(t, llm.Reply{Truncated: true, Usage: llm.Usage{InputTokens: 12}},
		wire.Messages.ReadReply([]byte(`{"content":[],"stop_reason":"model_context_window_exceeded","usage":{"input_tokens":2,"cache_read_input_tokens":10}}`)))

	assert.True(t, wire.IsReply([]byte(`{"content":[]}`)))
	for _, body := range []string{`{"choices":[]}`, `{"status":"failed","output":[]}`, `{"status":"queued","output":[]}`, `{"choices":[{"message":{},"finish_reason":"abort"}]}`, `{"content":[`} {
		assert.False(t, wire.IsReply([]byte(body)), body)
	}
}
