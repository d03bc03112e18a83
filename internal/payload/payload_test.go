package payload

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/run"
)

func describe(m *run.Message) string {
	if m == nil {
		return "nothing"
	}
	var parts []string
	if m.Text != nil {
		parts = append(parts, [...]string{"user", "system", "assistant", "tool"}[m.Role]+": "+m.Text.Value)
	}
	for _, call := range m.Calls {
		parts = append(parts, fmt.Sprintf("call %s %s %s", call.ID, call.Tool, gjson.Get(call.Arguments.String(), "@ugly").Raw))
	}
	for _, result := range m.Results {
		parts = append(parts, fmt.Sprintf("result %s %s", result.CallID, result.Content))
	}
	return strings.Join(parts, "; ")
}

func messages(history *run.History) (all []string) {
	for ; history != nil; history = history.Previous {
		all = append(all, describe(history.Message))
	}
	slices.Reverse(all)
	return all
}

const schema = `{"type":"object","properties":{"port":{"type":"string"}}}`

// shapes holds one exchange as each provider writes it: a request with a question, a call and its result,
// then a reply that asks for a tool, and an answer that was cut off.
var shapes = []struct{ name, request, asks, answers string }{
	{
		"GenAI",
		`{"system":[{"type":"text","content":"Be brief."}],"tools":[{"type":"function","name":"tide","parameters":` + schema + `}],"messages":[
			{"role":"user","parts":[{"type":"text","content":"High tide?"}]},
			{"role":"assistant","parts":[{"type":"reasoning","content":"hm"},{"type":"tool_call","id":"c1","name":"tide","arguments":{"port":"Oban"}}]},
			{"role":"tool","parts":[{"type":"tool_call_response","id":"c1","response":"06:12"}]}]}`,
		`[{"role":"assistant","parts":[{"type":"tool_call","id":"c1","name":"tide","arguments":"{\"port\":\"Oban\"}"}],"finish_reason":"tool_call"}]`,
		`[{"role":"assistant","parts":[{"type":"text","content":"At six"}],"finish_reason":"length"}]`,
	},
	{
		"OpenAI chat",
		`{"model":"m","tools":[{"type":"function","function":{"name":"tide","parameters":` + schema + `}}],"messages":[
			{"role":"developer","content":"Be brief."},
			{"role":"user","content":[{"type":"text","text":"High tide?"},{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}]},
			{"role":"assistant","content":null,"tool_calls":[{"id":"c1","type":"function","function":{"name":"tide","arguments":"{\"port\":\"Oban\"}"}}]},
			{"role":"tool","tool_call_id":"c1","content":"06:12"}]}`,
		`{"id":"r","choices":[{"message":{"role":"assistant","content":null,"function_call":null,
			"tool_calls":[{"id":"c1","type":"function","function":{"name":"tide","arguments":"{\"port\":\"Oban\"}"}}]}}]}`,
		`{"choices":[{"finish_reason":"length","message":{"role":"assistant","content":"At six"}},{"message":{"role":"assistant","content":"unused"}}]}`,
	},
	{
		"OpenAI Responses",
		`{"instructions":"Be brief.","tools":[{"type":"function","name":"tide","parameters":` + schema + `}],"input":[
			{"role":"user","content":[{"type":"input_text","text":"High tide?"}]},{"type":"reasoning","id":"rs","summary":[]},
			{"type":"function_call","id":"fc","call_id":"c1","name":"tide","arguments":"{\"port\":\"Oban\"}"},
			{"type":"function_call_output","call_id":"c1","output":"06:12"}]}`,
		`{"object":"response","output":[{"type":"function_call","id":"fc","call_id":"c1","name":"tide","arguments":"{\"port\":\"Oban\"}"}],"text":{"format":{"type":"text"}}}`,
		`{"incomplete_details":{"reason":"max_output_tokens"},"output":[{"type":"web_search_call","id":"ws"},
			{"type":"message","role":"assistant","content":[{"type":"output_text","text":"At six","annotations":[]}]}]}`,
	},
	{
		"Anthropic",
		`{"system":"Be brief.","tools":[{"name":"tide","input_schema":` + schema + `}],"messages":[{"role":"user","content":"High tide?"},
			{"role":"assistant","content":[{"type":"thinking","thinking":"hm"},{"type":"tool_use","id":"c1","name":"tide","input":{"port":"Oban"}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","content":[{"type":"text","text":"06:12"}]}]}]}`,
		`{"type":"message","role":"assistant","content":[{"type":"tool_use","id":"c1","name":"tide","input":{"port":"Oban"}}],"stop_reason":"tool_use"}`,
		`{"type":"message","role":"assistant","stop_reason":"max_tokens",
			"content":[{"type":"server_tool_use","id":"s","name":"web_search","input":{"query":"tide"}},{"type":"text","text":"At six"}]}`,
	},
	{
		"Gemini",
		`{"systemInstruction":{"parts":[{"text":"Be brief."}]},"tools":[{"functionDeclarations":[{"name":"tide","parameters":` + schema + `}]}],"contents":[
			{"role":"user","parts":[{"text":"High tide?"},{"inlineData":{"mimeType":"image/png","data":"AAAA"}}]},
			{"role":"model","parts":[{"text":"hm","thought":true},{"functionCall":{"id":"c1","name":"tide","args":{"port":"Oban"}}}]},
			{"role":"user","parts":[{"functionResponse":{"id":"c1","name":"tide","response":{"result":"06:12"}}}]}]}`,
		`{"candidates":[{"content":{"role":"model","parts":[{"functionCall":{"id":"c1","name":"tide","args":{"port":"Oban"}}}]},"finishReason":"STOP"}]}`,
		`{"candidates":[{"content":{"role":"model","parts":[{"text":"At six"}]},"finishReason":"MAX_TOKENS"}]}`,
	},
	{
		"Gemini in snake case",
		`{"config":{"system_instruction":"Be brief.","tools":[{"function_declarations":[{"name":"tide","parameters":` + schema + `}]}]},"contents":[
			{"parts":[{"function_call":null,"inline_data":null,"text":"High tide?","thought":null}],"role":"user"},
			{"parts":[{"function_call":{"id":"c1","name":"tide","args":{"port":"Oban"}},"text":null}],"role":"model"},
			{"parts":[{"function_response":{"id":"c1","name":"tide","response":{"output":"06:12"}}}],"role":"user"}]}`,
		`{"content":{"parts":[{"function_call":{"id":"c1","name":"tide","args":{"port":"Oban"}}}],"role":"model"}}`,
		`{"content":{"parts":[{"text":"At six"}],"role":"model"},"finish_reason":"FinishReason.MAX_TOKENS"}`,
	},
	{
		"Bedrock",
		`{"system":[{"text":"Be brief."},{"cachePoint":{"type":"default"}}],"toolConfig":{"tools":[{"toolSpec":{"name":"tide","inputSchema":{ "json":` + schema + `}}}]},
			"messages":[{"role":"user","content":[{"text":"High tide?"}]},
			{"role":"assistant","content":[{"toolUse":{"toolUseId":"c1","name":"tide","input":{"port":"Oban"}}}]},
			{"role":"user","content":[{"toolResult":{"toolUseId":"c1","status":"success","content":[{"text":"06:12"}]}}]}]}`,
		`{"output":{"message":{"role":"assistant","content":[{"toolUse":{"toolUseId":"c1","name":"tide","input":{"port":"Oban"}}}]}},"stopReason":"tool_use"}`,
		`{"output":{"message":{"role":"assistant","content":[{"reasoningContent":{"reasoningText":{"text":"hm"}}},{"text":"At six"}]}},"stopReason":"max_tokens"}`,
	},
	{
		"LangChain JS",
		`{"tools":[{"function":{"name":"tide","parameters":` + schema + `}}],"messages":[[
			{"lc":1,"type":"constructor","id":["langchain_core","messages","SystemMessage"],"kwargs":{"content":"Be brief."}},
			{"lc":1,"type":"constructor","id":["langchain_core","messages","HumanMessage"],"kwargs":{"content":"High tide?"}},
			{"lc":1,"type":"constructor","id":["langchain_core","messages","AIMessage"],
				"kwargs":{"content":"","tool_calls":[{"name":"tide","args":{"port":"Oban"},"id":"c1","type":"tool_call"}],"invalid_tool_calls":[]}},
			{"lc":1,"type":"constructor","id":["langchain_core","messages","ToolMessage"],"kwargs":{"id":"m4","content":"06:12","tool_call_id":"c1"}}]]}`,
		`{"generations":[[{"text":"","message":{"lc":1,"id":["langchain_core","messages","AIMessage"],
			"kwargs":{"content":"","tool_calls":[],"invalid_tool_calls":[{"name":"tide","args":"{\"port\":\"Oban\"}","id":"c1"}]}}}]]}`,
		`{"generations":[[{"text":"At six","generationInfo":{"finish_reason":"length"}}]]}`,
	},
	{
		"LangChain Python",
		`{"tools":[{"function":{"name":"tide","parameters":` + schema + `}}],"messages":[{"type":"system","data":{"content":"Be brief."}},["user","High tide?"],
			{"content":"","type":"ai","additional_kwargs":{"tool_calls":[{"id":"c1","function":{"name":"tide","arguments":"{\"port\":\"Oban\"}"}}]}},
			{"content":"06:12","type":"tool","name":"tide","id":"m4","tool_call_id":"c1","status":"success"}]}`,
		`{"content":"","type":"ai","tool_calls":[{"name":"tide","args":{"port":"Oban"},"id":"c1"}]}`,
		`{"content":"At six","response_metadata":{"finish_reason":"length"},"type":"ai","tool_calls":[]}`,
	},
	{
		"Vercel",
		`{"system":"Be brief.","tools":["{\"name\":\"tide\",\"inputSchema\":{\"type\":\"object\",\"properties\":{\"port\":{\"type\":\"string\"}}}}"],"messages":[
			{"role":"user","content":[{"type":"text","text":"High tide?"}]},
			{"role":"assistant","content":[{"type":"tool-call","toolCallId":"c1","toolName":"tide","input":{"port":"Oban"}}]},
			{"role":"tool","content":[{"type":"tool-result","toolCallId":"c1","toolName":"tide","output":{"type":"text","value":"06:12"}}]}]}`,
		`[{"toolCallId":"c1","toolName":"tide","args":"{\"port\":\"Oban\"}"}]`,
		`{"finishReason":"length","text":"At six"}`,
	},
	{
		"Genkit",
		`{"tools":[{"name":"tide","inputSchema":` + schema + `}],"messages":[{"role":"system","content":[{"text":"Be brief."}]},
			{"role":"user","content":[{"text":"High tide?"}]},{"role":"model","content":[{"toolRequest":{"ref":"c1","name":"tide","input":{"port":"Oban"}}}]},
			{"role":"tool","content":[{"toolResponse":{"ref":"c1","name":"tide","output":"06:12"}}]}]}`,
		`{"message":{"role":"model","content":[{"toolRequest":{"ref":"c1","name":"tide","input":{"port":"Oban"}}}]},"finishReason":"stop"}`,
		`{"message":{"role":"model","content":[{"text":"At six"}]},"finishReason":"length"}`,
	},
	{
		"printed by Python",
		`{'tools': [{'name': 'tide', 'parameters': {'type': 'object', 'properties': {'port': {'type': 'string'}}}}], 'messages': [
			ChatMessage(role=<Role.SYSTEM: 'system'>, content='Be brief.', raw=None), {'role': 'user', 'content': "High tide?"},
			{'role': 'assistant', 'tool_calls': [{'id': 'c1', 'function': {'name': 'tide', 'arguments': {'port': 'Oban'}}}]},
			{'role': 'tool', 'tool_call_id': 'c1', 'content': '06:12'}]}`,
		`[{"role":"assistant","content":"ToolCall(arguments='{\"port\":\"Oban\"}', call_id='c1', name='tide', type='function_call', status=None)"}]`,
		`{"role":"assistant","content":"At six","raw":"Completion(choices=[Choice(finish_reason='length', index=0)])"}`,
	},
}

