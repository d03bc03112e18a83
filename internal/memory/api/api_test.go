package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/story"
)

// client checks every exchange against the OpenAPI file.
type client struct {
	*testing.T
	memory         *memory.Memory
	handler        http.Handler
	router         *http.ServeMux
	spec           map[string]any
	schemas        *jsonschema.Compiler
	worked         map[string]bool
	problem, trace string
}

func newClient(t *testing.T, options Options) *client {
	m, err := memory.Open(t.Context(), memory.Options{Database: filepath.Join(t.TempDir(), "culprit.db")})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, m.Close(t.Context())) })
	r := story.New("Book it.").Throw("search_flights", `{"city":"Oslo"}`, "timed out").Say("Sorry, I could not.").Run()
	r.Service, r.Agent = "trips", ""
	v, detail := diagnose.Examine(r, diagnose.Options{})
	m.Remember(exchange.NewFinished("", r, v, detail))
	require.NoError(t, m.Flush(t.Context()))

	c := &client{T: t, memory: m, router: http.NewServeMux(), schemas: jsonschema.NewCompiler(), worked: map[string]bool{}, problem: v.Problem, trace: v.TraceID}
	c.handler, err = NewHandler(m, options)
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal([]byte(openAPI), &c.spec))
	require.NoError(t, c.schemas.AddResource("openapi", c.spec))
	for _, operation := range c.documented() {
		c.router.Handle(operation, http.NotFoundHandler())
	}
	return c
}

func (c *client) documented() (operations []string) {
	for path, item := range c.spec["paths"].(map[string]any) {
		for method := range item.(map[string]any) {
			if method != "parameters" {
				operations = append(operations, strings.ToUpper(method)+" "+path)
			}
		}
	}
	return operations
}

// conforms also fails on a field that the file does not list.
func (c *client) conforms(pointer, body string) {
	c.Helper()
	location := "openapi#" + pointer + "/content/application~1json/schema"
	schema, err := c.schemas.Compile(location)
	require.NoError(c, err)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(body))
	require.NoError(c, err)
	require.NoError(c, schema.Validate(value))
	c.lists(schema, value)
}

func (c *client) lists(schema *jsonschema.Schema, value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if schema.Items2020 != nil {
				c.lists(schema.Items2020, item)
			}
		}
	case map[string]any:
		for name, field := range value {
			s := schema
			for s.Properties[name] == nil && s.Ref != nil {
				s = s.Ref
			}
			if s.Properties != nil && assert.Contains(c, s.Properties, name, schema.Location) {
				c.lists(s.Properties[name], field)
			}
		}
	}
}

