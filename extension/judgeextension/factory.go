package judgeextension

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension"
	"go.opentelemetry.io/collector/extension/xextension/storage"

	"github.com/culprit/culprit/extension/judgeextension/internal/metadata"
	"github.com/culprit/culprit/internal/judge/model"
	"github.com/culprit/culprit/internal/judge/queue"
)

// Config is the extension's configuration. The Collector validates each part by itself.
type Config struct {
	// Model says which model judges. It has no default, so nothing is sent to a place that nobody named.
	Model model.Config `mapstructure:",squash"`
	// Limits bound what the judge costs.
	Limits queue.Limits `mapstructure:",squash"`
	// Storage is the extension that keeps the day's count of tokens through a restart. Unless set, it is the Collector's first.
	Storage *component.ID `mapstructure:"storage"`

	_ struct{} // Fields may be added.
}

// NewFactory returns the factory of the root_cause_judge extension.
func NewFactory() extension.Factory {
	return extension.NewFactory(metadata.Type, createDefaultConfig, create, metadata.ExtensionStability)
}

func createDefaultConfig() component.Config {
	return &Config{Model: model.DefaultConfig(), Limits: queue.DefaultLimits()}
}

func create(_ context.Context, set extension.Settings, config component.Config) (extension.Extension, error) {
	builder, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	t := newTelemetry(builder, set.Logger)
	return &judgeExtension{config: config.(*Config), telemetry: t, ledger: &ledger{owner: set.ID, logger: t.logger, client: storage.NewNopClient()}}, nil
}
