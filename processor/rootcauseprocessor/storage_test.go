package rootcauseprocessor

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/processor"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/culprit/culprit/internal/assemble/journal/journaltest"
	"github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/processor/rootcauseprocessor/internal/metadata"
)

// disk is a storage extension with one client, or with none that opens.
type disk struct {
	component.StartFunc
	component.ShutdownFunc
	client *journaltest.Storage
}

func (d disk) GetClient(context.Context, component.Kind, component.ID, string) (storage.Client, error) {
	if d.client == nil {
		return nil, storage.ErrStorageFull
	}
	return d.client, nil
}

func startIn(t *testing.T, mode Mode, disks map[string]*journaltest.Storage) (processor.Traces, *consumertest.TracesSink) {
	host, sink, config := hostWith{}, &consumertest.TracesSink{}, createDefaultConfig().(*Config)
	for name, client := range disks {
		host[component.MustNewID(name)] = disk{client: client}
	}
	config.Mode = mode
	p, err := NewFactory().CreateTraces(t.Context(), processortest.NewNopSettings(metadata.Type), config, sink)
	require.NoError(t, err)
	require.NoError(t, p.Start(t.Context(), host))
	return p, sink
}

func TestJournalInUnnamedStorageIsFoundAgain(t *testing.T) {
	used := &journaltest.Storage{}
	before, _ := startIn(t, ModeHold, map[string]*journaltest.Storage{"used": used})
	require.NoError(t, before.ConsumeTraces(t.Context(), collectortest.Batch(collectortest.AgentRun(1)...)))
	crashed := used.Clone()
	require.NoError(t, before.Shutdown(t.Context()))

	for _, mode := range []Mode{ModeHold, ModeAppend, ""} {
		after, sink := startIn(t, mode, map[string]*journaltest.Storage{"added": {}, "broken": nil, "used": crashed.Clone()})
		require.NoError(t, after.Shutdown(t.Context()))
		assert.Equal(t, 4, sink.SpanCount(), "mode %q", mode)
	}
}
