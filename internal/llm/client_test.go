package llm_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/llm/llmtest"
)

const key = "plainwordkey"

var hello = llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "Hello"}}}

func connect(t *testing.T, provider llm.Provider, script llmtest.Script, change ...func(*llm.Config)) (*llm.Client, *llmtest.Server) {
	server := llmtest.Start(t, script)
	config := server.Config()
	config.Provider, config.APIKey = provider, key
	for _, apply := range change {
		apply(&config)
	}
	client, err := llm.New(config)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client, server
}

func eachProvider(t *testing.T, test func(*testing.T, llm.Provider)) {
	for _, provider := range []llm.Provider{llm.OpenAI, llm.Anthropic} {
		t.Run(string(provider), func(t *testing.T) { test(t, provider) })
	}
}

func TestConversationsTravelBothWays(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llm.Provider) {
		want := llm.Reply{Text: "Looking.", Calls: []llm.Call{{"c3", "find", `{"city":"Oslo"}`}}, Usage: llm.Usage{InputTokens: 30, OutputTokens: 7}}
		client, server := connect(t, provider, llmtest.InTurn(llmtest.Response{Reply: want}))
		const schema = `{"type":"object","properties":{"zip":{"type":"string"},"city":{"type":"string"}},"required":["city"]}`
		request := llm.Request{Model: "scripted", Temperature: new(0.0), MaxTokens: 50, Messages: []llm.Message{
			{Role: llm.System, Text: "Be brief."},
			{Role: llm.User, Text: "Weather?"},
			{Role: llm.Assistant, Calls: []llm.Call{{"c1", "find", `{"city":"Rome"}`}, {"c2", "find", `{}`}}},
			{Role: llm.ToolResult, CallID: "c1", Text: "Sunny"},
			{Role: llm.ToolResult, CallID: "c2"},
			{Role: llm.User, Text: "And Oslo?"},
		}, Tools: []llm.Tool{{Name: "find", Description: "Finds.", Schema: json.RawMessage(schema)}}}

		reply, err := client.Complete(t.Context(), request)
		require.NoError(t, err)
		assert.Equal(t, want, reply)
		sent := server.Requests()[0]
		assert.JSONEq(t, schema, string(sent.Tools[0].Schema))
		assert.Contains(t, sent.Body, `{"zip":{"type":"string"},"city"`)
		sent.Tools[0].Schema = request.Tools[0].Schema
		assert.Equal(t, request, sent.Request)
		if provider == llm.Anthropic {
			assert.Equal(t, `["user","assistant","user"]`, gjson.Get(sent.Body, "messages.#.role").Raw)
		}

		_, err = client.Relay(t.Context(), map[llm.Provider]string{llm.OpenAI: "chat/completions", llm.Anthropic: "v1/messages"}[provider],
			http.Header{"Anthropic-Beta": {"new-thing"}, "Cookie": {"private"}}, []byte(sent.Body))
		require.NoError(t, err)
		assert.Equal(t, provider == llm.Anthropic, server.Requests()[1].Header.Get("Anthropic-Beta") == "new-thing")
		assert.Empty(t, server.Requests()[1].Header.Get("Cookie"))
		for _, got := range server.Requests() {
			assert.Equal(t, sent.Body, got.Body)
			assert.Contains(t, got.Header.Get("Authorization")+got.Header.Get("X-Api-Key"), key)
		}
	})
}

