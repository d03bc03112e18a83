package verdictexporter

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"

	"github.com/culprit/culprit/internal/configtest"
)

func TestREADMEListsEverySetting(t *testing.T) { configtest.CheckREADME(t, NewFactory()) }

func TestBadConfigNamesTheKey(t *testing.T) {
	const slack = "slack: {endpoint: 'http://127.0.0.1/SECRET', "
	for yaml, want := range map[string]string{
		"{}":                                  "no destination: set one of file, webhook",
		"file:":                               "file: path is required",
		"file: {path: ~/v.jsonl}":             "~ is not expanded",
		"webhook: {endpoint: host/SECRET}":    "endpoint must be a URL",
		"slack: {endpoint: 'http://SECRET%'}": "endpoint must be a URL",
		"alertmanager: {endpoint: 'localhost:9093'}": "endpoint must be a URL",
		"otlp_logs:":                                                      "endpoint must be a URL",
		"webhook: {url: x}":                                               "invalid keys: url",
		slack + "grup_wait: 1s}":                                          "invalid keys: grup_wait",
		slack + "group_wait: 30}":                                         "group_wait must be",
		slack + "repeat_interval: 0s}":                                    "repeat_interval must be",
		slack + "trace_url: 'http://127.0.0.1/'}":                         "holds {trace_id}",
		slack + "trace_url: 'javascript:{trace_id}'}":                     "trace_url must be",
		slack + "}\nfile: {path: v}":                                      "more than one destination (file, slack)",
		slack + "}\nfilter: {outcomes: [fail]}":                           `outcomes: "fail" is not one of [ok recovered`,
		slack + "}\nfilter: {min_confidence: sure}":                       `min_confidence: "sure" is not one of [high medium low]`,
		slack + "}\nfilter: {categories: [bad-argument]}":                 `categories: "bad-argument" is not one of [bad_argument`,
		"alertmanager: {endpoint: 'http://127.0.0.1', resolve_after: 15}": "resolve_after must be",
	} {
		_, err := configtest.Load(NewFactory(), yaml)
		if assert.ErrorContains(t, err, want, yaml) {
			assert.NotContains(t, err.Error(), "SECRET")
		}
	}
}

func TestPrintedConfigHidesTheEndpoint(t *testing.T) {
	for _, name := range []string{"webhook", "slack", "alertmanager", "otlp_logs"} {
		cfg, err := configtest.Load(NewFactory(), name+": {endpoint: 'http://127.0.0.1/SECRET', headers: {Authorization: SECRET}}")
		require.NoError(t, err)
		printed := confmap.New()
		require.NoError(t, printed.Marshal(cfg))
		assert.Equal(t, "[REDACTED]", printed.Get(name+"::endpoint"))
		assert.NotContains(t, fmt.Sprint(printed.ToStringMap()), "SECRET")
	}
}

func TestDefaultsNeverGiveUp(t *testing.T) {
	cfg := createDefaultConfig().(*Config)
	assert.True(t, cfg.RetryConfig.Enabled)
	assert.Zero(t, cfg.RetryConfig.MaxElapsedTime)
}
