package memoryextension

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/client"
)

// TenantsConfig tells tenants apart. With no keys there is one tenant.
type TenantsConfig struct {
	// MetadataKeys must be the processor's. A request names its tenant in headers of these names.
	MetadataKeys []string `mapstructure:"metadata_keys"`
	// AuthAttribute takes the tenant from the authenticator in place of a header: username, say, or subject.
	AuthAttribute string `mapstructure:"auth_attribute"`
	// TrustHeaders accepts that whoever is authenticated may name any tenant, as behind a proxy that sets the headers.
	TrustHeaders bool `mapstructure:"trust_headers"`
}

func (c *TenantsConfig) check(authenticates bool) error {
	switch {
	case c.AuthAttribute != "" && (!authenticates || len(c.MetadataKeys) != 1):
		return errors.New("tenants::auth_attribute needs auth::authenticator, and exactly one of tenants::metadata_keys")
	case authenticates && len(c.MetadataKeys) > 0 && c.AuthAttribute == "" && !c.TrustHeaders:
		return errors.New("any user could name another tenant in a header: set tenants::auth_attribute, or tenants::trust_headers if a proxy sets them")
	}
	return nil
}

func (c *TenantsConfig) match(keys []string) error {
	fold := func(keys []string) []string {
		return slices.Sorted(slices.Values(strings.Fields(strings.ToLower(strings.Join(keys, " ")))))
	}
	if !slices.Equal(fold(keys), fold(c.MetadataKeys)) {
		return fmt.Errorf("the processor's metadata_keys are %q, so the extension's tenants::metadata_keys must be too; they are %q", keys, c.MetadataKeys)
	}
	return nil
}

// of encodes a request's tenant as the processor encodes that of a span.
func (c *TenantsConfig) of(r *http.Request) (string, error) {
	values := url.Values{}
	for _, key := range c.MetadataKeys {
		values[strings.ToLower(key)] = r.Header.Values(key)
	}
	if c.AuthAttribute != "" {
		var name string
		if auth := client.FromContext(r.Context()).Auth; auth != nil {
			name, _ = auth.GetAttribute(c.AuthAttribute).(string)
		}
		if name == "" {
			return "", fmt.Errorf("the authenticator gave no %s, so the tenant is not known", c.AuthAttribute)
		}
		values.Set(strings.ToLower(c.MetadataKeys[0]), name)
	}
	return values.Encode(), nil
}
