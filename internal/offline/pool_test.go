package offline

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"

	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/story"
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

func TestATurnThatIsFoundLateFollowsThoseBeforeIt(t *testing.T) {
	e, err := engine.New(engine.Config{}, componenttest.NewNopTelemetrySettings())
	require.NoError(t, err)
	const late = 2
	known, found := NewPool(e), NewPool(e)
	for n := 1; n <= late+run.MaxEarlierTurns; n++ {
		p := known
		if n == late {
			p = found
		}
		p.AddTraces(story.New("Hello.").Turn(n).Say("Hello.").Traces())
	}
	var turns []*run.Run
	for _, result := range known.Runs() {
		turns = append(turns, result.Run)
	}
	found.Continue(turns)
	assert.Equal(t, turns[:1], found.Runs()[0].Run.Earlier)
}
