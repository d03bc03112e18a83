package memoryextension

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/config/configopaque"

	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/api"
	"github.com/culprit/culprit/internal/memory/atlas"
	"github.com/culprit/culprit/internal/memory/store"
)

// Config is the extension's configuration.
type Config struct {
	// Server holds endpoint, auth, tls and the other keys of an HTTP server.
	Server confighttp.ServerConfig `mapstructure:",squash"`
	// Database is the path of an SQLite file, or a postgres:// URL.
	Database configopaque.String `mapstructure:"database"`
	// Retention is how long runs and examples are kept. Attempts never expire.
	Retention time.Duration `mapstructure:"retention"`
	// PublicURL is where people reach the server, if not at its endpoint. Verdicts link below it.
	PublicURL string `mapstructure:"public_url"`
	// AllowedHosts are further names that requests may use in their Host header.
	AllowedHosts []string `mapstructure:"allowed_hosts"`
	// Tenants says whose request each is.
	Tenants TenantsConfig `mapstructure:"tenants"`
	// Embeddings lets recall match by meaning.
	Embeddings EmbeddingsConfig `mapstructure:"embeddings"`
	// Reword is a model that puts recommendations into prose.
	Reword llm.Config `mapstructure:"reword"`
	// Landscapes configures what is learned from many runs, and early warning.
	Landscapes atlas.Options `mapstructure:"landscapes"`

	_ struct{} // Fields may be added.
}

// EmbeddingsConfig names an OpenAI-compatible embeddings endpoint.
type EmbeddingsConfig struct {
	Client llm.Config `mapstructure:",squash"`
	// MinSimilarity is the cosine from which two problems are related. With 0 the model is measured for it.
	MinSimilarity float64 `mapstructure:"min_similarity"`
}

func createDefaultConfig() component.Config {
	server := confighttp.NewDefaultServerConfig()
	server.NetAddr.Endpoint = "localhost:4380"
	return &Config{
		Server: server, Database: "culprit.db", Retention: memory.DefaultRetention,
		Embeddings: EmbeddingsConfig{Client: llm.DefaultConfig()}, Reword: llm.DefaultConfig(),
		Landscapes: atlas.DefaultOptions(),
	}
}

// Validate reports every key that is wrong.
func (c *Config) Validate() error {
	var errs []error
	if err := store.CheckName(string(c.Database)); err != nil {
		errs = append(errs, fmt.Errorf("database: %w", err))
	}
	if c.Retention < 24*time.Hour {
		errs = append(errs, fmt.Errorf("retention must be at least 24h, with a unit as in 720h; it is %s", c.Retention))
	}
	host, _, err := net.SplitHostPort(c.Server.NetAddr.Endpoint)
	if err != nil {
		errs = append(errs, fmt.Errorf("endpoint must be a host and a port, such as localhost:4380, not %q", c.Server.NetAddr.Endpoint))
	} else if !api.IsLoopback(host) && !c.Server.Auth.HasValue() {
		errs = append(errs, fmt.Errorf("endpoint %s can be reached from other machines, so it needs auth::authenticator; or use localhost", c.Server.NetAddr.Endpoint))
	}
	if u, err := url.Parse(c.PublicURL); c.PublicURL != "" &&
		(err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "") {
		errs = append(errs, errors.New("public_url must be an http or https URL with no password or query, such as https://culprit.example.com"))
	}
	for _, allowed := range c.AllowedHosts {
		if _, _, err := net.SplitHostPort(allowed); err == nil || allowed == "" {
			errs = append(errs, fmt.Errorf("allowed_hosts must be names without a scheme or a port, not %q", allowed))
		}
	}
	if c.Reword.Enabled() && c.Reword.Model == "" {
		errs = append(errs, errors.New("reword needs a model"))
	}
	return errors.Join(append(errs, c.Tenants.check(c.Server.Auth.HasValue()))...)
}

// Validate checks what the client's own settings do not.
func (c *EmbeddingsConfig) Validate() error {
	switch {
	case c.MinSimilarity < 0 || c.MinSimilarity > 1:
		return errors.New("min_similarity must be a cosine of at most 1, or left out")
	case c.Client.Provider == llm.Anthropic:
		return errors.New("provider anthropic has no embeddings; use an OpenAI-compatible endpoint")
	case c.Client.Enabled() && c.Client.Model == "":
		return errors.New("model is required")
	}
	return nil
}
