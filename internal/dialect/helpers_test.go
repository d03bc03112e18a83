package dialect_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/dialect"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/tracefile"
	"github.com/culprit/culprit/internal/verdict"
)

var reader = dialect.NewReader(dialect.Options{})

// recording is spans and log records, loaded from files or written by a test.
type recording struct {
	spans []dialect.Span
	logs  []plog.LogRecord
}

func load(t testing.TB, pattern string) *recording {
	t.Helper()
	files, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, files, pattern)
	r := &recording{}
	for batch, err := range tracefile.Read(files, tracefile.Options{}) {
		require.NoError(t, err)
		r.spans = append(r.spans, from(batch.Traces).spans...)
		for _, resource := range batch.Logs.ResourceLogs().All() {
			for _, scope := range resource.ScopeLogs().All() {
				for _, record := range scope.LogRecords().All() {
					r.logs = append(r.logs, record)
				}
			}
		}
	}
	return r
}

func from(traces ptrace.Traces) *recording {
	r := &recording{}
	for span := range dialect.Spans(traces) {
		r.spans = append(r.spans, span)
	}
	return r
}

// captured loads a story such as "dialects/strands/loop".
func captured(t testing.TB, story string) *recording {
	t.Helper()
	return load(t, "../../testdata/"+story+".*.jsonl")
}

// stories lists the captures that match a pattern such as "*/*/loop".
func stories(t testing.TB, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob("../../testdata/" + pattern + ".otlp.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, files, pattern)
	for i, file := range files {
		files[i] = strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(file), "../../testdata/"), ".otlp.jsonl")
	}
	return files
}

// culprits lists the spans that a capture's label accepts as the cause.
func culprits(t *testing.T, story string) (ids []string) {
	t.Helper()
	folder, name, _ := strings.Cut(story, "/")
	file, err := os.Open("../../testdata/" + folder + "/expected.jsonl")
	require.NoError(t, err)
	defer file.Close()
	for lines := bufio.NewScanner(file); lines.Scan(); {
		var label struct {
			File  string   `json:"file"`
			Spans []string `json:"root_cause_span_ids"`
		}
		require.NoError(t, json.Unmarshal(lines.Bytes(), &label))
		if label.File == name+".otlp.jsonl" {
			ids = append(ids, label.Spans...)
		}
	}
	return ids
}

// runs reads each trace, in the order in which they first appear.
func (r *recording) runs(reader *dialect.Reader) (runs []*run.Run) {
	var traces []*dialect.Trace
	byID := map[pcommon.TraceID]*dialect.Trace{}
	for _, s := range r.spans {
		if id := s.Span.TraceID(); byID[id] == nil {
			byID[id] = reader.NewTrace(id)
			traces = append(traces, byID[id])
		}
		byID[s.Span.TraceID()].AddSpan(s)
	}
	for _, record := range r.logs {
		byID[record.TraceID()].AddLog(record)
	}
	for _, trace := range traces {
		if built := trace.Run(); built != nil {
			runs = append(runs, built)
		}
	}
	return runs
}

func (r *recording) run(t testing.TB) *run.Run {
	t.Helper()
	runs := r.runs(reader)
	require.Len(t, runs, 1)
	return runs[0]
}

func judge(r *run.Run) verdict.Verdict { return diagnose.Run(r, diagnose.Options{}) }

type attrs = map[string]any

// span is a span that a test is writing.
type span struct {
	ptrace.Span
	recording *recording
}

// root begins a trace with a span that outlasts all others.
func root(name string, attributes attrs) span {
	s := span{recording: &recording{}, Span: ptrace.NewSpan()}.child(name, attributes)
	s.SetEndTimestamp(1 << 50)
	return s
}

// child adds a span that begins after all earlier ones have ended.
func (s span) child(name string, attributes attrs) span {
	resource := ptrace.NewResourceSpans()
	scope := resource.ScopeSpans().AppendEmpty()
	child := span{scope.Spans().AppendEmpty(), s.recording}
	s.recording.spans = append(s.recording.spans, dialect.Span{Resource: resource, Scope: scope, Span: child.Span})
	n := len(s.recording.spans)
	child.SetName(name)
	child.SetTraceID(pcommon.TraceID{15: 1})
	child.SetSpanID(pcommon.SpanID{5: byte(n >> 16), 6: byte(n >> 8), 7: byte(n)})
	child.SetParentSpanID(s.SpanID())
	child.SetStartTimestamp(pcommon.Timestamp(n) * 1e8)
	child.SetEndTimestamp(child.StartTimestamp() + 5e7)
	put(child.Attributes(), attributes)
	return child
}

// until makes the span last until another has ended.
func (s span) until(other span) { s.SetEndTimestamp(other.EndTimestamp() + 1) }

func (s span) event(name string, attributes attrs) span {
	event := s.Events().AppendEmpty()
	event.SetName(name)
	put(event.Attributes(), attributes)
	return s
}

func (s span) log(name string, attributes attrs, body any) span {
	record := plog.NewLogRecord()
	record.SetEventName(name)
	record.SetTraceID(s.TraceID())
	record.SetSpanID(s.SpanID())
	record.SetTimestamp(s.StartTimestamp() + pcommon.Timestamp(len(s.recording.logs)))
	put(record.Attributes(), attributes)
	if err := record.Body().FromRaw(body); err != nil {
		panic(err)
	}
	s.recording.logs = append(s.recording.logs, record)
	return s
}

func (s span) fails(message string) span {
	s.Status().SetCode(ptrace.StatusCodeError)
	s.Status().SetMessage(message)
	return s
}

func put(into pcommon.Map, attributes attrs) {
	if err := into.FromRaw(attributes); err != nil {
		panic(err)
	}
}

// structured turns JSON into the value that an SDK with complex attributes would send.
func structured(raw string) (value any) {
	if err := json.Unmarshal([]byte(raw), &value); err != nil {
		panic(err)
	}
	return value
}

// tell puts each step of a run in a line.
func tell(r *run.Run) (lines []string) {
	for _, step := range r.Steps {
		line := fmt.Sprint(step.Kind, " ", step.Tool, " ", strings.ReplaceAll(step.Arguments.String(), `": "`, `":"`), " ", step.Output)
		if step.Error != nil {
			line += " !" + step.Error.Message.String()
		}
		if step.SpanID.IsZero() {
			line += " (no span)"
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

func ofKind(r *run.Run, kind run.Kind) (steps []*run.Step) {
	for _, step := range r.Steps {
		if step.Kind == kind {
			steps = append(steps, step)
		}
	}
	return steps
}
