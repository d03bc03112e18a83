package judgeextension

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/extension/extensiontest"
	"go.opentelemetry.io/collector/extension/xextension/storage"

	"github.com/culprit/culprit/extension/judgeextension/internal/metadatatest"
	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/judge"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/llm/llmtest"
	"github.com/culprit/culprit/internal/story"
)

// cell is a host, its one storage extension, and that one's only value.
type cell struct {
	component.StartFunc
	component.ShutdownFunc
	storage.Client
	value []byte
}

func (c *cell) GetExtensions() map[component.ID]component.Component {
	return map[component.ID]component.Component{component.MustNewID("cell"): c}
}

func (c *cell) GetClient(context.Context, component.Kind, component.ID, string) (storage.Client, error) {
	return c, nil
}

func (c *cell) Get(context.Context, string) ([]byte, error) { return c.value, nil }

func (c *cell) Set(_ context.Context, _ string, value []byte) error {
	c.value = value
	return nil
}

func TestTheDaysTokensOutlastARestart(t *testing.T) {
	server := llmtest.Start(t, llmtest.InTurn(llmtest.Response{Reply: llm.Reply{Text: "Hm.", Usage: llm.Usage{InputTokens: 9000}}}))
	config, err := load(map[string]any{"endpoint": server.URL, "tokens_per_day": 10000})
	require.NoError(t, err)
	r := story.New("Which office is the largest?").Say("Oslo.").Judged("fail").Run()
	host, began := &cell{Client: storage.NewNopClient()}, time.Now().UTC()
	var skips map[string]int64
	for range 2 {
		telemetry := componenttest.NewTelemetry()
		e, err := NewFactory().Create(t.Context(), metadatatest.NewSettings(telemetry), config)
		require.NoError(t, err)
		require.NoError(t, e.Start(t.Context(), host))
		e.(judge.Judge).Offer(judge.Question{Run: r, Verdict: diagnose.Run(r, diagnose.Options{})})
		require.Eventually(t, func() bool { return len(sums(telemetry, "calls"))+len(sums(telemetry, "skips")) > 0 }, time.Minute, time.Millisecond)
		skips = sums(telemetry, "skips")
		require.NoError(t, e.Shutdown(t.Context()))
		require.NoError(t, telemetry.Shutdown(t.Context()))
	}
	config.Storage = new(component.MustNewID("absent"))
	e, err := NewFactory().Create(t.Context(), extensiontest.NewNopSettings(NewFactory().Type()), config)
	require.NoError(t, err)
	require.ErrorContains(t, e.Start(t.Context(), host), `storage: there is no extension "absent"`)
	if time.Now().UTC().Day() != began.Day() {
		t.Skip("midnight passed")
	}
	assert.Len(t, server.Requests(), 1)
	assert.Equal(t, map[string]int64{"token_budget": 1}, skips)
}
