package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/dialect"
	"github.com/culprit/culprit/internal/story"
)

// refunds tells 20 runs of one task. Nine cancel without reading the order, and seven of those fail; one other does.
func refunds(t *testing.T, task, order string) (lines []string) {
	t.Helper()
	for i := range 20 {
		s := story.New("Please change my order.").With("test.case.name", task).
			Call("get_user", `{"user_id":"U1"}`, `{"name":"Ada","password":"hunter2-Zx81"}`).Call("get_policy", `{}`, "Changes are free.")
		arguments, model, failed := fmt.Sprintf(`{"order_id":%q}`, order), "careful", i < 7 || i == 19
		if i < 9 {
			model = "hasty"
			s.Call("cancel_order", arguments, "Cancelled for hunter2-Zx81 <script>")
		} else {
			s.Call("get_order", arguments, `{"status":"open"}`).Call("update_order", arguments, "Changed.")
		}
		traces := s.Say("Done.").Judged(map[bool]string{true: "fail", false: "pass"}[failed]).Traces()
		for span := range dialect.Spans(traces) {
			span.Span.SetTraceID(pcommon.TraceID{0: task[0], 15: byte(i)})
			if _, isCall := span.Span.Attributes().Get("gen_ai.request.model"); isCall {
				span.Span.Attributes().PutStr("gen_ai.request.model", model)
			}
			for _, event := range span.Span.Events().All() {
				event.Attributes().PutDouble("gen_ai.evaluation.score.value", float64(i))
			}
		}
		line, err := new(ptrace.JSONMarshaler).MarshalTraces(traces)
		require.NoError(t, err)
		lines = append(lines, string(line)+"\n")
	}
	return lines
}

func TestLandscapeNamesTheTrapAndWhoWalksIntoIt(t *testing.T) {
	lines := refunds(t, "refund", "W7")
	got := culprit(t, strings.Join(lines, ""), "landscape", "--analyses", "-")
	assert.Equal(t, result{stdout: got.stdout}, got)
	assert.Contains(t, got.stdout, "7 blocks\n  trap  7 of 9 runs that called `cancel_order` on `order_id=W7` near the end before any `get_order` failed; 1 of 11 others did [block 2]\n")
	assert.Contains(t, got.stdout, "hasty walks into traps more often than the others.")
	assert.Contains(t, got.stdout, "7 of 8 (88%)  2 of 12 (17%)")

	slices.Reverse(lines)
	assert.Equal(t, got, culprit(t, strings.Join(lines, ""), "landscape", "--analyses", "-"))
}

func TestLandscapeAsJSON(t *testing.T) {
	input := strings.Join(refunds(t, "refund", "W7"), "")
	get := func(path string, flags ...string) gjson.Result {
		got := culprit(t, input, append([]string{"landscape", "--format", "json", "-"}, flags...)...)
		require.True(t, json.Valid([]byte(got.stdout)), got.stderr)
		return gjson.Get(got.stdout, path)
	}
	trap := get("demand.trap")
	assert.InDelta(t, 2.0/12-7.0/8, trap.Get("value").Float(), 1e-6)
	assert.Less(t, trap.Get("low").Float(), trap.Get("high").Float())
	assert.JSONEq(t, `["careful","hasty"]`, get("supply.#.cohort").Raw)
	assert.Contains(t, get("tasks.0.paths.0.trap_steps").Value(), 7.0)
	assert.InDelta(t, 10.0/19, get("tasks.0.paths.10.outcome", "--reward", "task_success").Float(), 1e-9)
	assert.JSONEq(t, `[0.6,["PHASE"],{"a.b":"read"}]`,
		get("[params.trigger.threshold,params.without,params.actions]", "--param", "trigger.threshold=0.6", "--param", "without=[PHASE]", "--param", "actions.a.b=read").Raw)
	assert.JSONEq(t, `{"value":null,"low":null,"high":null}`, get("demand.trap", "--param", "min_runs=21").Raw)
}

func TestLandscapeKeepsTracesAsMaskedText(t *testing.T) {
	input := strings.Join(refunds(t, "<img src=x>\x1b[2J", "<i>hunter2-Zx81"), "")
	for _, format := range []string{"text", "json", "html", "review"} {
		got := culprit(t, input, "landscape", "--format", format, "-")
		assert.Contains(t, got.stdout, "[masked]", format)
		assert.NotContains(t, got.stdout, "hunter2", format)
		assert.NotContains(t, got.stdout, "\x1b", format)
		if format == "html" {
			assert.NotRegexp(t, "<(img|script|i>)", got.stdout)
			assert.Contains(t, got.stdout, `<a href="#task-0-block-0"`)
			assert.Contains(t, got.stdout, `id="task-0-block-0"`)
		}
	}
}

func TestLandscapeSaysWhatIsMissing(t *testing.T) {
	got := culprit(t, "", "landscape", healthyRun, badArgumentRun)
	assert.Zero(t, got.status)
	assert.Regexp(t, `all runs of agent rental-desk in larkspur-desk +needs 6 runs with a known outcome, has 2`, got.stdout)

	for _, c := range [][3]string{
		{"--cohort", "colour", "agent, model, prompt, service, version"},
		{"--param", "neighbours=1", "from 2 to 64"},
		{"--param", "neighbors=4", "neighbors"},
		{"--param", "tail", "tail=VALUE"},
		{"--thresholds", "35", "at most 1"},
		{"--reward", "absent", `named "absent"`},
	} {
		got := culprit(t, "", "landscape", c[0], c[1], healthyRun)
		assert.Equal(t, 2, got.status)
		assert.Contains(t, got.stderr, c[2])
	}
}

func TestLandscapeOfRecordedAirlineRuns(t *testing.T) {
	const path = "../../../shared/corpus/rootcause/tau2-airline.otlp.jsonl.gz"
	if _, err := os.Stat(path); err != nil {
		t.Skip("the corpus is absent")
	}
	report := gjson.Parse(culprit(t, "", "landscape", "--format", "json", path).stdout)
	assert.EqualValues(t, 20, report.Get("built").Int())
	assert.EqualValues(t, 1, report.Get(`tasks.#.blocks|@flatten|#(side=="trap")#|#(luck<=0.1)#|#`).Int())
	assert.Negative(t, report.Get("demand_in_sample.trap.high").Float())
}
