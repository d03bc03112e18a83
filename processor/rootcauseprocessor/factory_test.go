package rootcauseprocessor

import (
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/processor/rootcauseprocessor/internal/metadata"
)

func TestOneIDServesOneTracesPipeline(t *testing.T) {
	factory, set := NewFactory(), processortest.NewNopSettings(metadata.Type)
	config := factory.CreateDefaultConfig()
	first, err := factory.CreateTraces(t.Context(), set, config, consumertest.NewNop())
	require.NoError(t, err)
	assert.False(t, first.Capabilities().MutatesData, "append makes the Collector copy nothing")

	_, err = factory.CreateTraces(t.Context(), set, config, consumertest.NewNop())
	require.ErrorContains(t, err, "root_cause/2")

	require.NoError(t, first.Shutdown(t.Context()))
	_, err = factory.CreateTraces(t.Context(), set, config, consumertest.NewNop())
	require.NoError(t, err, "a reload can use the id again")
}

func TestSpansLeaveWithTheTracesPipelineThoughLogsStopLater(t *testing.T) {
	factory, set, sink := NewFactory(), processortest.NewNopSettings(metadata.Type), &consumertest.TracesSink{}
	config := factory.CreateDefaultConfig()
	config.(*Config).Mode = ModeHold
	logs, err := factory.CreateLogs(t.Context(), set, config, consumertest.NewNop())
	require.NoError(t, err)
	traces, err := factory.CreateTraces(t.Context(), set, config, sink)
	require.NoError(t, err)
	require.NoError(t, logs.Start(t.Context(), componenttest.NewNopHost()))
	require.NoError(t, traces.Start(t.Context(), componenttest.NewNopHost()))

	require.NoError(t, traces.ConsumeTraces(t.Context(), collectortest.Batch(collectortest.AgentRun(1)...)))
	assert.Zero(t, sink.SpanCount())
	require.NoError(t, traces.Shutdown(t.Context()))
	assert.Equal(t, 4, sink.SpanCount())
	require.NoError(t, logs.Shutdown(t.Context()))
}

type hostWith map[component.ID]component.Component

func (h hostWith) GetExtensions() map[component.ID]component.Component { return h }

func TestStorageMustBeAStorageExtension(t *testing.T) {
	id := component.MustNewID("file_storage")
	notStorage := struct {
		component.StartFunc
		component.ShutdownFunc
	}{}
	for message, host := range map[string]hostWith{
		`storage: there is no extension "file_storage"`:      {},
		`storage: "file_storage" is not a storage extension`: {id: notStorage},
	} {
		config := createDefaultConfig().(*Config)
		config.Storage = &id
		p, err := NewFactory().CreateTraces(t.Context(), processortest.NewNopSettings(metadata.Type), config, consumertest.NewNop())
		require.NoError(t, err)
		require.ErrorContains(t, p.Start(t.Context(), host), message)
		require.NoError(t, p.Shutdown(t.Context()))
	}
}

// People build these components into Collectors of their own, and get all that the components link.
func TestComponentsLinkNothingHeavy(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "./processor/...", "./exporter/...")
	list.Dir = collectortest.Root(t)
	packages, err := list.Output()
	require.NoError(t, err)
	require.Contains(t, string(packages), "culprit/internal/assemble\n")
	require.Contains(t, string(packages), "culprit/exporter/verdictexporter\n")

	heavy := regexp.MustCompile(`(?m)^(database/sql|.*(spf13/cobra|sqlite|jackc/pgx|bbolt|pressly/goose|openai-go|anthropic-sdk|` +
		`modelcontextprotocol|jaeger|gonum|chromedp|culprit/cmd|culprit/internal/(llm|tracefile|collectortest|eval|rank/fit)).*)$`)
	assert.Empty(t, heavy.FindAllString(string(packages), -1))
}
