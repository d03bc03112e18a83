package memoryextension

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/culprit/culprit/extension/memoryextension/internal/metadata"
)

// NewFactory returns the factory of the root_cause_memory extension.
func NewFactory() extension.Factory {
	return extension.NewFactory(metadata.Type, createDefaultConfig, create, metadata.ExtensionStability)
}

func create(_ context.Context, set extension.Settings, cfg component.Config) (extension.Extension, error) {
	builder, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	return &memoryExtension{config: cfg.(*Config), settings: set.TelemetrySettings, telemetry: telemetry{builder}}, nil
}

type telemetry struct{ builder *metadata.TelemetryBuilder }

func (t telemetry) Stored(runs int) {
	t.builder.ExtensionRootCauseMemoryStoredRuns.Add(context.Background(), int64(runs))
}

func (t telemetry) Dropped(runs int) {
	t.builder.ExtensionRootCauseMemoryDroppedRuns.Add(context.Background(), int64(runs))
}

func (t telemetry) Failed(job string) {
	t.builder.ExtensionRootCauseMemoryErrors.Add(context.Background(), 1, metric.WithAttributes(attribute.String("job", job)))
}
