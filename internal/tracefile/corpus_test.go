package tracefile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

const corpus = "../../../shared/corpus"

// facts is what a format must carry over, for each span by its ids.
func facts(traces ptrace.Traces) map[string]map[string]any {
	all := map[string]map[string]any{}
	for _, resource := range traces.ResourceSpans().All() {
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				var events []any
				for _, event := range span.Events().All() {
					events = append(events, event.Name(), event.Timestamp(), event.Attributes().AsRaw())
				}
				all[span.TraceID().String()+span.SpanID().String()] = map[string]any{
					"name": span.Name(), "parent": span.ParentSpanID(), "kind": span.Kind(),
					"start": span.StartTimestamp(), "end": span.EndTimestamp(),
					"status": span.Status().Code(), "message": span.Status().Message(),
					"attributes": span.Attributes().AsRaw(), "events": events,
					"resource": resource.Resource().Attributes().AsRaw(), "scope": scope.Scope().Name(),
				}
			}
		}
	}
	return all
}

func TestOtherPeoplesFilesEqualTheirConversions(t *testing.T) {
	originals, _ := filepath.Glob(corpus + "/wild/original/*.json")
	if len(originals) == 0 {
		t.Skip("no corpus beside the repository")
	}
	for _, original := range originals {
		name := strings.TrimSuffix(filepath.Base(original), ".json")
		t.Run(name, func(t *testing.T) {
			got := readFile(t, original).Traces
			if strings.HasPrefix(name, "langfuse-") { // These have no conversion.
				checkObservations(t, original, got)
				return
			}
			want := ptrace.NewTraces()
			converted, err := os.ReadFile(corpus + "/wild/otlp/" + name + ".otlp.jsonl")
			require.NoError(t, err)
			for line := range strings.Lines(string(converted)) {
				traces, err := (&ptrace.JSONUnmarshaler{}).UnmarshalTraces([]byte(line))
				require.NoError(t, err)
				traces.ResourceSpans().MoveAndAppendTo(want.ResourceSpans())
			}
			require.Equal(t, want.SpanCount(), got.SpanCount())
			gotFacts := facts(got)
			for id, span := range facts(want) {
				for fact, value := range span {
					require.Equal(t, value, gotFacts[id][fact], "%s of %s", fact, span["name"])
				}
			}
		})
	}
}

func checkObservations(t *testing.T, path string, got ptrace.Traces) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	observations := gjson.GetBytes(data, "observations").Array()
	require.Equal(t, len(observations), got.SpanCount())
	spans := facts(got)
	for _, observation := range observations {
		span := spans[observation.Get("traceId").Str+observation.Get("id").Str]
		require.Equal(t, observation.Get("name").Str, span["name"])
		attributes := span["attributes"].(map[string]any)
		for _, key := range []string{"input", "output"} {
			if value := observation.Get(key); value.Type == gjson.JSON {
				assert.JSONEq(t, value.Raw, attributes[observationPrefix+key].(string))
			} else if value.Type == gjson.String {
				assert.Equal(t, unwrapped(value).Str, attributes[observationPrefix+key])
			}
		}
	}
}
