package llm

import (
	"cmp"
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

// SettingError is a setting that is wrong. Key is its name in a configuration, for which a command may put its flag's.
type SettingError struct{ Key, Problem string }

func (e *SettingError) Error() string { return e.Key + " " + e.Problem }

// Validate accepts a Config that is not enabled. Its errors never repeat the endpoint, which may hold a password.
func (c Config) Validate() error {
	_, known := makers[c.provider()]
	switch endpoint, err := url.Parse(c.endpoint()); {
	case !known:
		return &SettingError{"provider", fmt.Sprintf("is %q: use openai, which covers compatible servers, or anthropic", c.Provider)}
	case c.Timeout != 0 && c.Timeout < time.Millisecond:
		return &SettingError{"timeout", fmt.Sprintf("must be positive and have a unit, as in 30s; it is %s", c.Timeout)}
	case c.Retries < 0:
		return &SettingError{"retries", "cannot be negative"}
	case strings.ContainsFunc(c.key(), func(r rune) bool { return r < ' ' }):
		return &SettingError{"api_key", "holds a line break or another control character"}
	case err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https":
		return &SettingError{"endpoint", "must be a URL such as http://localhost:8080/v1"}
	case endpoint.Query().Has("api-version"):
		return &SettingError{"endpoint", "must be Azure's v1 URL, such as https://NAME.openai.azure.com/openai/v1, with the deployment as the model"}
	case endpoint.User != nil || endpoint.RawQuery != "":
		return &SettingError{"endpoint", "cannot hold a password or a query"}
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
	return strings.TrimSuffix(strings.TrimSuffix(base, "/chat/completions"), "/responses")
}

func (c Config) isMakers() bool { return c.endpoint() == makers[c.provider()].endpoint }

func (c Config) key() string {
	if c.APIKey == "" && c.isMakers() {
		return strings.TrimSpace(os.Getenv(makers[c.provider()].keyVariable))
	}
	return strings.TrimSpace(string(c.APIKey))
}
