package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/collector/config/configopaque"
)

// Provider names the API that an endpoint speaks.
type Provider string

// The providers. OpenAI stands for every server that copies its API.
const (
	OpenAI    Provider = "openai"
	Anthropic Provider = "anthropic"
)

var makers = map[Provider]struct{ endpoint, keyVariable string }{
	OpenAI:    {"https://api.openai.com/v1", "OPENAI_API_KEY"},
	Anthropic: {"https://api.anthropic.com", "ANTHROPIC_API_KEY"},
}

// Config says which model to call. With neither Provider nor Endpoint, there is none.
type Config struct {
	// Provider is openai unless set.
	Provider Provider `mapstructure:"provider"`
	// Endpoint is the base URL, and the provider's own unless set.
	Endpoint string `mapstructure:"endpoint"`
	// Model serves the requests that name none.
	Model string `mapstructure:"model"`
	// APIKey is optional. For the provider's own endpoint, and no other, it defaults to the provider's usual variable.
	APIKey configopaque.String `mapstructure:"api_key"`
	// Timeout limits each attempt. A context's deadline limits a call with all its retries.
	Timeout time.Duration `mapstructure:"timeout"`
	// Retries is how often a passing failure is tried again.
	Retries int `mapstructure:"retries"`
}

const defaultTimeout = time.Minute

// DefaultConfig has the default limits, and no model.
func DefaultConfig() Config { return Config{Timeout: defaultTimeout, Retries: 2} }

// Enabled reports whether the user has said where requests go.
func (c Config) Enabled() bool { return c.Provider != "" || c.Endpoint != "" }

// Validate accepts a Config that is not enabled. Its errors never repeat the endpoint, which may hold a password.
func (c Config) Validate() error {
	if _, known := makers[c.provider()]; !known {
		return fmt.Errorf("provider is %q: use openai, which covers compatible servers, or anthropic", c.Provider)
	}
	if c.Timeout < 0 || c.Retries < 0 {
		return errors.New("timeout and retries cannot be negative")
	}
	if strings.ContainsFunc(strings.TrimSpace(string(c.APIKey)), func(r rune) bool { return r < ' ' }) {
		return errors.New("api_key holds a line break or another control character")
	}
	endpoint, err := url.Parse(c.endpoint())
	switch {
	case err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https":
		return errors.New("endpoint must be a URL such as http://localhost:8080/v1")
	case endpoint.User != nil || endpoint.RawQuery != "":
		return errors.New("endpoint cannot hold a password or a query: give the key as api_key")
	}
	return nil
}

func (c Config) provider() Provider { return cmp.Or(c.Provider, OpenAI) }

// endpoint is the base that the provider's SDK wants, also when the user gave the URL of a whole operation.
func (c Config) endpoint() string {
	base := strings.TrimRight(cmp.Or(strings.TrimSpace(c.Endpoint), makers[c.provider()].endpoint), "/")
	if c.provider() == Anthropic {
		return strings.TrimSuffix(strings.TrimSuffix(base, "/messages"), "/v1")
	}
	return strings.TrimSuffix(base, "/chat/completions")
}

func (c Config) isMakers() bool { return c.endpoint() == makers[c.provider()].endpoint }

func (c Config) key() string {
	if c.APIKey == "" && c.isMakers() {
		return strings.TrimSpace(os.Getenv(makers[c.provider()].keyVariable))
	}
	return strings.TrimSpace(string(c.APIKey))
}
