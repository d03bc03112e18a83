package memoryextension

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/client"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/extensiontest"

	"github.com/culprit/culprit/extension/memoryextension/internal/metadata"
	"github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/configtest"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/verdict"
)

func TestConfig(t *testing.T) {
	const auth = "auth: {authenticator: users}, "
	for yaml, message := range map[string]string{
		"":                                "",
		"endpoint: '[::1]:1'":             "",
		auth + "endpoint: '0.0.0.0:4380'": "",
		"endpoint: '0.0.0.0:4380'":        "needs auth::authenticator",
		"endpoint: ':4380'":               "needs auth::authenticator",
		"endpoint: localhost":             "a host and a port",
		"database: 'mysql://db'":          "database: it must be",
		"database: 'postgres://u:hunter2@db:port'": "database: the URL must",
		"retention: 30":                                                 "retention must be",
		"public_url: culprit.example":                                   "public_url must be",
		"allowed_hosts: ['culprit:80']":                                 "allowed_hosts must be",
		auth + "tenants: {metadata_keys: [team]}":                       "could name another tenant",
		"tenants: {metadata_keys: [team], auth_attribute: username}":    "needs auth::authenticator",
		"embeddings: {endpoint: 'http://localhost:1/v1'}":               "model is required",
		"embeddings: {endpoint: 'http://localhost:1/v1', model: small}": "",
		"reword: {endpoint: 'http://localhost:1/v1'}":                   "reword needs a model",
	} {
		if _, err := configtest.Load(NewFactory(), "{"+yaml+"}"); message == "" {
			assert.NoError(t, err, yaml)
		} else if assert.ErrorContains(t, err, message, yaml) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

// users is a host whose one extension takes any name in the User header.
type users struct {
	component.StartFunc
	component.ShutdownFunc
}

func (u users) GetExtensions() map[component.ID]component.Component {
	return map[component.ID]component.Component{component.MustNewID("users"): u}
}

func (users) Authenticate(ctx context.Context, header map[string][]string) (context.Context, error) {
	if name := http.Header(header).Get("User"); name != "" {
		return client.NewContext(ctx, client.Info{Auth: user(name)}), nil
	}
	return ctx, errors.New("who are you?")
}

type user string

func (u user) GetAttribute(string) any   { return string(u) }
func (user) GetAttributeNames() []string { return []string{"username"} }

func TestTheAuthenticatorDecidesTheTenant(t *testing.T) {
	address, database := collectortest.FreeAddress(t), filepath.Join(t.TempDir(), "culprit.db")
	config, err := configtest.Load(NewFactory(), "{endpoint: '"+address+"', database: '"+database+"', auth: {authenticator: users}, tenants: {metadata_keys: [Team], auth_attribute: username}}")
	require.NoError(t, err)
	start := func() *memoryExtension {
		e, err := create(t.Context(), extensiontest.NewNopSettings(metadata.Type), config)
		require.NoError(t, err)
		require.NoError(t, e.Start(t.Context(), users{}))
		return e.(*memoryExtension)
	}
	e := start()
	_, err = e.Join(exchange.Processor{})
	require.ErrorContains(t, err, "tenants::metadata_keys")
	joined, err := e.Join(exchange.Processor{MetadataKeys: []string{"TEAM"}})
	require.NoError(t, err)
	const trace = "000000000000000000000000000000ab"
	joined.Remember(exchange.Finished{Tenant: "team=a", Verdict: verdict.Verdict{TraceID: trace, Outcome: verdict.OutcomeOK}})
	require.NoError(t, e.Shutdown(t.Context())) // It stores what is queued.
	e = start()
	defer func() { require.NoError(t, e.Shutdown(t.Context())) }()

	for name, status := range map[string]int{"": http.StatusUnauthorized, "a": http.StatusOK, "b": http.StatusNotFound} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+"/api/v1/runs/"+trace, nil)
		require.NoError(t, err)
		request.Header, request.Close = http.Header{"User": {name}, "Team": {"a"}}, true
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, status, response.StatusCode, name)
	}
	info, err := os.Stat(database)
	require.NoError(t, err)
	assert.Zero(t, info.Mode().Perm()&0o077, "only its owner can read the file")
}

func TestREADMEListsEverySetting(t *testing.T) { configtest.CheckREADME(t, NewFactory()) }
