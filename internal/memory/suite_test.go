package memory

import (
	"path/filepath"
	"reflect"
	"testing"
)

// suite holds the tests that every database must pass. Each of its methods is one, so none can be left out.
type suite struct{}

func runSuite(t *testing.T, newDatabase func(*testing.T) string) {
	for method, test := range reflect.ValueOf(suite{}).Methods() {
		t.Run(method.Name, func(t *testing.T) { test.Interface().(func(*rig))(newRig(t, newDatabase(t))) })
	}
}

func TestOnSQLite(t *testing.T) {
	runSuite(t, func(t *testing.T) string { return filepath.Join(t.TempDir(), "a memory?#%.db") })
}
