package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

type openAI struct {
	options  []option.RequestOption
	isMakers bool
}

// newOpenAI avoids openai.NewClient, which takes keys and headers from the environment to any endpoint.
func newOpenAI(c *Client) *openAI {
	options := []option.RequestOption{
		option.WithBaseURL(c.config.endpoint()), option.WithHTTPClient(c.http), option.WithMaxRetries(c.config.Retries),
	}
	if c.key != "" {
		options = append(options, option.WithAPIKey(c.key))
	}
	return &openAI{options, c.config.isMakers()}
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
	// OpenAI's reasoning models refuse the older name, and some compatible servers ignore the newer.
	if request.MaxTokens > 0 && o.isMakers {
		params.MaxCompletionTokens = openai.Int(int64(request.MaxTokens))
	} else if request.MaxTokens > 0 {
		params.MaxTokens = openai.Int(int64(request.MaxTokens))
	}

	service := openai.NewChatCompletionService(o.options...)
	completion, err := service.New(ctx, params)
	if err != nil {
		return Reply{}, err
	}
	if completion == nil || len(completion.Choices) == 0 {
		return Reply{}, errors.New("it has no choices")
	}
	choice := completion.Choices[0]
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

func (o *openAI) post(ctx context.Context, path string, body []byte) (reply []byte, err error) {
	client := openai.Client{Options: o.options}
	err = client.Post(ctx, path, nil, &reply, option.WithRequestBody("application/json", body))
	return reply, err
}