func TestFailures(t *testing.T) {
	quota := llmtest.Fail(429, "You exceeded your quota")
	quota.Code = "insufficient_quota"
	elsewhere := llmtest.Start(t, llmtest.InTurn(llmtest.Say("Hi")))
	for name, c := range map[string]struct {
		response llmtest.Response
		attempts int
		message  string
	}{
		"bad request":    {llmtest.Fail(400, "no such model"), 1, "answered 400: no such model"},
		"repeated key":   {llmtest.Fail(401, "wrong: "+key), 1, "wrong: [masked]"},
		"rate limit":     {llmtest.Fail(429, "slow down"), 3, "429: slow down"},
		"quota":          {quota, 1, "quota"},
		"a long wait":    {llmtest.Response{Status: 429, Header: http.Header{"Retry-After": {"3600"}}}, 1, "429"},
		"no /v1":         {llmtest.Response{Status: 404, Body: "404 page not found"}, 1, "end in /v1"},
		"broke off":      {llmtest.Response{Body: `{"choices":[{"finish_reason":"error","error":{"message":"upstream died"},"message":{"content":"The"}}]}`}, 1, "upstream died"},
		"overloaded":     {llmtest.Fail(529, "Overloaded"), 3, "529: Overloaded"},
		"error as words": {llmtest.Response{Status: 404, Body: `{"error":"model not found"}`}, 1, "model not found"},
		"web page":       {llmtest.Response{Body: "<html>"}, 1, "not a reply of this API"},
		"empty object":   {llmtest.Response{Body: "{}"}, 1, "not a reply of this API"},
		"null":           {llmtest.Response{Body: "null"}, 1, "not a reply of this API"},
		"redirect":       {llmtest.Response{Status: 307, Body: "{}", Header: http.Header{"Location": {elsewhere.URL + "/messages"}}}, 1, "307"},
	} {
		t.Run(name, func(t *testing.T) {
			eachProvider(t, func(t *testing.T, provider llm.Provider) {
				client, server := connect(t, provider, llmtest.InTurn(c.response))
				_, err := client.Complete(t.Context(), hello)
				var failure *llm.Error
				require.ErrorAs(t, err, &failure)
				assert.ErrorContains(t, err, c.message)
				assert.NotContains(t, fmt.Sprintf("%#v", err), key)
				assert.Len(t, server.Requests(), c.attempts)
			})
		})
	}
	assert.Empty(t, elsewhere.Requests())
}

func TestALimitOnTokensGoesByTheNameThatTheServerTakes(t *testing.T) {
	client, server := connect(t, llm.OpenAI, func(r llmtest.Request) llmtest.Response {
		if gjson.Get(r.Body, "max_tokens").Exists() {
			return llmtest.Fail(400, "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
		}
		return llmtest.Say("Hi")
	})
	for range 2 {
		_, err := client.Complete(t.Context(), llm.Request{Messages: hello.Messages, MaxTokens: 9})
		require.NoError(t, err)
	}
	require.Len(t, server.Requests(), 3)
	assert.Equal(t, 9, server.Requests()[2].MaxTokens)
}

func TestAReplySchemaIsDroppedOnlyWhereItIsRefused(t *testing.T) {
	const schema = `{"type":"object","properties":{"b":{},"a":{}}}`
	eachProvider(t, func(t *testing.T, provider llm.Provider) {
		tooLong, unknown, hi := llmtest.Fail(400, "too long"), llmtest.Fail(400, "unknown field"), llmtest.Say("Hi")
		client, server := connect(t, provider, llmtest.InTurn(tooLong, tooLong, hi, unknown, hi))
		for i := range 4 {
			_, err := client.Complete(t.Context(), llm.Request{Messages: hello.Messages, ReplySchema: json.RawMessage(schema)})
			require.Equal(t, i == 0, err != nil)
		}
		var sent []string
		for _, r := range server.Requests() {
			sent = append(sent, gjson.Get(r.Body, "[response_format.json_schema.schema,output_config.format.schema].0").Raw)
		}
		assert.Equal(t, []string{schema, "", schema, schema, "", ""}, sent)
	})
}

func TestIDsThatAProviderWouldRefuseAreRenamed(t *testing.T) {
	client, server := connect(t, llm.Anthropic, llmtest.InTurn(llmtest.Say("Hi")))
	request := hello
	for _, id := range []string{"call_0", "call_0", "functions.find:1", fmt.Sprintf("%041d", 1)} {
		request.Messages = append(request.Messages, llm.Message{Role: llm.Assistant, Calls: []llm.Call{{id, "find", "{}"}}}, llm.Message{Role: llm.ToolResult, CallID: id})
	}
	_, err := client.Complete(t.Context(), request)
	require.NoError(t, err)
	for _, path := range []string{"id", "tool_use_id"} {
		assert.JSONEq(t, `["call_0","c00000001","c00000002","c00000003"]`, gjson.Get(server.Requests()[0].Body, "messages.#.content.0."+path).Raw)
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llm.Provider) {
		t.Parallel()
		client, _ := connect(t, provider, llmtest.InTurn(llmtest.Response{Status: 429, Header: http.Header{"Retry-After": {"1"}}}, llmtest.Say("Hi")))
		start := time.Now()
		reply, err := client.Complete(t.Context(), hello)
		require.NoError(t, err)
		assert.Equal(t, "Hi", reply.Text)
		assert.GreaterOrEqual(t, time.Since(start), time.Second)
	})
}

