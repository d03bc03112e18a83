package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.opentelemetry.io/collector/extension/xextension/storage"
)

// Recovery is what an earlier process left.
type Recovery struct {
	// Records are in the order of writing.
	Records []Record
	// Corrupt are the records that cannot be read. They stay until they are removed.
	Corrupt []ID
}

// Open reads all that client holds.
func Open(ctx context.Context, client storage.Client) (*Journal, Recovery, error) {
	j := &Journal{client: client, bounds: bounds{first: 1, next: 1}, live: map[ID]int{}}
	values := map[ID][]byte{}
	err := j.scan(ctx, func(id ID, value []byte) { values[id] = value })
	if err != nil {
		return nil, Recovery{}, fmt.Errorf("reading the journal: %w", err)
	}
	var recovery Recovery
	for i, id := range slices.Sorted(maps.Keys(values)) {
		if i == 0 {
			j.bounds.first = id
		}
		j.bounds.next, j.live[id], j.liveBytes = id+1, len(values[id]), j.liveBytes+len(values[id])
		switch record, err := decodeRecord(id, values[id]); {
		case errors.Is(err, errCorrupt):
			recovery.Corrupt = append(recovery.Corrupt, id)
		case err != nil:
			return nil, Recovery{}, fmt.Errorf("reading the journal: %w", err)
		case record.Kind == tombstone:
			j.bury(append(decodeTombstone(record.Data), id)...)
		default:
			recovery.Records = append(recovery.Records, record)
		}
	}
	isDead := func(id ID) bool { _, isLive := j.live[id]; return !isLive }
	recovery.Records = slices.DeleteFunc(recovery.Records, func(r Record) bool { return isDead(r.ID) })
	recovery.Corrupt = slices.DeleteFunc(recovery.Corrupt, isDead)
	return j, recovery, nil
}

func (j *Journal) scan(ctx context.Context, visit func(ID, []byte)) error {
	walker, canWalk := j.client.(storage.Walker)
	if !canWalk {
		return j.scanBounds(ctx, visit)
	}
	return walker.Walk(ctx, func(key string, value []byte) ([]*storage.Operation, error) {
		if id, isRecord := parseKey(key); isRecord {
			visit(id, bytes.Clone(value))
		}
		return nil, nil
	})
}

func (j *Journal) scanBounds(ctx context.Context, visit func(ID, []byte)) error {
	const page = 1024
	value, err := j.client.Get(ctx, BoundsKey)
	if err != nil || value == nil {
		return err
	}
	stored, err := decodeBounds(value)
	if err != nil {
		return fmt.Errorf("key %q: %w", BoundsKey, err)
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
			if get.Value != nil {
				visit(first+ID(i), get.Value)
			}
		}
	}
	return nil
}
