// Package extensions finds the Collector's extensions for a component that is starting.
package extensions

import (
	"context"
	"fmt"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
)

// Find returns the extension with this id as a T, which kind describes to the user.
func Find[T any](host component.Host, id component.ID, kind string) (T, error) {
	extension, found := host.GetExtensions()[id]
	typed, isKind := extension.(T)
	switch {
	case !found:
		return typed, fmt.Errorf("there is no extension %q; define it under extensions and list it in service::extensions", id)
	case !isKind:
		return typed, fmt.Errorf("%q is not %s", id, kind)
	}
	return typed, nil
}

// DefaultStorage is the storage extension whose id sorts first, or nil if the Collector has none.
func DefaultStorage(host component.Host) (first *component.ID) {
	for id, extension := range host.GetExtensions() {
		if _, stores := extension.(storage.Extension); stores && (first == nil || id.String() < first.String()) {
			first = &id
		}
	}
	return first
}

// OpenStorage returns the owner's client of that name in the storage extension with this id.
func OpenStorage(ctx context.Context, host component.Host, id component.ID, kind component.Kind, owner component.ID, name string) (storage.Client, error) {
	provider, err := Find[storage.Extension](host, id, "a storage extension, such as file_storage")
	if err != nil {
		return nil, err
	}
	client, err := provider.GetClient(ctx, kind, owner, name)
	if err != nil {
		return nil, fmt.Errorf("opening %q: %w", id, err)
	}
	return client, nil
}