func TestTimeouts(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llm.Provider) {
		t.Parallel()
		hang := llmtest.Response{Hang: true}
		client, _ := connect(t, provider, llmtest.InTurn(hang), func(c *llm.Config) { c.Timeout, c.Retries = 20*time.Millisecond, 0 })
		_, err := client.Complete(t.Context(), hello)
		assert.Equal(t, &llm.Error{Timeout: true, Message: "did not answer within 20ms"}, err)

		client, _ = connect(t, provider, llmtest.InTurn(hang, llmtest.Say("Hi")), func(c *llm.Config) { c.Timeout, c.Retries = time.Second, 5 })
		_, err = client.Complete(t.Context(), hello)
		require.NoError(t, err, "a time-out is retried")

		client, _ = connect(t, provider, llmtest.InTurn(hang))
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		_, err = client.Complete(ctx, hello)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestTheEnvironmentReachesNoOtherEndpoint(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_ADMIN_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"} {
		t.Setenv(name, "ambient")
	}
	_, err := llm.New(llm.DefaultConfig())
	require.ErrorIs(t, err, llm.ErrNotConfigured)
	eachProvider(t, func(t *testing.T, provider llm.Provider) {
		client, server := connect(t, provider, llmtest.InTurn(llmtest.Say("Hi")), func(c *llm.Config) { c.APIKey = "" })
		_, err := client.Complete(t.Context(), hello)
		require.NoError(t, err)
		assert.NotContains(t, fmt.Sprint(server.Requests()[0].Header), "ambient")
	})
}

func TestBadConfigs(t *testing.T) {
	for want, config := range map[string]llm.Config{
		"provider is":   {Provider: "gemini"},
		"must be a URL": {Endpoint: "localhost:8080"},
		"a password":    {Endpoint: "http://me:" + key + "@localhost"},
		"Azure's v1":    {Endpoint: "https://a.example/openai/deployments/b?api-version=2024-10-21"},
		"negative":      {Retries: -1},
		"line break":    {APIKey: key + "\nx"},
	} {
		require.ErrorContains(t, config.Validate(), want)
		assert.NotContains(t, config.Validate().Error(), key)
	}
}

func TestEmbedKeepsTheOrderAcrossBatches(t *testing.T) {
	client, _ := connect(t, llm.OpenAI, func(r llmtest.Request) (response llmtest.Response) {
		for _, m := range r.Messages {
			n, _ := strconv.Atoi(m.Text)
			response.Vectors = append(response.Vectors, []float32{float32(n)})
			response.Usage.InputTokens++
		}
		return response
	})
	var texts []string
	var want [][]float32
	for i := range 70 {
		texts, want = append(texts, strconv.Itoa(i)), append(want, []float32{float32(i)})
	}
	vectors, usage, err := client.Embed(t.Context(), texts)
	require.NoError(t, err)
	assert.Equal(t, want, vectors)
	assert.Equal(t, 70, usage.Total())

	client, _ = connect(t, llm.OpenAI, llmtest.InTurn(llmtest.Response{Vectors: want[:1]}))
	_, _, err = client.Embed(t.Context(), texts[:2])
	assert.ErrorContains(t, err, "lacks a vector")
}
