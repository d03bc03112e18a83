package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
)

// Anthropic's API requires a limit, and takes no temperature above 1.
const (
	anthropicMaxTokens      = 4096
	anthropicMaxTemperature = 1
)

type anthropicAPI struct{ options []option.RequestOption }

// newAnthropic avoids anthropic.NewClient, which looks for credentials in the environment and the home folder.
func newAnthropic(c *Client) *anthropicAPI {
	options := []option.RequestOption{
		option.WithBaseURL(c.config.endpoint()), option.WithHTTPClient(c.http), option.WithMaxRetries(c.config.Retries),
		// Only so that the SDK does not guess a time-out from max_tokens. The HTTP client's comes first.
		option.WithRequestTimeout(c.config.Timeout + 2*defaultTimeout),
	}
	if c.key != "" {
		options = append(options, option.WithAPIKey(c.key))
	}
	return &anthropicAPI{options}
}

func (a *anthropicAPI) complete(ctx context.Context, request Request) (Reply, error) {
	params := anthropic.MessageNewParams{Model: request.Model, MaxTokens: int64(cmp.Or(request.MaxTokens, anthropicMaxTokens))}
	params.System, params.Messages = anthropicMessages(request.Messages)
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.Description),
			InputSchema: anthropic.ToolInputSchemaParam{ExtraFields: tool.schema()},
		}})
	}
	var options []option.RequestOption
	if request.Temperature != nil {
		options = append(options, option.WithJSONSet("temperature", min(*request.Temperature, anthropicMaxTemperature)))
	}
	if request.ReplySchema != nil {
		options = append(options, option.WithJSONSet("output_config.format", map[string]any{"type": "json_schema", "schema": request.ReplySchema}))
	}

	service := anthropic.NewMessageService(a.options...)
	message, err := service.New(ctx, params, options...)
	if err != nil {
		return Reply{}, err
	}
	if message == nil || !message.JSON.Content.Valid() {
		return Reply{}, errors.New("it has no content")
	}
	usage := message.Usage
	reply := Reply{
		Truncated: message.StopReason == "max_tokens" || message.StopReason == "model_context_window_exceeded",
		Refused:   message.StopReason == "refusal",
		Usage:     Usage{int(usage.InputTokens + usage.CacheCreationInputTokens + usage.CacheReadInputTokens), int(usage.OutputTokens)},
	}
	for _, block := range message.Content {
		reply.Text += block.Text
		if block.Type == "tool_use" {
			reply.Calls = append(reply.Calls, Call{block.ID, block.Name, string(block.Input)})
		}
	}
	return reply, nil
}

// anthropicMessages joins neighbours of one role, because the results of parallel calls must share a message.
func anthropicMessages(messages []Message) (system []anthropic.TextBlockParam, turns []anthropic.MessageParam) {
	for _, m := range messages {
		var blocks []anthropic.ContentBlockParamUnion
		switch {
		case m.Role == ToolResult:
			result := &anthropic.ToolResultBlockParam{ToolUseID: m.CallID}
			if strings.TrimSpace(m.Text) != "" {
				result.Content = []anthropic.ToolResultBlockParamContentUnion{{OfText: &anthropic.TextBlockParam{Text: m.Text}}}
			}
			blocks = append(blocks, anthropic.ContentBlockParamUnion{OfToolResult: result})
		case strings.TrimSpace(m.Text) == "": // The API refuses a blank block.
		case m.Role == System:
			system = append(system, anthropic.TextBlockParam{Text: m.Text})
		default:
			blocks = append(blocks, anthropic.NewTextBlock(m.Text))
		}
		for _, call := range m.Calls {
			input := json.RawMessage(call.Arguments)
			if object(input) == nil {
				input = json.RawMessage("{}")
			}
			blocks = append(blocks, anthropic.NewToolUseBlock(call.ID, input, call.Tool))
		}
		role := anthropic.MessageParamRoleUser
		if m.Role == Assistant {
			role = anthropic.MessageParamRoleAssistant
		}
		if last := len(turns) - 1; last >= 0 && turns[last].Role == role {
			turns[last].Content = append(turns[last].Content, blocks...)
		} else if len(blocks) > 0 {
			turns = append(turns, anthropic.MessageParam{Role: role, Content: blocks})
		}
	}
	return system, turns
}

func (*anthropicAPI) embed(context.Context, string, []string) ([][]float32, Usage, error) {
	return nil, Usage{}, errors.New("provider anthropic has no embeddings: use an OpenAI-compatible endpoint")
}

func (a *anthropicAPI) post(ctx context.Context, path string, header http.Header, body []byte) (reply []byte, err error) {
	client := anthropic.Client{Options: a.options}
	options := []option.RequestOption{option.WithRequestBody("application/json", body)}
	for _, features := range header.Values("Anthropic-Beta") {
		options = append(options, option.WithHeaderAdd("Anthropic-Beta", features))
	}
	err = client.Post(ctx, path, nil, &reply, options...)
	return reply, err
}
