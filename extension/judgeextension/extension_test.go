package judgeextension

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/culprit/culprit/extension/judgeextension/internal/metadatatest"
	"github.com/culprit/culprit/internal/configtest"
	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/judge"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/llm/llmtest"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/story"
)

func load(keys map[string]any) (*Config, error) {
	config := createDefaultConfig().(*Config)
	if err := confmap.NewFromStringMap(keys).Unmarshal(config); err != nil {
		return nil, err
	}
	return config, confmap.Validate(config)
}

func TestREADMEListsEverySetting(t *testing.T) { configtest.CheckREADME(t, NewFactory()) }

func TestBadSettingsAreNamed(t *testing.T) {
	_, err := load(map[string]any{})
	require.ErrorContains(t, err, "set an endpoint or a provider")
	_, err = load(map[string]any{"provider": "anthropic"})
	require.ErrorContains(t, err, "model must name")

	for key, value := range map[string]any{
		"endpoint": "localhost:8080", "provider": "other", "timeout": 30, "retries": -1, "temperature": 3, "max_transcript_bytes": 16,
		"max_output_tokens": 0, "calls_per_minute": 0, "concurrency": 0, "tokens_per_day": -1, "max_queue_mib": 64 << 20, "max_wait": 300,
	} {
		keys := map[string]any{"endpoint": "http://localhost:8080/v1"}
		_, err := load(keys)
		require.NoError(t, err)
		keys[key] = value
		_, err = load(keys)
		assert.ErrorContains(t, err, key)
	}
}

// sums returns a counter's values by its one attribute.
func sums(telemetry *componenttest.Telemetry, name string) map[string]int64 {
	values := map[string]int64{}
	if counter, err := telemetry.GetMetric("otelcol_extension_root_cause_judge_" + name); err == nil {
		for _, point := range counter.Data.(metricdata.Sum[int64]).DataPoints {
			values[point.Attributes.ToSlice()[0].Value.AsString()] = point.Value
		}
	}
	return values
}

func TestOnlyAGoodReplyIsAnAnswer(t *testing.T) {
	const good = `{"reason":"It guessed.","step":2}`
	r := story.New("Which office is the largest?").Say("Oslo.").Judged("fail").Run()
	counted := llmtest.Response{Reply: llm.Reply{Text: good, Usage: llm.Usage{InputTokens: 700, OutputTokens: 20}}}
	for name, c := range map[string]struct {
		script llmtest.Script
		result string
	}{
		"good":        {llmtest.InTurn(counted), "answered"},
		"after a 429": {llmtest.InTurn(llmtest.Fail(http.StatusTooManyRequests, "slow down"), counted), "answered"},
		"prose":       {llmtest.InTurn(llmtest.Say("Step 2.")), "malformed"},
		"cut off":     {llmtest.InTurn(llmtest.Response{Reply: llm.Reply{Text: good, Truncated: true}}), "malformed"},
		"no such":     {llmtest.InTurn(llmtest.Say(`{"reason":"It guessed.","step":3}`)), "no_step"},
		"late":        {llmtest.InTurn(llmtest.Response{Hang: true}), "timeout"},
		"bad key":     {llmtest.InTurn(llmtest.Fail(http.StatusUnauthorized, "no")), "error"},
	} {
		for _, provider := range []string{"openai", "anthropic"} {
			t.Run(name+"/"+provider, func(t *testing.T) {
				keys := map[string]any{"provider": provider, "endpoint": llmtest.Start(t, c.script).URL, "model": "small"}
				if c.result == "timeout" {
					keys["timeout"], keys["retries"] = "20ms", 0
				}
				config, err := load(keys)
				require.NoError(t, err)
				telemetry := componenttest.NewTelemetry()
				defer func() { assert.NoError(t, telemetry.Shutdown(context.Background())) }()
				e, err := NewFactory().Create(t.Context(), metadatatest.NewSettings(telemetry), config)
				require.NoError(t, err)
				require.NoError(t, e.Start(t.Context(), componenttest.NewNopHost()))

				var opinion *run.Opinion
				e.(judge.Judge).Offer(judge.Question{Run: r, Verdict: diagnose.Run(r, diagnose.Options{}), Answer: func(o *run.Opinion) bool {
					opinion = o
					return true
				}})
				require.Eventually(t, func() bool { return len(sums(telemetry, "calls")) > 0 }, time.Minute, time.Millisecond)
				require.NoError(t, e.Shutdown(t.Context()))

				assert.Equal(t, map[string]int64{c.result: 1}, sums(telemetry, "calls"))
				assert.Equal(t, c.result == "answered", opinion != nil)
				tokens := sums(telemetry, "tokens")
				assert.Equal(t, c.result != "error", tokens["input"] > 0)
				if opinion != nil {
					assert.Equal(t, map[string]int64{"input": 700, "output": 20}, tokens)
					assert.Equal(t, "small", opinion.Model)
				}
			})
		}
	}
}
