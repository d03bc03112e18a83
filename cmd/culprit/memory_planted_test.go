package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/llm/llmtest"
	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/api"
	"github.com/culprit/culprit/internal/memory/atlas"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/pages"
	"github.com/culprit/culprit/internal/offline"
	"github.com/culprit/culprit/internal/story"
	"github.com/culprit/culprit/internal/tracefile"
)

// planted fits a name. It has a formula, HTML, SQL, controls, a key, and two things that only plantedMask hides.
const planted = "=1+1 <i id=x>');-- \x1b[2J\u009b\u202e ghp_Zq7Rv2Kx9Lm4Tn8Wb3Yc6Hd1Jf5Gs0PaEu2N Quillon@marrow.example Agent Wexford"

var (
	plantedMask = []string{`[\w.+-]+@[\w-]+\.[\w.-]+`, `Agent [A-Z]\w+`}
	// Stems count too, since the search index holds those.
	plantedSecrets = []string{"zq7rv2", "quillon", "marrow", "wexford"}
)

// plantedTraces has runs that fail in several ways and one that does not, with planted in every field.
func plantedTraces(t *testing.T) (file []byte) {
	quoted, err := json.Marshal(planted)
	require.NoError(t, err)
	object := fmt.Sprintf(`{"who":%s,%s:1}`, quoted, quoted)
	begin := func() *story.Story { return story.New(planted).System(planted) }
	for i, s := range []*story.Story{
		begin().Throw("book", object, "timed out for "+planted).Say("Sorry, I could not. " + planted),
		begin().Throw(planted, object, "invalid value "+planted).Say("Sorry, I could not."),
		story.New("Hello.").Throw("book", object, "invalid who: "+planted).Say("Sorry, I could not."),
		story.New("Hello.").Throw("book", `{}`, "Agent Wexford has barred Quillon@marrow.example").Say("Sorry, I could not."),
		story.New("Hello.").Throw("Agent Wexford", `{"Quillon@marrow.example":"x7"}`, "invalid value x7").Say("Sorry, I could not."),
		begin().Retrieve(planted, `[{"content":`+string(quoted)+`}]`).Say("It costs $912 for " + planted + "."),
		begin().Call("book", object, object).Crashes(planted),
		begin().Call(planted, object, object).Say(planted).Judged("fail"),
		begin().Call("book", object, object).Say(planted),
	} {
		traces := s.Traces()
		for _, resource := range traces.ResourceSpans().All() {
			for _, key := range []string{"service.name", "service.version", "deployment.environment.name"} {
				resource.Resource().Attributes().PutStr(key, planted)
			}
			for _, span := range resource.ScopeSpans().At(0).Spans().All() {
				span.SetTraceID([16]byte{15: byte(i + 1)})
				for _, key := range []string{"gen_ai.agent.name", "gen_ai.request.model", "test.case.name", "test.suite.name"} {
					span.Attributes().PutStr(key, planted)
				}
				span.Attributes().PutStr("gen_ai.conversation.id", fmt.Sprint(planted, i))
			}
		}
		line, err := new(ptrace.JSONMarshaler).MarshalTraces(traces)
		require.NoError(t, err)
		file = append(append(file, line...), '\n')
	}
	return file
}

func assertNoSecret(t *testing.T, where, text string) {
	for _, secret := range plantedSecrets {
		if at := strings.Index(strings.ToLower(text), secret); at >= 0 {
			t.Errorf("%s holds %q", where, strings.ToLower(text)[max(0, at-200):min(len(text), at+40)])
		}
	}
}

