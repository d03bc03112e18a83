// Package journal keeps held spans in a storage extension, so that they outlive the process.
package journal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"go.opentelemetry.io/collector/extension/xextension/storage"
)

// Journal is a set of numbered records. It is safe for concurrent use.
type Journal struct {
	client storage.Client

	mu     sync.Mutex
	bounds bounds
	live   map[ID]struct{}
	// stale are records whose deletion failed. They go with the next deletion.
	stale []ID
}

// Recovery is what an earlier process left.
type Recovery struct {
	// Records are in the order of writing.
	Records []Record
	// Corrupt are the records that cannot be read. They stay until they are removed.
	Corrupt []ID
}

// Open reads all that client holds.
func Open(ctx context.Context, client storage.Client) (*Journal, Recovery, error) {
	j := &Journal{client: client, bounds: bounds{first: 1, next: 1}, live: map[ID]struct{}{}}
	var recovery Recovery
	err := j.scan(ctx, func(id ID, value []byte) error {
		if len(j.live) == 0 || id < j.bounds.first {
			j.bounds.first = id
		}
		j.bounds.next = max(j.bounds.next, id+1)
		j.live[id] = struct{}{}
		record, err := decodeRecord(id, value)
		switch {
		case errors.Is(err, errCorrupt):
			recovery.Corrupt = append(recovery.Corrupt, id)
		case err != nil:
			return err
		default:
			recovery.Records = append(recovery.Records, record)
		}
		return nil
	})
	if err != nil {
		return nil, Recovery{}, fmt.Errorf("reading the journal: %w", err)
	}
	slices.SortFunc(recovery.Records, func(a, b Record) int { return cmp.Compare(a.ID, b.ID) })
	return j, recovery, nil
}

func (j *Journal) scan(ctx context.Context, visit func(ID, []byte) error) error {
	walker, canWalk := j.client.(storage.Walker)
	if !canWalk {
		return j.scanBounds(ctx, visit)
	}
	return walker.Walk(ctx, func(key string, value []byte) ([]*storage.Operation, error) {
		if id, isRecord := parseKey(key); isRecord {
			return nil, visit(id, bytes.Clone(value))
		}
		return nil, nil
	})
}

func (j *Journal) scanBounds(ctx context.Context, visit func(ID, []byte) error) error {
	const page = 1024
	value, err := j.client.Get(ctx, boundsKey)
	if err != nil || value == nil {
		return err
	}
	stored, err := decodeBounds(value)
	if err != nil {
		return fmt.Errorf("key %q: %w", boundsKey, err)
	}
	for first := stored.first; first < stored.next; first += page {
		gets := make([]*storage.Operation, min(page, stored.next-first))
		for i := range gets {
			gets[i] = storage.GetOperation((first + ID(i)).key())
		}
		if err := j.client.Batch(ctx, gets...); err != nil {
			return err
		}
		for i, get := range gets {
			if get.Value == nil {
				continue
			}
			if err := visit(first+ID(i), get.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

// Append stores each of items as a record, in one write. Their ids count up from the one returned.
func (j *Journal) Append(ctx context.Context, tenant string, items [][]byte) (ID, error) {
	ops := make([]*storage.Operation, 1+len(items))
	for i, data := range items {
		ops[1+i] = storage.SetOperation("", encodeRecord(tenant, data))
	}

	j.mu.Lock()
	defer j.mu.Unlock()
	first := j.bounds.next
	for i, op := range ops[1:] {
		op.Key = (first + ID(i)).key()
	}
	// The bounds go first, so that they cover every record even if the storage does half of a batch.
	// After a failure the same ids are used again, which overwrites any such half.
	grown := bounds{first: j.bounds.first, next: first + ID(len(items))}
	ops[0] = storage.SetOperation(boundsKey, grown.encode())
	if err := j.client.Batch(ctx, ops...); err != nil {
		return 0, err
	}
	j.bounds = grown
	for id := first; id < grown.next; id++ {
		j.live[id] = struct{}{}
	}
	return first, nil
}

// Remove deletes records. If that fails, the next call or Close tries again.
func (j *Journal) Remove(ctx context.Context, ids []ID) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stale = append(j.stale, ids...)
	if len(j.stale) == 0 {
		return nil
	}
	ops := make([]*storage.Operation, len(j.stale))
	for i, id := range j.stale {
		ops[i] = storage.DeleteOperation(id.key())
	}
	if err := j.client.Batch(ctx, ops...); err != nil {
		return err
	}
	for _, id := range j.stale {
		delete(j.live, id)
	}
	j.stale = nil
	for ; j.bounds.first < j.bounds.next; j.bounds.first++ {
		if _, isLive := j.live[j.bounds.first]; isLive {
			break
		}
	}
	return nil
}

// Close gives up the storage. Records that were not removed stay for the next Open.
func (j *Journal) Close(ctx context.Context) error {
	return errors.Join(j.Remove(ctx, nil), j.client.Close(ctx))
}
