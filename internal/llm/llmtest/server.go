// Package llmtest is a scripted model server on loopback. It speaks OpenAI's and Anthropic's APIs, streamed or not.
package llmtest

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/zeebo/xxh3"

	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/llm/wire"
)

// Request is what the server was sent. The texts of a request for embeddings appear as the user's messages.
type Request struct {
	llm.Request
	Path   string
	Header http.Header
	Body   string
}

// Text is the text of all messages, one to a line.
func (r Request) Text() string {
	var lines []string
	for _, m := range r.Messages {
		lines = append(lines, m.Text)
	}
	return strings.Join(lines, "\n")
}

// Last is the newest message.
func (r Request) Last() llm.Message { return r.Messages[len(r.Messages)-1] }

// Response is what the server does. Usage defaults to a token for every four bytes.
type Response struct {
	llm.Reply
	// Status, if set, makes it an error with Code, and with Text as its message.
	Status int
	Code   string
	Header http.Header
	// Body, if set, is sent as it stands.
	Body string
	// Vectors answer a request for embeddings. By default, texts that share words get close vectors.
	Vectors [][]float32
	// Hang withholds the answer until the client gives up.
	Hang bool
}

// Say is a reply in words.
func Say(text string) Response { return Response{Reply: llm.Reply{Text: text}} }

// Call is a reply that asks for a tool.
func Call(tool, arguments string) Response {
	return Response{Reply: llm.Reply{Calls: []llm.Call{{Tool: tool, Arguments: arguments}}}}
}

// Fail is an error, after which a client that retries need not wait.
func Fail(status int, message string) Response {
	return Response{Status: status, Reply: llm.Reply{Text: message}, Header: http.Header{"Retry-After-Ms": {"1"}}}
}

// Script decides each answer. It may be called concurrently.
type Script func(Request) Response

// InTurn gives the responses in order, and then repeats the last.
func InTurn(responses ...Response) Script {
	var calls atomic.Int64
	return func(Request) Response { return responses[min(int(calls.Add(1)), len(responses))-1] }
}

// Server is a running model.
type Server struct {
	// URL is the base URL for either provider, and ends in /v1.
	URL string

	script   Script
	mu       sync.Mutex
	requests []Request
}

// Start serves a script until the test ends.
func Start(t testing.TB, script Script) *Server {
	s := &Server{script: script}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Config points a client at the server. Set its Provider to speak Anthropic's API.
func (s *Server) Config() llm.Config {
	config := llm.DefaultConfig()
	config.Endpoint, config.Model = s.URL, "scripted"
	return config
}

// Requests returns all that came so far, retries included.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := Request{Path: r.URL.Path, Header: r.Header, Body: string(body)}
	format := wire.Find(r.URL.Path)
	switch {
	case format != nil:
		request.Request = format.ReadRequest(body)
	case strings.HasSuffix(r.URL.Path, "/embeddings"):
		request.Model = gjson.GetBytes(body, "model").Str
		for _, text := range gjson.GetBytes(body, "input").Array() {
			request.Messages = append(request.Messages, llm.Message{Role: llm.User, Text: text.Str})
		}
	default:
		http.NotFound(w, r)
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, request)
	s.mu.Unlock()

	response := s.script(request)
	response.Usage = cmp.Or(response.Usage, llm.Usage{InputTokens: len(body)/4 + 1, OutputTokens: len(response.Text)/4 + 1})
	w.Header().Set("Content-Type", "application/json")
	maps.Copy(w.Header(), response.Header)
	switch {
	case response.Hang:
		<-r.Context().Done()
	case response.Body != "":
		w.WriteHeader(cmp.Or(response.Status, http.StatusOK))
		_, _ = io.WriteString(w, response.Body)
	case response.Status != 0:
		wire.Refuse(w, response.Status, cmp.Or(response.Code, "api_error"), response.Text)
	case format == nil:
		embed(w, request, response)
	default:
		format.Answer(w, body, format.Render(request.Model, response.Reply))
	}
}

func embed(w io.Writer, request Request, response Response) {
	if response.Vectors == nil {
		for _, m := range request.Messages {
			vector := make([]float32, 64)
			for word := range strings.FieldsSeq(strings.ToLower(m.Text)) {
				vector[xxh3.HashString(word)%uint64(len(vector))]++
			}
			response.Vectors = append(response.Vectors, vector)
		}
	}
	var data []any
	for i, vector := range response.Vectors {
		data = append(data, map[string]any{"object": "embedding", "index": i, "embedding": vector})
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"object": "list", "data": data, "usage": map[string]int{"prompt_tokens": response.Usage.InputTokens}})
}
