package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/story"
	"github.com/culprit/culprit/internal/tracefile"
	"github.com/culprit/culprit/internal/verdict"
)

const (
	badArgumentRun = captures + "vercel-ai7/bad-argument.otlp.jsonl"
	healthyRun     = captures + "vercel-ai7/healthy.otlp.jsonl"
)

func asOTLP(t *testing.T, stories ...*story.Story) (lines string) {
	t.Helper()
	for _, s := range stories {
		line, err := new(ptrace.JSONMarshaler).MarshalTraces(s.Traces())
		require.NoError(t, err)
		lines += string(line) + "\n"
	}
	return lines
}

func TestDiagnoseReadsLikeAStackTrace(t *testing.T) {
	got := culprit(t, "", "diagnose", badArgumentRun)
	assert.Equal(t, result{stdout: got.stdout}, got)
	assert.Contains(t, got.stdout, `FAILED  model call 1 wrote an argument that check_availability rejected: date
  trace f1fc147422a041f0555be50c991071dd, larkspur-desk/rental-desk
  cause     bad_argument, fault: agent, confidence: high
  at        step 2, chat gpt-4o-mini (span 6b63d0800e5b2e93)
  leads to  step 3, execute_tool check_availability (span 38e5a3219a0ea9f4)
  because   step 2 wrote date="Friday"
`)
}

func TestAnUnreadableFileCostsOnlyItself(t *testing.T) {
	broken := tempFile(t, "broken.jsonl", asOTLP(t, story.New("Hi").Say("Hello."))+`{"resourceSpans":[{`)
	got := culprit(t, "", "diagnose", "--format", "json", "absent.json", broken, healthyRun)
	assert.Equal(t, 2, got.status)
	assert.Len(t, got.verdicts(t), 2)
	assert.Contains(t, got.stderr, "absent.json")
	assert.Contains(t, got.stderr, "broken.jsonl:2")
}

func TestExitStatus(t *testing.T) {
	for args, want := range map[string]int{
		badArgumentRun: 0, "--fail-on failed " + healthyRun: 0, "--fail-on suspect,failed " + badArgumentRun: 1,
		"--fail-on broken " + healthyRun: 2, "--format yaml " + healthyRun: 2, "": 2,
	} {
		got := culprit(t, "", append([]string{"diagnose"}, strings.Fields(args)...)...)
		assert.Equal(t, want, got.status, args)
		assert.Equal(t, want == 2, got.stderr != "", args)
	}
}

func TestEnrichedTracesCarryTheSameVerdictsOnce(t *testing.T) {
	want := culprit(t, "", "diagnose", "--format", "json", captures+"vercel-ai7", captures+"openai-openllmetry").verdicts(t)
	enriched := culprit(t, "", "diagnose", "--format", "otlp", captures+"vercel-ai7", captures+"openai-openllmetry").stdout
	again := culprit(t, enriched, "diagnose", "--format", "otlp", "-").stdout
	assert.Equal(t, enriched, again)

	batch, err := tracefile.DecodeAll("output", strings.NewReader(again))
	require.NoError(t, err)
	carried := slices.Collect(verdict.All(batch.Traces))
	require.NotEmpty(t, want)
	assert.ElementsMatch(t, want, carried)
	assert.ElementsMatch(t, want, culprit(t, enriched, "diagnose", "--format", "json", "-").verdicts(t))
}

func TestEnrichedTracesKeepValuesTooDeepForProtobuf(t *testing.T) {
	var deep any = "innermost"
	for range 90 {
		deep = []any{deep}
	}
	got := culprit(t, asOTLP(t, story.New("Hi").Say("Hello.").With("app.tree", deep)), "diagnose", "--format", "otlp", "-")
	assert.Equal(t, result{stdout: got.stdout}, got)
	assert.Contains(t, got.stdout, "innermost")
}

