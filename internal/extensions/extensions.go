// Package extensions finds the Collector's extensions for a component that is starting.
package extensions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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
func DefaultStorage(host component.Host) *component.ID {
	if ids := storages(host); len(ids) > 0 {
		return &ids[0]
	}
	return nil
}

// UsedStorage is a storage extension in which the owner's client of that name holds key, or nil. An owner that is not
// told which to use asks this first, so that adding an extension strands no data. One that does not open is passed over.
func UsedStorage(ctx context.Context, host component.Host, kind component.Kind, owner component.ID, name, key string) *component.ID {
	for _, id := range storages(host) {
		client, err := OpenStorage(ctx, host, id, kind, owner, name)
		if err != nil {
			continue
		}
		value, err := client.Get(ctx, key)
		if errors.Join(err, client.Close(ctx)) == nil && value != nil {
			return &id
		}
	}
	return nil
}

func storages(host component.Host) (ids []component.ID) {
	for id, extension := range host.GetExtensions() {
		if _, stores := extension.(storage.Extension); stores {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b component.ID) int { return strings.Compare(a.String(), b.String()) })
	return ids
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
