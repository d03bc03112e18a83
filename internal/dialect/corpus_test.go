package dialect_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/culprit/culprit/internal/dialect"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

const wild = "../../../shared/corpus/wild/"

// The JavaScript setups share one script. The Python ones have four, so there only the shape can be compared.
func TestOneStoryGivesTheSameStepsInEverySetup(t *testing.T) {
	for _, name := range []string{"healthy", "wrong-number", "soft-error"} {
		var want []string
		for _, capture := range stories(t, "dialects/*/"+name) {
			var got []string
			for _, step := range captured(t, capture).run(t).Steps {
				got = append(got, step.Kind.String()+" "+step.Tool+" "+canonical(step.Arguments)+" "+canonical(step.Output))
			}
			if want == nil {
				want = got
			}
			assert.Equal(t, want, got, capture)
		}
		for _, capture := range stories(t, "python/*/"+name) {
			r := captured(t, capture).run(t)
			var kinds []run.Kind
			for _, step := range r.Steps {
				if !step.IsAnswer {
					kinds = append(kinds, step.Kind)
					assert.True(t, step.Kind != run.ToolCall || (step.Arguments != nil && step.Output != nil && step.Caller != nil), capture)
				}
			}
			assert.Equal(t, []run.Kind{run.UserTurn, run.ModelCall, run.ToolCall, run.ModelCall, run.ToolCall, run.ModelCall}, kinds, capture)
			assert.NotNil(t, r.Answer, capture)
		}
	}
}

func canonical(t *run.Text) string {
	if !gjson.Valid(t.String()) {
		return t.String()
	}
	sorted, _ := json.Marshal(structured(t.Value))
	return string(sorted)
}

// Log records of one span and one instant carry no order but that of their arrival, so they move as one.
func instants(logs []plog.LogRecord) (groups [][]plog.LogRecord) {
	for i, record := range logs {
		if i == 0 || record.SpanID() != logs[i-1].SpanID() || record.Timestamp() != logs[i-1].Timestamp() || record.ObservedTimestamp() != logs[i-1].ObservedTimestamp() {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], record)
	}
	return groups
}

func TestOrderBatchingAndRepeatsNeverChangeTheRun(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, capture := range stories(t, "*/*/*") {
		whole := captured(t, capture)
		want := whole.runs(reader)
		for range 2 {
			traces := map[pcommon.TraceID]*dialect.Trace{}
			var deliveries []func()
			for _, s := range whole.spans {
				id := s.Span.TraceID()
				traces[id] = reader.NewTrace(id)
				deliveries = append(deliveries, func() { traces[id].AddSpan(s) })
			}
			for _, group := range instants(whole.logs) {
				deliveries = append(deliveries, func() {
					for _, record := range group {
						traces[record.TraceID()].AddLog(record)
					}
				})
			}
			for range len(deliveries) / 2 {
				deliveries = append(deliveries, deliveries[random.IntN(len(deliveries))])
			}
			random.Shuffle(len(deliveries), func(i, j int) { deliveries[i], deliveries[j] = deliveries[j], deliveries[i] })
			for _, deliver := range deliveries {
				if deliver(); random.IntN(4) == 0 { // The end of a batch, after which the run may be diagnosed.
					for _, trace := range traces {
						trace.Run()
					}
				}
			}
			for _, r := range want {
				// Runs hold cycles, which the comparison copes with and a printed difference does not.
				require.True(t, assert.ObjectsAreEqual(r, traces[pcommon.TraceID(r.TraceID)].Run()), capture)
			}
		}
	}
}

func TestNothingOfABatchIsKept(t *testing.T) {
	whole := captured(t, "python/pydantic-ai/healthy")
	want := captured(t, "python/pydantic-ai/healthy").run(t)
	trace := reader.NewTrace(whole.spans[0].Span.TraceID())
	for _, s := range whole.spans {
		trace.AddSpan(s)
	}
	for _, s := range whole.spans {
		for _, attributes := range []pcommon.Map{s.Span.Attributes(), s.Resource.Resource().Attributes()} {
			for _, value := range attributes.All() {
				value.SetStr("reused")
			}
		}
	}
	assert.True(t, assert.ObjectsAreEqual(want, trace.Run()))
}

// The counts are those of the files' own spans and messages, with copies of one call counted once.
func TestOtherPeoplesTraces(t *testing.T) {
	if _, err := os.Stat(wild); err != nil {
		t.Skip("the corpus of other people's traces is not here")
	}
	for name, want := range map[string]struct{ models, tools, toolSpans int }{
		"adk-python": {2, 1, 1}, "anyagent-google": {3, 3, 3}, "anyagent-llamaindex": {5, 3, 3}, "anyagent-smolagents": {3, 3, 3},
		"autogen": {0, 1, 1}, "claude-agent-sdk": {0, 6, 6}, "crewai-monocle": {2, 1, 1}, "kagent-helm": {2, 1, 1},
		"kagent-helm-no-tool": {1, 0, 0}, "kagent-tempo": {2, 1, 1}, "langchain-rag": {1, 0, 0}, "openai-agents-genai": {3, 1, 1},
		"openai-agents-python": {5, 4, 4}, "pydantic-ai": {2, 1, 1}, "smolagents": {2, 2, 2}, "smolagents-research": {6, 2, 0},
		"langfuse-claude-agent": {4, 2, 2}, "langfuse-google-adk": {2, 1, 1}, "langfuse-koog": {2, 2, 2}, "langfuse-langgraph": {2, 1, 1},
		"langfuse-microsoft-agent": {2, 1, 1}, "langfuse-pydantic-ai": {4, 4, 3},
	} {
		file := path.Join("otlp", name+".otlp.jsonl")
		if strings.HasPrefix(name, "langfuse") {
			file = path.Join("original", name+".json")
		}
		r := load(t, wild+file).run(t)
		tools := ofKind(r, run.ToolCall)
		assert.Len(t, ofKind(r, run.ModelCall), want.models, name)
		assert.Len(t, tools, want.tools, name)
		assert.Len(t, slices.DeleteFunc(tools, func(s *run.Step) bool { return s.SpanID.IsZero() }), want.toolSpans, name)
		assert.NotEqual(t, verdict.OutcomeFailed, judge(r).Outcome, name)
	}
}
