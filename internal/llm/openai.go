package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

type openAI struct {
	options []option.RequestOption
	// newLimit chooses max_completion_tokens. OpenAI's reasoning models refuse max_tokens, also on Azure and behind
	// gateways, while Ollama ignores the newer name.
	newLimit atomic.Bool
}

// newOpenAI avoids openai.NewClient, which takes keys and headers from the environment to any endpoint.
func newOpenAI(c *Client) *openAI {
	options := []option.RequestOption{
		option.WithBaseURL(c.config.endpoint()), option.WithHTTPClient(c.http), option.WithMaxRetries(c.config.Retries),
	}
	if c.key != "" {
		options = append(options, option.WithAPIKey(c.key))
	}
	o := &openAI{options: options}
	o.newLimit.Store(c.config.isMakers())
	return o
}

func (o *openAI) complete(ctx context.Context, request Request) (Reply, error) {
	params := openai.ChatCompletionNewParams{Model: request.Model}
	for _, m := range request.Messages {
		params.Messages = append(params.Messages, openAIMessage(m))
	}
	for _, tool := range request.Tools {
		definition := openai.FunctionDefinitionParam{Name: tool.Name, Description: openai.String(tool.Description), Parameters: tool.schema()}
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(definition))
	}
	if request.Temperature != nil {
		params.Temperature = openai.Float(*request.Temperature)
	}
	if request.ReplySchema != nil {
		params.ResponseFormat.OfJSONSchema = &openai.ResponseFormatJSONSchemaParam{
			JSONSchema: openai.ResponseFormatJSONSchemaJSONSchemaParam{Name: "reply", Strict: openai.Bool(true), Schema: request.ReplySchema},
		}
	}
	if request.MaxTokens > 0 && o.newLimit.Load() {
		params.MaxCompletionTokens = openai.Int(int64(request.MaxTokens))
	} else if request.MaxTokens > 0 {
		params.MaxTokens = openai.Int(int64(request.MaxTokens))
	}

	service := openai.NewChatCompletionService(o.options...)
	completion, err := service.New(ctx, params)
	if refusal, ok := errors.AsType[*openai.Error](err); ok && params.MaxTokens.Valid() && strings.Contains(refusal.Message, "'max_completion_tokens' instead") {
		o.newLimit.Store(true)
		return o.complete(ctx, request)
	} else if err != nil {
		return Reply{}, err
	}
	if completion == nil || len(completion.Choices) == 0 {
		return Reply{}, errors.New("it has no choices")
	}
	choice := completion.Choices[0]
	if BrokeOff(choice.FinishReason) {
		return Reply{}, errors.New("it broke off")
	}
	reply := Reply{
		Text:      cmp.Or(choice.Message.Content, choice.Message.Refusal),
		Truncated: choice.FinishReason == "length",
		Refused:   choice.FinishReason == "content_filter" || choice.Message.Refusal != "",
		Usage:     Usage{int(completion.Usage.PromptTokens), int(completion.Usage.CompletionTokens)},
	}
	for _, call := range choice.Message.ToolCalls {
		reply.Calls = append(reply.Calls, Call{call.ID, call.Function.Name, call.Function.Arguments})
	}
	return reply, nil
}

// BrokeOff reports whether a finish reason is one with which vLLM or a gateway sends, with status 200, a reply that failed.
func BrokeOff(finishReason string) bool { return finishReason == "error" || finishReason == "abort" }

func openAIMessage(m Message) openai.ChatCompletionMessageParamUnion {
	switch m.Role {
	case System:
		return openai.SystemMessage(m.Text)
	case ToolResult:
		return openai.ToolMessage(m.Text, m.CallID)
	case Assistant:
		var message openai.ChatCompletionAssistantMessageParam
		if m.Text != "" || len(m.Calls) == 0 {
			message.Content.OfString = openai.String(m.Text)
		}
		for _, call := range m.Calls {
			message.ToolCalls = append(message.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{
				OfFunction: &openai.ChatCompletionMessageFunctionToolCallParam{
					ID:       call.ID,
					Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Tool, Arguments: cmp.Or(call.Arguments, "{}")},
				},
			})
		}
		return openai.ChatCompletionMessageParamUnion{OfAssistant: &message}
	default:
		return openai.UserMessage(m.Text)
	}
}

func (o *openAI) embed(ctx context.Context, model string, texts []string) (vectors [][]float32, usage Usage, err error) {
	// OpenAI takes 2,048 texts or 300,000 tokens at once, and local servers far fewer.
	const batchSize = 32
	service := openai.NewEmbeddingService(o.options...)
	for batch := range slices.Chunk(texts, batchSize) {
		reply, err := service.New(ctx, openai.EmbeddingNewParams{
			Model: model, Input: openai.EmbeddingNewParamsInputUnion{OfArrayOfStrings: batch},
			EncodingFormat: openai.EmbeddingNewParamsEncodingFormatFloat,
		})
		if err != nil {
			return nil, usage, err
		}
		if reply == nil || len(reply.Data) != len(batch) {
			return nil, usage, fmt.Errorf("it lacks a vector for each of %d texts", len(batch))
		}
		usage.InputTokens += int(reply.Usage.PromptTokens)
		slices.SortStableFunc(reply.Data, func(a, b openai.Embedding) int { return cmp.Compare(a.Index, b.Index) })
		for _, item := range reply.Data {
			vector := make([]float32, len(item.Embedding))
			for i, value := range item.Embedding {
				vector[i] = float32(value)
			}
			if vectors = append(vectors, vector); len(vector) == 0 || len(vector) != len(vectors[0]) {
				return nil, usage, errors.New("its vectors are empty or differ in length")
			}
		}
	}
	return vectors, usage, nil
}

func (o *openAI) post(ctx context.Context, path string, _ http.Header, body []byte) (reply []byte, err error) {
	client := openai.Client{Options: o.options}
	err = client.Post(ctx, path, nil, &reply, option.WithRequestBody("application/json", body))
	return reply, err
}
