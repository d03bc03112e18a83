package deliver

import (
	"context"
	"net/url"
	"strings"

	"go.opentelemetry.io/collector/client"
)

// Tenant is the values of the configured metadata keys, as a URL query. It is empty when there are none.
type Tenant string

// TenantOf reads keys from the client metadata of a request.
func TenantOf(ctx context.Context, keys []string) Tenant {
	if len(keys) == 0 {
		return ""
	}
	metadata := client.FromContext(ctx).Metadata
	values := make(url.Values, len(keys))
	for _, key := range keys {
		values[strings.ToLower(key)] = metadata.Get(key)
	}
	return Tenant(values.Encode())
}

// attach puts the tenant back into client metadata, for the next consumer.
func (t Tenant) attach(ctx context.Context) context.Context {
	if t == "" {
		return ctx
	}
	values, _ := url.ParseQuery(string(t)) // TenantOf encoded it.
	return client.NewContext(ctx, client.Info{Metadata: client.NewMetadata(values)})
}
