package rootcauseprocessor

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/culprit/culprit/processor/rootcauseprocessor/internal/metadata"
)

func TestJudgeMustBeAJudgeExtension(t *testing.T) {
	id := component.MustNewID("root_cause_judge")
	notJudge := struct {
		component.StartFunc
		component.ShutdownFunc
	}{}
	for message, host := range map[string]hostWith{
		`judge: there is no extension "root_cause_judge"`:               {},
		`judge: "root_cause_judge" is not a root_cause_judge extension`: {id: notJudge},
	} {
		config := createDefaultConfig().(*Config)
		config.Judge = &id
		p, err := NewFactory().CreateTraces(t.Context(), processortest.NewNopSettings(metadata.Type), config, consumertest.NewNop())
		require.NoError(t, err)
		require.ErrorContains(t, p.Start(t.Context(), host), message)
		require.NoError(t, p.Shutdown(t.Context()))
	}
}
