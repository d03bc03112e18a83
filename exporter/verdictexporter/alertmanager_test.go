package verdictexporter

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/config/configopaque"

	"github.com/culprit/culprit/internal/verdict"
)

func alertsFor(t *testing.T, options string, verdicts ...verdict.Verdict) (alerts []alert, body string) {
	s := serve(t)
	start(t, "alertmanager: {endpoint: '"+s.URL+"', "+options+"}"+noQueue).export(verdicts...)
	require.Len(t, s.seen(), 1)
	require.Equal(t, "/api/v2/alerts", s.seen()[0].path)
	body = s.seen()[0].body
	require.NoError(t, json.Unmarshal([]byte(body), &alerts))
	return alerts, body
}

func TestRunsWithOneProblemAreOneAlertThatEnds(t *testing.T) {
	before := time.Now()
	alerts, body := alertsFor(t, "trace_url: 'http://127.0.0.1/trace/{trace_id}'", append(failedRuns(200), failed(201, healthy))...)
	require.Len(t, alerts, 1)
	assert.Equal(t, map[string]string{
		"alertname": "AgentProblem", "service": "assistant", "agent": "scheduler",
		"outcome": "failed", "category": "bad_argument", "problem": "9f2c41d07be3a655",
	}, alerts[0].Labels)
	assert.Equal(t, "http://127.0.0.1/trace/"+failed(200).TraceID, alerts[0].GeneratorURL)
	assert.WithinRange(t, alerts[0].StartsAt, before, time.Now())
	assert.Equal(t, 15*time.Minute, alerts[0].EndsAt.Sub(alerts[0].StartsAt))
	assert.NotContains(t, body, "private")
}

func TestFiringAlertIsRepeatedUntilItEnds(t *testing.T) {
	s := serve(t)
	to := newAlertmanager(AlertmanagerConfig{ResolveAfter: time.Hour}, newPoster(HTTPConfig{Endpoint: configopaque.String(s.URL)}, 0, componenttest.NewNopTelemetrySettings()))
	require.NoError(t, to.start(t.Context(), componenttest.NewNopHost()))
	defer func() { assert.NoError(t, to.shutdown(t.Context())) }()
	require.NoError(t, to.send(t.Context(), []record{{Verdict: failed(1)}}))
	to.resend(t.Context())
	assert.Equal(t, s.seen()[0].body, s.await(t, 2)[1].body)

	for about, firing := range to.firing {
		firing.EndsAt = time.Now().Add(time.Second)
		to.firing[about] = firing
	}
	to.resend(t.Context())
	assert.Len(t, s.seen(), 2)
	assert.Empty(t, to.firing)
}

const markup = "<!channel> @here <http://127.0.0.1|a> [b](http://127.0.0.1)\n\u202e\",severity=\"page"

func withMarkup(v *verdict.Verdict) {
	v.Service, v.Agent, v.Category, v.Problem, v.Summary, v.Fault = markup, markup, markup, markup, markup, markup
	v.Suspects[0].Evidence = []string{markup}
}

func TestTraceTextStaysTextInAnAlert(t *testing.T) {
	alerts, _ := alertsFor(t, "include_evidence: true", failed(1, withMarkup))
	assert.Len(t, alerts[0].Labels, 6)
	assert.Contains(t, alerts[0].Annotations["description"], "‹!channel›")
	for _, values := range []map[string]string{alerts[0].Labels, alerts[0].Annotations} {
		for key, value := range values {
			assert.NotRegexp(t, `[<>@\n\x{202e}]|://|\]\(`, value, key)
		}
	}
}
