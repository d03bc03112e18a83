package offline

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"

	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/tracefile"
)

func TestATurnIsJoinedToTheOneWhoseResponseItNames(t *testing.T) {
	e, err := engine.New(engine.Config{}, componenttest.NewNopTelemetrySettings())
	require.NoError(t, err)
	p := NewPool(e)
	for batch, err := range tracefile.Read([]string{"../../testdata/python/agent-framework/two-turns.otlp.jsonl"}, tracefile.Options{}) {
		require.NoError(t, err)
		p.AddTraces(batch.Traces)
	}
	turns := p.Runs()
	require.Len(t, turns, 2)
	require.Len(t, turns[1].Run.Earlier, 1)
	assert.Equal(t, turns[0].Run.TraceID, turns[1].Run.Earlier[0].TraceID)
	assert.False(t, turns[1].Run.LacksHistory())
}