func TestWhatIsPlantedInTracesFixesAndImportsNeverGetsOut(t *testing.T) {
	check := func(where, text string) string {
		assertNoSecret(t, where, text)
		if at := strings.IndexAny(text, "\x1b\u009b\u202e"); at >= 0 {
			t.Errorf("%s can steer a terminal or reorder text: %q", where, text[max(0, at-100):at+1])
		}
		return text
	}
	var log bytes.Buffer
	logger := zap.New(zapcore.NewCore(zapcore.NewJSONEncoder(zap.NewProductionEncoderConfig()), zapcore.Lock(zapcore.AddSync(&log)), zap.DebugLevel))
	provider := llmtest.Start(t, func(request llmtest.Request) llmtest.Response {
		assertNoSecret(t, "a request to a model", fmt.Sprint(request.Messages))
		return llmtest.Fail(http.StatusBadRequest, "no")
	})
	client, err := llm.New(provider.Config())
	require.NoError(t, err)
	defer client.Close()
	database := filepath.Join(t.TempDir(), "culprit.db")
	m, err := memory.Open(t.Context(), memory.Options{Database: database, Landscapes: atlas.DefaultOptions(), Logger: logger, Embedder: client, Writer: client})
	require.NoError(t, err)
	defer m.Close(t.Context())

	processor, traces := m.Join(exchange.Processor{ID: "root_cause", Settings: engine.Config{Mask: plantedMask}}), plantedTraces(t)
	diagnosis, err := m.Fleet("").Engine(t.Context(), "")
	require.NoError(t, err)
	runs, lost := offline.NewPool(diagnosis).DiagnoseFiles(tracefile.DecodeWithin("planted", bytes.NewReader(traces), 1<<24))
	require.Empty(t, lost)
	for _, r := range runs {
		processor.Remember(r.Finished())
	}
	require.NoError(t, m.Flush(t.Context()))
	problem, healthy := runs[0].Verdict.Problem, runs[len(runs)-1].Verdict.TraceID

	// The command and the MCP server are given no configuration.
	command := func(stdin string, args ...string) string {
		r := culprit(t, stdin, append([]string{"memory", "--database", database}, args...)...)
		require.Zero(t, r.status, r.stderr)
		return check(fmt.Sprint("culprit memory ", args[0]), r.stdout+r.stderr)
	}
	record := []string{"record", problem, "--outcome", "success"}
	for _, flag := range []string{"--fix", "--kind", "--cause", "--notes", "--version", "--key"} {
		record = append(record, flag, planted)
	}
	command("", record...)
	command("", "record", planted, "--agent", planted, "--fix", planted)
	row := map[string]string{"outcome": "failed"}
	for column := range strings.FieldsSeq("incident service agent environment category description fix kind cause notes version source wording attempt_id") {
		row[column] = planted
	}
	line, err := json.Marshal(row)
	require.NoError(t, err)
	command(string(line), "import", "-")
	call := connectMCP(t, "--database", database)
	tool := func(name string, arguments toolArguments) {
		reply := call(name, arguments)
		require.False(t, isFailure(reply), reply.Raw)
		check(name, reply.Raw)
	}
	tool("record_attempt", toolArguments{"problem": problem, "outcome": "failed", "fix": "b " + planted, "notes": planted, "idempotency_key": "b " + planted})

	handler, err := api.NewHandler(m, api.Options{Pages: pages.New(pages.Options{Logger: logger}), Logger: logger})
	require.NoError(t, err)
	send := func(method, path, contentType string, body io.Reader) string {
		request, response := httptest.NewRequest(method, "http://localhost"+path, body), httptest.NewRecorder()
		request.Header.Set("Content-Type", contentType)
		handler.ServeHTTP(response, request)
		require.Less(t, response.Code, 300, "%s: %s", path, response.Body)
		assert.NotContains(t, response.Body.String(), "<i id=x>", path)
		return check(path, response.Body.String())
	}
	post := func(method, path string, body map[string]any) string {
		encoded, err := json.Marshal(body)
		require.NoError(t, err)
		return send(method, "/api/v1"+path, "application/json", bytes.NewReader(encoded))
	}
	attempt := gjson.Get(post("POST", "/problems/"+problem+"/attempts", map[string]any{"fix": "retry"}), "id").String()
	post("PATCH", "/attempts/"+attempt, map[string]any{"fix": "c " + planted, "kind": planted, "cause": planted, "notes": planted, "version": planted})
	post("POST", "/analyses", map[string]any{"description": "it hangs " + planted, "category": planted})
	post("POST", "/problems", map[string]any{"description": "it is slow " + planted, "category": planted, "agent": "d " + planted})
	post("POST", "/runs/"+healthy+"/outcome", map[string]any{"outcome": "failed", "notes": planted})
	post("PUT", "/runs/"+healthy+"/correction", map[string]any{"failed": true, "category": planted, "notes": planted})
	var upload bytes.Buffer
	form := multipart.NewWriter(&upload)
	part, err := form.CreateFormFile("trace", "trace.json")
	require.NoError(t, err)
	_, _ = part.Write(traces)
	require.NoError(t, form.Close())
	assert.Contains(t, send("POST", "/report/trace", form.FormDataContentType(), &upload), "[masked]")
	require.NoError(t, m.Refresh(t.Context()))
	require.NoError(t, m.Chart(t.Context()))

	get := func(path string) string { return send("GET", path, "", nil) }
	for path := range strings.FieldsSeq("/ /problems /agents /insights /landscapes /report /api/v1/landscapes /api/v1/labels /api/v1/history /attempts/" + attempt) {
		get(path)
	}
	for _, id := range gjson.Get(get("/api/v1/problems"), "problems.#.id").Array() {
		for _, path := range []string{"/problems/%s", "/api/v1/problems/%s", "/api/v1/problems/%s/attempts", "/api/v1/problems/%s/recommendation"} {
			get(fmt.Sprintf(path, id))
		}
		command("", "recommend", id.String())
		tool("recommend", toolArguments{"problem": id.String()})
	}
	for _, id := range gjson.Get(get("/api/v1/agents"), "agents.#.id").Array() {
		get("/agents/" + id.String())
	}
	for _, r := range runs {
		get("/runs/" + r.Verdict.TraceID)
		get("/api/v1/runs/" + r.Verdict.TraceID)
		tool("get_evidence", toolArguments{"trace_id": r.Verdict.TraceID})
	}
	tool("list_problems", toolArguments{})
	for _, args := range []string{"list", "list --format json", "export", "export --format labels"} {
		command("", strings.Fields(args)...)
	}
	table, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(command("", "export", "--format", "csv"), "\ufeff"))).ReadAll()
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(table), "'=1+1 <i id=x>');--", "text that is no secret is kept")
	for _, cells := range table {
		for _, cell := range cells {
			assert.NotRegexp(t, `^[=+@-]`, cell)
		}
	}

	assert.NotEmpty(t, provider.Requests())
	check("the log", log.String())
	for _, suffix := range []string{"", "-wal"} {
		stored, err := os.ReadFile(database + suffix)
		require.NoError(t, err)
		assertNoSecret(t, "the database", strings.ToValidUTF8(string(stored), "?"))
	}
}
