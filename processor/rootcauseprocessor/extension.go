package rootcauseprocessor

import (
	"fmt"

	"go.opentelemetry.io/collector/component"
)

// findExtension returns the extension with this id as a T, which kind describes to the user.
func findExtension[T any](host component.Host, id component.ID, kind string) (T, error) {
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
