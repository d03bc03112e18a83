package main

import (
	"errors"
	"os"
	"time"

	"github.com/spf13/pflag"
	"go.opentelemetry.io/collector/config/configopaque"

	"github.com/culprit/culprit/internal/llm"
)

// keyVariable holds the model's key. A flag would show it to every user of the machine.
const keyVariable = "CULPRIT_API_KEY"

// modelFlags say which model a command calls.
type modelFlags struct{ llm.Config }

func (m *modelFlags) addFlags(flags *pflag.FlagSet, modelUsage string) {
	m.Config = llm.DefaultConfig()
	flags.StringVar(&m.Endpoint, "model-url", "", "the model's base `URL`, such as http://localhost:8080/v1; a key is read from $"+keyVariable)
	flags.StringVar((*string)(&m.Provider), "provider", "", "openai or anthropic: the API to speak and, without --model-url, the endpoint")
	flags.StringVar(&m.Model, "model", "", modelUsage)
	flags.DurationVar(&m.Timeout, "model-timeout", 2*time.Minute, "how long to wait for each attempt at a model call")
}

// resolve adds the key. Its errors name flags.
func (m *modelFlags) resolve() (llm.Config, error) {
	config := m.Config
	config.APIKey = configopaque.String(os.Getenv(keyVariable))
	if !config.Enabled() {
		return config, errors.New("say which model to call: --model-url URL, or --provider openai or anthropic")
	}
	if config.Timeout <= 0 {
		return config, errors.New("--model-timeout must be above 0")
	}
	return config, inFlags(config.Validate())
}

var modelFlagNames = map[string]string{
	"endpoint": "--model-url", "provider": "--provider", "model": "--model", "timeout": "--model-timeout", "api_key": "$" + keyVariable,
}

// inFlags gives a model's setting its name on the command line.
func inFlags(err error) error {
	if setting, ok := errors.AsType[*llm.SettingError](err); ok {
		return &llm.SettingError{Key: modelFlagNames[setting.Key], Problem: setting.Problem}
	}
	return err
}