func (c *client) do(status int, target, body string, header ...string) gjson.Result {
	c.Helper()
	method, path, _ := strings.Cut(target, " ")
	request := httptest.NewRequest(method, "http://localhost:4380"+strings.NewReplacer("PROBLEM", c.problem, "TRACE", c.trace).Replace(path), strings.NewReader(body))
	for pair := range slices.Chunk(header, 2) {
		if request.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	response := httptest.NewRecorder()
	c.handler.ServeHTTP(response, request)
	reply := response.Body.String()
	require.Equal(c, status, response.Code, reply)

	_, pattern := c.router.Handler(request)
	_, route, isDocumented := strings.Cut(pattern, " ")
	operation := "/paths/" + strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D").Replace(route) + "/" + strings.ToLower(method)
	switch {
	case status >= http.StatusBadRequest:
		c.conforms("/components/responses/Error", reply)
	case isDocumented:
		c.worked[pattern] = true
		if response.Header().Get("Content-Type") == "application/json" {
			c.conforms(fmt.Sprint(operation, "/responses/", status), reply)
		}
		if json.Valid([]byte(body)) {
			c.conforms(operation+"/requestBody", body)
		}
	}
	return gjson.Result{Type: gjson.JSON, Raw: reply}
}

func TestEveryRouteIsAsDocumented(t *testing.T) {
	c := newClient(t, Options{})
	c.do(200, "GET /health", "")
	assert.Equal(t, openAPI, c.do(200, "GET /api/v1/openapi.yaml", "").Raw)
	agent := c.do(200, "GET /api/v1/problems", "").Get("problems.0.agents.0").String()
	assert.Equal(t, agent, c.do(200, "GET /api/v1/agents", "").Get("agents.0.id").String())
	assert.Equal(t, c.problem, c.do(200, "GET /api/v1/agents/trips", "").Get("incidents.0.problem").String())
	assert.Equal(t, c.trace, c.do(200, "GET /api/v1/problems/PROBLEM", "").Get("examples.0.trace_id").String())
	assert.Equal(t, "insufficient_data", c.do(200, "GET /api/v1/problems/PROBLEM/recommendation", "").Get("confidence").String())

	attempt := `{"agent": "` + agent + `", "fix": "wait longer", "outcome": "success", "kind": "config", "minutes": 5}`
	id := c.do(201, "POST /api/v1/problems/PROBLEM/attempts", attempt, "Idempotency-Key", "k").Get("id").String()
	assert.Equal(t, id, c.do(200, "POST /api/v1/problems/PROBLEM/attempts", attempt, "Idempotency-Key", "k").Get("id").String())
	c.do(409, "POST /api/v1/problems/PROBLEM/attempts", `{"fix": "retry", "idempotency_key": "k"}`)
	c.do(201, "POST /api/v1/problems/PROBLEM/attempts", attempt)
	c.do(201, "POST /api/v1/problems/PROBLEM/attempts", `{"fix": "retry", "outcome": "failed"}`)
	c.do(200, "PATCH /api/v1/attempts/"+id, `{"notes": "to 60s"}`)
	assert.Equal(t, "to 60s", c.do(200, "GET /api/v1/attempts/"+id, "").Get("notes").String())
	assert.EqualValues(t, 2, c.do(200, "GET /api/v1/problems/PROBLEM/attempts?limit=2", "").Get("next_offset").Int())
	assert.Equal(t, `["`+id+`"]`, c.do(200, "GET /api/v1/problems/PROBLEM/attempts?offset=2", "").Get("attempts.#.id").Raw)
	assert.Equal(t, "medium", c.do(200, "GET /api/v1/problems/PROBLEM/recommendation?agent="+agent, "").Get("confidence").String())
	assert.Equal(t, "wait longer", c.do(200, "POST /api/v1/analyses", `{"description": "the flight search hangs"}`).Get("fix").String())

	until := time.Now().AddDate(0, 0, 2).Format(time.DateOnly)
	assert.Equal(t, until+"T00:00:00Z", c.do(200, "PUT /api/v1/problems/PROBLEM/mute", `{"until": "`+until+`"}`).Get("muted_until").String())
	assert.False(t, c.do(200, "DELETE /api/v1/problems/PROBLEM/mute", "").Get("muted_until").Exists())
	c.do(201, "POST /api/v1/problems", `{"description": "the greeting is in French", "agent": "greeter"}`)
	assert.EqualValues(t, 1, c.do(200, "GET /api/v1/problems?agent=greeter&since=2026-01-01", "").Get("problems.#").Int())

	assert.True(t, c.do(200, "POST /api/v1/runs/TRACE/outcome", `{"outcome": "failed"}`).Get("suspects.0").Exists())
	c.do(200, "PUT /api/v1/runs/TRACE/correction", `{"failed": true, "root_cause_span_ids": ["2"]}`)
	assert.True(t, c.do(200, "GET /api/v1/runs/TRACE", "").Get("corrected").Bool())
	assert.Equal(t, "0000000000000002", c.do(200, "GET /api/v1/labels", "").Get("root_cause_span_ids.0").String())
	assert.EqualValues(t, 4, c.do(200, "POST /api/v1/history", c.do(200, "GET /api/v1/history?format=csv", "").Raw).Get("known").Int())
	assert.Equal(t, "[]", c.do(200, "GET /api/v1/runs/TRACE/warnings", "").Get("warnings").Raw)
	c.do(200, "GET /api/v1/landscapes", "")
	assert.EqualValues(t, 0, c.do(200, "DELETE /api/v1/conversations/a%2Fb", "").Get("erased").Int())
	assert.EqualValues(t, 3, c.do(200, "DELETE /api/v1/runs/TRACE", "").Get("erased").Int())
	c.do(404, "GET /api/v1/runs/TRACE", "")

	var served []string
	for _, route := range new(server).routes() {
		served = append(served, route.pattern)
		assert.True(t, c.worked[route.pattern], "%s was not tried", route.pattern)
	}
	assert.ElementsMatch(t, c.documented(), served)
}

func TestBadRequestsSayWhatIsWrong(t *testing.T) {
	c := newClient(t, Options{})
	const attempts = "POST /api/v1/problems/PROBLEM/attempts"
	for message, request := range map[string][2]string{
		"one JSON object":           {attempts, `{"fix": "a"} {}`},
		`unknown field "result"`:    {attempts, `{"fix": "a", "result": "success"}`},
		"minutes cannot be a JSON":  {attempts, `{"fix": "a", "minutes": "5"}`},
		"limit must be from 1":      {"GET /api/v1/problems?limit=9999"},
		"offset must be a whole":    {"GET /api/v1/problems?offset=x"},
		"must be 32 hex digits":     {"GET /api/v1/runs/nope"},
		"is not a date":             {"PUT /api/v1/problems/PROBLEM/mute", `{"until": "soon"}`},
		"failed is required":        {"PUT /api/v1/runs/TRACE/correction", `{}`},
		"outcome must be failed or": {"POST /api/v1/runs/TRACE/outcome", `{"outcome": "meh"}`},
		"line 2: outcome must be":   {"POST /api/v1/history", "description,fix,outcome\nslow,wait,maybe"},
	} {
		assert.Contains(t, c.do(400, request[0], request[1]).Get("error").String(), message)
	}
	c.do(404, "POST /api/v1/problems/0000000000000000/attempts", `{"fix": "a"}`)
	c.do(413, attempts, `{"notes": "`+strings.Repeat("x", maxBodyBytes)+`"}`)
}

func TestWithoutItsDatabaseTheAPIIsUnavailable(t *testing.T) {
	c := newClient(t, Options{})
	require.NoError(t, c.memory.Close(t.Context()))
	c.do(503, "GET /health", "")
	c.do(503, "GET /api/v1/problems/PROBLEM/recommendation", "")
	c.do(503, "POST /api/v1/problems/PROBLEM/attempts", `{"fix": "a"}`)
}

func TestTheGuardsCoverTheAPIAndThePages(t *testing.T) {
	c := newClient(t, Options{
		Hosts: []string{"culprit.example"}, Origin: "https://culprit.example",
		Tenant: func(r *http.Request) (string, error) {
			if r.Header.Get("Team") == "?" {
				return "", errors.New("no tenant")
			}
			return r.Header.Get("Team"), nil
		},
		Pages: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			agents, _ := FleetOf(r).Agents(r.Context())
			w.WriteHeader(http.StatusCreated)
			_, _ = io.WriteString(w, fmt.Sprint(len(agents)))
		}),
	})
	const attempt = `{"fix": "a"}`
	for _, target := range []string{"POST /api/v1/problems/PROBLEM/attempts", "POST /a/page"} {
		c.do(403, target, attempt, "Host", "other.example")
		c.do(403, target, attempt, "Host", "localhost.other.example:4380")
		c.do(403, target, attempt, "Origin", "https://other.example")
		c.do(403, target, attempt, "Sec-Fetch-Site", "same-site")
		c.do(403, target, attempt, "Team", "?")
		c.do(201, target, attempt, "Host", "[::1]:4380")
		c.do(201, target, attempt, "Host", "Culprit.example")
		c.do(201, target, attempt, "Origin", "https://culprit.example")
	}
	assert.EqualValues(t, 3, c.do(200, "GET /api/v1/problems/PROBLEM/attempts", "").Get("attempts.#").Int())
	assert.Equal(t, "1", c.do(201, "GET /", "").Raw)
	assert.Equal(t, "0", c.do(201, "GET /", "", "Team", "b").Raw)
}
