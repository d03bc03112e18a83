//go:build integration

package integration

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/culprit/culprit/internal/backfill/tempotest"
	"github.com/culprit/culprit/internal/collectortest"
)

// Neither Tempo nor Grafana runs here. This checks our side: Tempo's documented limits, and that the queries ask
// only for what the example sends.
func TestGrafanaExample(t *testing.T) {
	tempo := tempotest.New(t)
	collector := newExample(t, "grafana/collector.yaml", "TEMPO_OTLP_URL="+tempo.URL)
	collector.Args = append(collector.Args,
		"--set=exporters::prometheus::endpoint=${env:SPARE_ENDPOINT}", "--set=connectors::span_metrics/runs::metrics_flush_interval=1s")
	collector.Start()
	spans := readCapture(t, "langgraph-openinference/*")
	collector.MustSend(collectortest.Batch(spans...))
	collector.Stop() // Runs that never end are released.
	collector.Start()
	collector.MustSend(collectortest.Batch(collectortest.FailedRun(0)...))
	require.Eventually(t, func() bool { return len(tempo.Received()) >= len(spans)+len(collectortest.FailedRun(0)) }, collectortest.Timeout, poll)

	sent := map[string]bool{}
	check := func(scope string, attributes pcommon.Map) {
		for key, value := range attributes.All() {
			if sent[scope+"."+key] = true; strings.HasPrefix(key, "root_cause.") {
				assert.LessOrEqual(t, len(value.AsString()), tempotest.MaxAttributeBytes, key)
			}
		}
	}
	for _, span := range tempo.Received() {
		check("span", span.Attributes())
		for _, event := range span.Events().All() {
			check("event", event.Attributes())
		}
	}
	dashboard := readExample(t, "grafana/dashboard.json")
	require.True(t, gjson.Valid(dashboard))
	guide, err := os.ReadFile(inRepository(t, "docs/tempo.md"))
	require.NoError(t, err)
	asked := regexp.MustCompile(`\b(span|event)\.(root_cause|gen_ai)\.[a-z_.]+`).FindAllString(dashboard+string(guide), -1)
	require.NotEmpty(t, asked)
	for _, attribute := range asked {
		assert.True(t, sent[attribute], attribute)
	}

	rules := "groups:\n- name: dashboard\n  rules:\n"
	for _, query := range stringsOf(gjson.Get(dashboard, "panels.#.targets.0.expr")) {
		rules += fmt.Sprintf("  - {record: panel%d, expr: %q}\n", len(rules), strings.ReplaceAll(query, "$__range", "6h"))
	}
	file := t.TempDir() + "/rules.yaml"
	require.NoError(t, os.WriteFile(file, []byte(rules), 0o600))
	output, err := exec.Command("promtool", "check", "rules", file).CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "4 rules found")
	names := regexp.MustCompile(`\b(culprit|root_cause|service)_[a-z_]+`).FindAllString(rules, -1)
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		metrics := fetch(t, "http://"+collector.SpareAddress()+"/metrics")
		for _, name := range names {
			assert.Contains(t, metrics, name)
		}
	}, collectortest.Timeout, poll)
}
