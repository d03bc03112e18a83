package replay_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/story"
)

// The test binary is also the agent, so that the tests need nothing but Go.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "agent" {
		os.Exit(m.Run())
	}
	if err := runAgent(strings.Join(os.Args[2:], " ")); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func agent(habits ...string) []string { return append([]string{os.Args[0], "agent"}, habits...) }

// runAgent knows only the variables that any agent would.
func runAgent(habits string) error {
	has := func(habit string) bool { return strings.Contains(habits, habit) }
	if own := os.Getenv("OWN_MODEL"); own != "" {
		// Python's clients use the proxy for loopback too, while Go's must be told to.
		proxy, _ := url.Parse(os.Getenv("HTTP_PROXY"))
		response, err := (&http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy)}}).Post(own+"/chat/completions", "", strings.NewReader("{}"))
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	config := llm.Config{Endpoint: os.Getenv("OPENAI_BASE_URL")}
	if has("anthropic") {
		config = llm.Config{Provider: llm.Anthropic, Endpoint: os.Getenv("ANTHROPIC_BASE_URL")}
	}
	model, err := llm.New(config)
	if err != nil {
		return err
	}
	s := begin()
	request := llm.Request{Model: "scripted", Messages: []llm.Message{{Role: llm.System, Text: instructions}, {Role: llm.User, Text: question}}}
	for _, tool := range []string{"find_adviser", "create_event"} {
		request.Tools = append(request.Tools, llm.Tool{Name: tool})
	}
	for {
		reply, err := model.Complete(context.Background(), request)
		if err != nil {
			return err
		}
		if len(reply.Calls) == 0 {
			s.Say(reply.Text)
			break
		}
		call := reply.Calls[0]
		result, err := runTool(call, has("moved"))
		if err != nil {
			result = err.Error()
			s.Throw(call.Tool, call.Arguments, result)
		} else {
			s.Call(call.Tool, call.Arguments, result)
		}
		request.Messages = append(request.Messages, llm.Message{Role: llm.Assistant, Calls: reply.Calls}, llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: result})
	}
	if has("crash") {
		return errors.New("out of luck")
	}
	if has("silent") {
		return nil
	}
	return export(s, has("grpc"))
}

func runTool(call llm.Call, moved bool) (string, error) {
	if call.Tool == "find_adviser" {
		return map[bool]string{false: adviser, true: `{"email":"ada@advice.example","room":2}`}[moved], nil
	}
	if path := os.Getenv("CALENDAR"); path != "" {
		_ = os.WriteFile(path, []byte(call.Arguments), 0o600)
	}
	start := gjson.Get(call.Arguments, "start").Str
	if _, err := time.Parse(time.RFC3339, start); err != nil {
		return "", fmt.Errorf("start must be an ISO 8601 time, not '%s'", start)
	}
	return `{"status":"booked"}`, nil
}

func export(s *story.Story, overGRPC bool) error {
	request, endpoint := ptraceotlp.NewExportRequestFromTraces(s.Traces()), os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")
	if overGRPC {
		connection, err := grpc.NewClient(strings.TrimPrefix(endpoint, "http://"), grpc.WithTransportCredentials(insecure.NewCredentials()))
		if err == nil {
			_, err = ptraceotlp.NewGRPCClient(connection).Export(context.Background(), request)
		}
		return err
	}
	body, _ := request.MarshalProto()
	response, err := http.Post(endpoint+"/v1/traces", "application/x-protobuf", bytes.NewReader(body))
	if err != nil {
		return err
	}
	return response.Body.Close()
}
