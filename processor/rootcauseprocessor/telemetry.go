package rootcauseprocessor

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/collector/processor"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/culprit/culprit/internal/assemble"
	"github.com/culprit/culprit/internal/verdict"
	"github.com/culprit/culprit/processor/rootcauseprocessor/internal/metadata"
)

// telemetry is the assemble.Monitor that feeds the metrics in metadata.yaml.
type telemetry struct {
	builder *metadata.TelemetryBuilder
	// processor tells root_cause from root_cause/2, as on the Collector's own processor metrics.
	processor attribute.KeyValue
}

func newTelemetry(set processor.Settings) (*telemetry, error) {
	builder, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	return &telemetry{builder: builder, processor: attribute.String("processor", set.ID.String())}, err
}

func (t *telemetry) observe(usage func() assemble.Usage) error {
	return errors.Join(
		t.builder.RegisterProcessorRootCauseOpenRunsCallback(func(_ context.Context, o metric.Int64Observer) error {
			o.Observe(int64(usage().OpenRuns), t.with())
			return nil
		}),
		t.builder.RegisterProcessorRootCauseBufferSizeCallback(func(_ context.Context, o metric.Int64Observer) error {
			now := usage()
			o.Observe(int64(now.OpenBytes), t.with(attribute.String("state", "open")))
			o.Observe(int64(now.LeavingBytes), t.with(attribute.String("state", "leaving")))
			o.Observe(int64(now.FinishedBytes), t.with(attribute.String("state", "finished")))
			return nil
		}),
	)
}

func (t *telemetry) with(attrs ...attribute.KeyValue) metric.MeasurementOption {
	return metric.WithAttributes(append(attrs, t.processor)...)
}

func (t *telemetry) count(counter metric.Int64Counter, n int, attrs ...attribute.KeyValue) {
	counter.Add(context.Background(), int64(n), t.with(attrs...))
}

func (t *telemetry) Diagnosed(took time.Duration) {
	t.builder.ProcessorRootCauseDiagnosisDuration.Record(context.Background(), took.Seconds(), t.with())
}

func (t *telemetry) Decided(v *verdict.Verdict) {
	t.count(t.builder.ProcessorRootCauseVerdicts, 1, attribute.String("outcome", string(v.Outcome)), attribute.Bool("revised", v.Revision > 0))
}

func (t *telemetry) ReleasedEarly(cut assemble.Cut) {
	t.count(t.builder.ProcessorRootCauseEarlyReleases, 1, attribute.String("reason", string(cut)))
}

func (t *telemetry) LimitHit(limit assemble.Limit) {
	t.count(t.builder.ProcessorRootCauseLimitsHit, 1, attribute.String("limit", string(limit)))
}

func (t *telemetry) JournalFailed(operation assemble.JournalOperation) {
	t.count(t.builder.ProcessorRootCauseJournalErrors, 1, attribute.String("operation", string(operation)))
}

func (t *telemetry) Panicked()         { t.count(t.builder.ProcessorRootCausePanics, 1) }
func (t *telemetry) Retried()          { t.count(t.builder.ProcessorRootCauseDeliveryRetries, 1) }
func (t *telemetry) Refused(spans int) { t.count(t.builder.ProcessorRootCauseRefusedSpans, spans) }
func (t *telemetry) Dropped(spans int) { t.count(t.builder.ProcessorRootCauseDroppedSpans, spans) }
func (t *telemetry) TooLate(spans int) { t.count(t.builder.ProcessorRootCauseLateSpans, spans) }
