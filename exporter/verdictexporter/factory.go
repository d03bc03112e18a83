package verdictexporter

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/configoptional"
	"go.opentelemetry.io/collector/config/configretry"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/exporterhelper"

	"github.com/culprit/culprit/exporter/verdictexporter/internal/metadata"
)

// NewFactory returns the factory of the verdict exporter.
func NewFactory() exporter.Factory {
	return exporter.NewFactory(metadata.Type, createDefaultConfig, exporter.WithTraces(createTraces, metadata.TracesStability))
}

func createDefaultConfig() component.Config {
	retry := configretry.NewDefaultBackOffConfig()
	retry.MaxElapsedTime = 0 // An outage delays verdicts and loses none.
	return &Config{
		File:          configoptional.Default(FileConfig{}),
		Webhook:       configoptional.Default(defaultHTTPConfig()),
		Slack:         configoptional.Default(SlackConfig{HTTP: defaultHTTPConfig(), GroupWait: 30 * time.Second, RepeatInterval: time.Hour}),
		Alertmanager:  configoptional.Default(AlertmanagerConfig{HTTP: defaultHTTPConfig(), ResolveAfter: 15 * time.Minute}),
		OTLPLogs:      configoptional.Default(defaultHTTPConfig()),
		TimeoutConfig: exporterhelper.TimeoutConfig{Timeout: 10 * time.Second},
		QueueConfig:   metadata.NewDefaultSendingQueueConfig(),
		RetryConfig:   retry,
	}
}

func createTraces(_ context.Context, set exporter.Settings, config component.Config) (exporter.Traces, error) {
	return newExporter(*config.(*Config), set), nil
}

func newDestination(cfg *Config, set exporter.Settings) (destination, error) {
	posterTo := func(config HTTPConfig) *poster {
		return newPoster(config, cfg.TimeoutConfig.Timeout, set.TelemetrySettings)
	}
	switch {
	case cfg.File.HasValue():
		return &file{path: cfg.File.Get().Path}, nil
	case cfg.Webhook.HasValue():
		return &webhook{posterTo(*cfg.Webhook.Get())}, nil
	case cfg.Slack.HasValue():
		return newSlack(cfg, set, posterTo(cfg.Slack.Get().HTTP))
	case cfg.Alertmanager.HasValue():
		return newAlertmanager(*cfg.Alertmanager.Get(), posterTo(cfg.Alertmanager.Get().HTTP)), nil
	case cfg.OTLPLogs.HasValue():
		return newOTLPLogs(posterTo(*cfg.OTLPLogs.Get())), nil
	default:
		return nil, cfg.Validate()
	}
}
