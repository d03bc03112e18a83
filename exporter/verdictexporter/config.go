package verdictexporter

import (
	"errors"
	"fmt"
	"strings"

	"go.opentelemetry.io/collector/config/configoptional"
	"go.opentelemetry.io/collector/config/configretry"
	"go.opentelemetry.io/collector/exporter/exporterhelper"
)

// Config configures the exporter. It names exactly one destination.
type Config struct {
	File         configoptional.Optional[FileConfig]         `mapstructure:"file"`
	Webhook      configoptional.Optional[HTTPConfig]         `mapstructure:"webhook"`
	Slack        configoptional.Optional[SlackConfig]        `mapstructure:"slack"`
	Alertmanager configoptional.Optional[AlertmanagerConfig] `mapstructure:"alertmanager"`
	OTLPLogs     configoptional.Optional[HTTPConfig]         `mapstructure:"otlp_logs"`

	Filter FilterConfig `mapstructure:"filter"`

	// TimeoutConfig limits each request to the destination.
	TimeoutConfig exporterhelper.TimeoutConfig                             `mapstructure:",squash"`
	QueueConfig   configoptional.Optional[exporterhelper.QueueBatchConfig] `mapstructure:"sending_queue"`
	RetryConfig   configretry.BackOffConfig                                `mapstructure:"retry_on_failure"`
}

// Validate checks that there is one destination.
func (c *Config) Validate() error {
	var named []string
	add := func(name string, set bool) {
		if set {
			named = append(named, name)
		}
	}
	add("file", c.File.HasValue())
	add("webhook", c.Webhook.HasValue())
	add("slack", c.Slack.HasValue())
	add("alertmanager", c.Alertmanager.HasValue())
	add("otlp_logs", c.OTLPLogs.HasValue())

	switch len(named) {
	case 0:
		return errors.New("no destination: set one of file, webhook, slack, alertmanager or otlp_logs")
	case 1:
		return nil
	default:
		return fmt.Errorf("more than one destination (%s): give each an exporter of its own, such as verdict/%s", strings.Join(named, ", "), named[1])
	}
}

// notifiesPeople reports whether the destination is an alert rather than a record.
func (c *Config) notifiesPeople() bool { return c.Slack.HasValue() || c.Alertmanager.HasValue() }

// neverWaits reports whether a queue keeps the destination's troubles from the pipeline.
func (c *Config) neverWaits() bool {
	queue := c.QueueConfig.Get()
	return queue != nil && !queue.BlockOnOverflow && !queue.WaitForResult
}

func (c *Config) retriesForEver() bool {
	return c.RetryConfig.Enabled && c.RetryConfig.MaxElapsedTime == 0
}
