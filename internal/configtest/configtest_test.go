package configtest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/configoptional"
	"go.opentelemetry.io/collector/extension"
)

type limits struct {
	Runs  int `mapstructure:"runs"`
	Steps int `mapstructure:"steps"`
}

type config struct {
	Wait   time.Duration                   `mapstructure:"wait"`
	Name   string                          `mapstructure:"name"`
	Limits configoptional.Optional[limits] `mapstructure:"limits"`
}

func TestMismatches(t *testing.T) {
	factory := extension.NewFactory(component.MustNewType("example"), func() component.Config {
		return &config{Wait: time.Minute, Limits: configoptional.Default(limits{Runs: 3, Steps: 3})}
	}, nil, component.StabilityLevelAlpha)
	const header = "| Key | Default | Meaning |\n|---|---|---|\n"
	for rows, want := range map[string][]string{
		"| `wait` | `60s` | |\n| `name` | none | |\n| `limits::runs`, `steps` | `3` | |\n": nil,
		"| `wait` | `1m` | |\n| `name` | | |\n| `limits` | see below | |\n":                nil,
		"| `wait` | none | |\n| `nome` | | |\n| `limits::runs` | `4` | |\n": {
			"limits::runs does not default to `4`", "limits::steps has no row", "name has no row", "nome is no setting",
			"wait has a default that is not given",
		},
	} {
		assert.Equal(t, want, mismatches(factory, header+rows), rows)
	}
}