func TestEveryProvidersShapeReadsAlike(t *testing.T) {
	const call = `call c1 tide {"port":"Oban"}`
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) {
			var s Store
			request := s.Request(shape.request)
			got := messages(request.History)
			if request.Instructions != nil {
				got = append([]string{"system: " + request.Instructions.Value}, got...)
			}
			assert.Equal(t, []string{"system: Be brief.", "user: High tide?", call, "result c1 06:12"}, got)
			require.NotNil(t, request.Tools.Find("tide"))
			assert.JSONEq(t, schema, request.Tools.Find("tide").Schema.String())

			assert.Equal(t, call, describe(s.Reply(shape.asks).Message))
			answer := s.Reply(shape.answers)
			assert.Equal(t, "assistant: At six", describe(answer.Message))
			assert.Equal(t, run.FinishLength, answer.Finish)
		})
	}
}

func TestResultLosesItsWrappers(t *testing.T) {
	for raw, want := range map[string]string{
		`"06:12"`:                 "06:12",
		`[{"json":{"height":4}}]`: `{"height":4}`,
		`{"content":[{"type":"text","text":"06:12"}],"isError":false}`:        "06:12",
		`{"result":"{\"content\":[{\"type\":\"text\",\"text\":\"06:12\"}]}"}`: "06:12",
		`{"lc":1,"kwargs":{"content":"06:12","tool_call_id":"c1"}}`:           "06:12",
		`{"content":"06:12","example":false,"tool_call_id":"c1"}`:             "06:12",
		`content='it\'s 06:12' name='tide' tool_call_id='c1'`:                 "it's 06:12",
		`{"result":"06:12","port":"Oban"}`:                                    `{"result":"06:12","port":"Oban"}`,
		`{'port': 'Oban'}`:                                                    `{'port': 'Oban'}`,
		`[]`:                                                                  `[]`,
	} {
		result := new(Store).Result(raw)
		assert.Equal(t, want, result.Content.String(), raw)
		assert.False(t, result.IsError, raw)
	}
	for _, raw := range []string{
		`{"content":[{"type":"text","text":"shut"}],"isError":true}`, `{"type":"error-text","value":"shut"}`,
		`{"content":"shut","status":"error","tool_call_id":"c1"}`,
	} {
		result := new(Store).Result(raw)
		assert.Equal(t, "shut", result.Content.String(), raw)
		assert.True(t, result.IsError, raw)
	}
}