func TestTurnsAreJoinedAcrossFiles(t *testing.T) {
	first := story.New("My account is AC-5521.").Turn(1).Say("Thank you.")
	second := story.New("Close it.").Turn(2).Throw("close_account", `{"account_id":"AC-5521"}`, "AC-5521 not found").Say("Sorry, I cannot.")
	verdicts := culprit(t, asOTLP(t, second), "diagnose", "--format", "json", "-", tempFile(t, "first.json", asOTLP(t, first))).verdicts(t)
	require.Len(t, verdicts, 2)
	assert.Equal(t, verdict.FaultUser, verdicts[0].Fault)
	assert.Equal(t, verdicts[1].TraceID, verdicts[0].Suspects[0].TraceID)
}

func TestTheCommandTakesTheProcessorsConfiguration(t *testing.T) {
	const condition = `failed_when: ['name == "execute_tool get_quote"']`
	for _, config := range []string{
		condition, "root_cause: {" + condition + "}", strings.Replace(condition, "name", "span.name", 1),
		"processors:\n  batch:\n  root_cause/a: {mode: hold, root_wait: 1s, " + condition + "}\nservice: {}",
		"exporters: {otlp: {token: '${vault:key}', ca: '${file:absent.pem}'}}\nprocessors: {root_cause: {" + condition + "}}",
		"processors: ${file:" + tempFile(t, "processors.yaml", "root_cause: {"+condition+"}") + "}",
	} {
		got := culprit(t, "", "diagnose", "--fail-on", "failed", "--config", tempFile(t, "c.yaml", config), healthyRun)
		assert.Equal(t, result{status: 1, stdout: got.stdout}, got, config)
	}
	for config, want := range map[string]string{
		"detectors: {lop: {}}": "detectors::lop is no detector", "failed_wen: []": "failed_wen", "failed_when: [nonsense]": "failed_when must list",
		"processors: {root_cause/a: , root_cause/b: }": "--processor", "processors: {batch: }": "no root_cause", "service: {pipelines: }": "no root_cause",
		"": "the file is empty", "root_cause:\n\tmode: hold": "c.yaml: yaml: line 2",
	} {
		got := culprit(t, "", "diagnose", "--config", tempFile(t, "c.yaml", config), healthyRun)
		assert.Equal(t, 2, got.status)
		assert.Contains(t, got.stderr, want)
	}
}

func TestTextFromATraceCannotSteerTheTerminal(t *testing.T) {
	const markup = "\x1b[2J\x1b]0;x\a\u009b\u202e\rFAILED"
	input := asOTLP(t, story.New(markup).With("gen_ai.agent.name", markup).Throw(markup, markup, markup).Say("Sorry, 12.5 "+markup))
	for _, command := range []string{"diagnose", "steps"} {
		out := culprit(t, input, command, "-").stdout
		assert.Contains(t, out, "[2J")
		assert.False(t, strings.ContainsAny(out, "\x1b\a\u009b\u202e\r"), out)
	}
}

func TestStepsSaysWhatToRecord(t *testing.T) {
	assert.Contains(t, culprit(t, "", "steps", captures+"vercel-ai7/schema-violation.otlp.jsonl").stdout, "5  tool call  get_quote  from messages, no span")
	assert.Contains(t, culprit(t, "", "steps", captures+"vercel-ai7/bad-argument-no-content.otlp.jsonl").stdout, "record tool arguments, to check bad_argument")
}

func TestAllThatIsQuotedOfATracePassesTheMask(t *testing.T) {
	config := tempFile(t, "c.yaml", `mask: ['(?s).+']`)
	// The names of agents, tools, arguments and models, and words of users, tools, errors and answers.
	content := []string{"rental-desk", "check_availability", "get_quote", "gpt-4o", "Friday", "CG-204", "Unavailable"}
	for _, command := range []string{"steps", "diagnose", "diagnose --format json", "diagnose --format html"} {
		args := append(strings.Fields(command), captures+"vercel-ai7", captures+"strands", captures+"langgraph-openinference")
		plain := culprit(t, "", args...).stdout
		masked := culprit(t, "", append(args, "--config", config)...).stdout
		require.Contains(t, masked, "[masked]")
		for _, word := range content {
			assert.Contains(t, plain, word, command)
			assert.NotContains(t, masked, word, command)
		}
	}
}
