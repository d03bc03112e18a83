// Package journaltest is storage in memory, which a test can damage, fill up or copy as a crash would leave it.
package journaltest

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.opentelemetry.io/collector/extension/xextension/storage"
)

// Storage is a storage.Client that cannot list its keys. The zero value is empty.
type Storage struct {
	mu      sync.Mutex
	values  map[string][]byte
	err     error
	batches int
}

// Walking is a Storage that can list its keys.
type Walking struct{ *Storage }

// Walk implements storage.Walker, for functions that only read.
func (w Walking) Walk(_ context.Context, visit storage.WalkFunc) error {
	for key, value := range w.Clone().values {
		if _, err := visit(key, value); err != nil {
			return err
		}
	}
	return nil
}

// Clone is what a crash at this moment would leave.
func (s *Storage) Clone() *Storage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &Storage{values: maps.Clone(s.values)}
}

// Fail makes every operation return err, until it is called with nil.
func (s *Storage) Fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = err
}

// Records lists the keys of the journal's records, in order.
func (s *Storage) Records() []string {
	keys := slices.Sorted(maps.Keys(s.Clone().values))
	return slices.DeleteFunc(keys, func(key string) bool { return !strings.HasPrefix(key, "spans/") })
}

// Batches counts the calls so far.
func (s *Storage) Batches() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.batches
}

// Batch implements storage.Client.
func (s *Storage) Batch(_ context.Context, ops ...*storage.Operation) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.batches++
	if s.err != nil {
		return s.err
	}
	if s.values == nil {
		s.values = map[string][]byte{}
	}
	for _, op := range ops {
		switch op.Type {
		case storage.Get:
			op.Value = bytes.Clone(s.values[op.Key])
		case storage.Set:
			s.values[op.Key] = bytes.Clone(op.Value)
		case storage.Delete:
			delete(s.values, op.Key)
		}
	}
	return nil
}

// Get implements storage.Client.
func (s *Storage) Get(ctx context.Context, key string) ([]byte, error) {
	op := storage.GetOperation(key)
	err := s.Batch(ctx, op)
	return op.Value, err
}

// Set implements storage.Client.
func (s *Storage) Set(ctx context.Context, key string, value []byte) error {
	return s.Batch(ctx, storage.SetOperation(key, value))
}

// Delete implements storage.Client.
func (s *Storage) Delete(ctx context.Context, key string) error {
	return s.Batch(ctx, storage.DeleteOperation(key))
}

// Close implements storage.Client. The storage can still be used.
func (*Storage) Close(context.Context) error { return nil }