func TestArgumentsLoseTheirWrappers(t *testing.T) {
	const port = `{"port":"Oban"}`
	for _, raw := range []string{
		port, `"{\"port\":\"Oban\"}"`, `{'port': 'Oban'}`, `{"input":` + port + `}`, `{"args":[],"kwargs":` + port + `}`,
		`{"args":[` + port + `],"kwargs":{}}`, `{"tool_name":"tide","arguments":` + port + `}`,
	} {
		assert.Equal(t, port, new(Store).Arguments(raw).String(), raw)
	}
}

func TestSchemaOfPropertiesAlone(t *testing.T) {
	var s Store
	assert.JSONEq(t, schema, s.Schema(`{"port":{"type":"string"}}`).String())
	assert.JSONEq(t, schema, s.Schema(schema).String())
	assert.Nil(t, s.Schema(`{"port":"Oban"}`), "arguments are no schema")
}

func TestDocuments(t *testing.T) {
	var s Store
	for _, raw := range []string{
		`[{"id":"d1","content":"Tides","score":0.5}]`, `{"documents":[{"id":"d1","score":0.5,"content":[{"text":"Tides"}]}]}`,
		`[{"score":0.5,"node":{"id":"d1","text":"Tides"}}]`, `[{"lc":1,"kwargs":{"id":"d1","page_content":"Tides","score":0.5}}]`,
	} {
		assert.Equal(t, []run.Document{{ID: "d1", Content: s.Text("Tides"), Score: 0.5, Scored: true}}, s.Documents(raw), raw)
	}
	assert.Equal(t, []run.Document{}, s.Documents(`[]`))
	assert.Nil(t, s.Documents(`nothing found`))
}

