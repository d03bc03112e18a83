package e2e

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap/confmaptest"

	ct "github.com/culprit/culprit/internal/collectortest"
)

func example(t *testing.T, name string) string { return filepath.Join(ct.Root(t), "examples", name) }

// validate returns what the Collector says against the merged examples.
func validate(t *testing.T, env []string, names ...string) string {
	command := exec.Command(ct.Binary(t, "otelcol-culprit"), "validate")
	for _, name := range names {
		command.Args = append(command.Args, "--config", example(t, name))
	}
	command.Dir = t.TempDir()
	command.Env = append([]string{"KAFKA_BROKERS=127.0.0.1:1", "BACKEND_URL=http://127.0.0.1:1"}, env...)
	if output, err := command.CombinedOutput(); err != nil {
		return err.Error() + ": " + string(output)
	}
	return ""
}

func TestDiagnoserNeedsAnInstanceID(t *testing.T) {
	assert.Contains(t, validate(t, nil, "kafka/diagnoser.yaml"), "unset:INSTANCE_ID")
	assert.Empty(t, validate(t, []string{"INSTANCE_ID=diagnoser-0"}, "kafka/diagnoser.yaml"))
}

func TestAlertsAndMemoryFitOnTheJaegerExample(t *testing.T) {
	assert.Empty(t, validate(t, nil, "jaeger/collector.yaml", "jaeger/alerts-and-memory.yaml"))
}

func TestExamplesReadLogsAndTakeLargeRequests(t *testing.T) {
	for _, folder := range []string{".", "alerts", "builder", "grafana", "jaeger", "sampling"} {
		conf, err := confmaptest.LoadConf(example(t, folder+"/collector.yaml"))
		require.NoError(t, err)
		assert.Contains(t, conf.Get("service::pipelines::logs::processors"), "root_cause", folder)
		assert.Equal(t, 64<<20, conf.Get("receivers::otlp::protocols::http::max_request_body_size"), folder)
	}
}
