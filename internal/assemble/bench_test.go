package assemble

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/engine"
)

// Traces with no agent step, decoded and encoded as any Collector must, without and with the assembler in between.
func BenchmarkPlainTraces(b *testing.B) {
	var spans []ct.Span
	for n := range 51 {
		for _, span := range ct.PlainTrace(n, 10) {
			if len(spans) > 0 {
				span.Resource, span.Scope = spans[0].Resource, spans[0].Scope
			}
			spans = append(spans, span)
		}
	}
	request := ct.Marshal(ct.Batch(spans...))
	exporter, err := consumer.NewTraces(func(_ context.Context, traces ptrace.Traces) error { ct.Marshal(traces); return nil })
	require.NoError(b, err)
	diagnosis, err := engine.New(engine.Config{}, componenttest.NewNopTelemetrySettings())
	require.NoError(b, err)
	assembler := New(Settings{
		Timing: timing, MaxBytes: 64 << 20, Reader: diagnosis.Reader(), Diagnose: diagnosis.Diagnose,
		Next: exporter, Monitor: &counts{}, Logger: zap.NewNop(),
	})

	receive := func(next consumer.ConsumeTracesFunc) func(*testing.B) {
		return func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(request)))
			for n := 0; b.Loop(); n += len(spans) {
				traces, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(request)
				require.NoError(b, err)
				for i, span := range traces.ResourceSpans().At(0).ScopeSpans().At(0).Spans().All() {
					span.SetTraceID(ct.TraceID((n + i) / 10))
				}
				require.NoError(b, next(b.Context(), traces))
			}
		}
	}
	b.Run("without", receive(exporter.ConsumeTraces))
	b.Run("with", receive(assembler.ConsumeTraces))
}