func TestTextThatOnlyLooksLikePythonStaysText(t *testing.T) {
	for _, words := range []string{`Point(x=1, y=2)`, `Call(me='maybe`, `Total(net=4) is what you owe`} {
		var s Store
		assert.Equal(t, "assistant: "+words, describe(s.Compose(Fields{Role: run.RoleAssistant, Content: []string{words}})))
		assert.Equal(t, "assistant: "+words, describe(s.Reply(words).Message))
	}
}

func TestARepeatedHistoryIsStoredOnce(t *testing.T) {
	var s Store
	const start = `[{"role":"user","content":"one"},{"role":"assistant","content":"two"}`
	first := s.Request(start + `]`).History
	size := s.Size()
	assert.Same(t, first, s.Request(start+`]`).History)
	assert.Equal(t, size, s.Size())
	assert.Same(t, first, s.Request(start+`, {"role":"user","content":"three"}]`).History.Previous)
}

func TestDigestIgnoresSpacingAndKeyOrder(t *testing.T) {
	var s Store
	assert.Equal(t, Digest(s.Text(`{"a":1,"b":[2,3]}`)), Digest(s.Text(`{ "b": [2, 3], "a": 1.0 }`)))
	assert.NotEqual(t, Digest(s.Text(`{"a":1,"b":[2,3]}`)), Digest(s.Text(`{"a":1,"b":[3,2]}`)))
}
