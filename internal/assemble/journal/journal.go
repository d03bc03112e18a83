// Package journal keeps what open runs consist of in a storage extension, so that it outlives the process.
package journal

import (
	"context"
	"errors"
	"slices"
	"sync"

	"go.opentelemetry.io/collector/extension/xextension/storage"
)

// Journal is a set of numbered records. It is safe for concurrent use.
type Journal struct {
	client storage.Client

	mu     sync.Mutex
	bounds bounds
	// live has the size of each record that has not been removed.
	live map[ID]int
	// dead are removed records that are still stored, each before the tombstone that lists it.
	dead                 []ID
	liveBytes, deadBytes int
	// unlisted is set while some of dead may be in no stored tombstone.
	unlisted bool
	// staged goes with the next write.
	staged []*storage.Operation
}

// Append stores each of items as a record, in one write. Their ids count up from the one returned.
func (j *Journal) Append(ctx context.Context, tenant string, items []Item) (ID, error) {
	values := make([][]byte, len(items))
	for i, item := range items {
		values[i] = encodeRecord(tenant, item)
	}

	j.mu.Lock()
	defer j.mu.Unlock()
	first := j.bounds.next
	for _, value := range values {
		j.stage(value)
	}
	if err := j.write(ctx); err != nil {
		// The same ids are used again, which overwrites whatever part of the batch the storage did.
		for ; j.bounds.next > first; j.bounds.next-- {
			j.unlive(j.bounds.next - 1)
		}
		return 0, err
	}
	return first, nil
}

// Defer is Append for an item that can wait for the next Append or Remove, and is given up if that fails.
func (j *Journal) Defer(tenant string, item Item) ID {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.stage(encodeRecord(tenant, item))
}

// Remove takes records out of the journal. If that fails, the next removal or Close makes up for it.
//
// Deleting one large value from a B-tree rewrites its neighbours. So records are listed in a tombstone, and deleted
// together once they outweigh the live ones, by when most of them lie side by side.
func (j *Journal) Remove(ctx context.Context, ids []ID) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(ids) == 0 {
		return j.write(ctx)
	}
	j.bury(ids...)
	if j.deadBytes < j.liveBytes && !j.unlisted {
		j.bury(j.stage(encodeTombstone(ids)))
		if j.write(ctx) == nil {
			return nil
		}
	}
	return j.purge(ctx)
}

// Close gives up the storage. Records that were not removed stay for the next Open.
func (j *Journal) Close(ctx context.Context) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return errors.Join(j.purge(ctx), j.client.Close(ctx))
}

func (j *Journal) stage(value []byte) ID {
	id := j.bounds.next
	j.bounds.next++
	j.live[id], j.liveBytes = len(value), j.liveBytes+len(value)
	j.staged = append(j.staged, storage.SetOperation(id.key(), value))
	return id
}

func (j *Journal) unlive(id ID) (size int) {
	size = j.live[id]
	delete(j.live, id)
	j.liveBytes -= size
	return size
}

func (j *Journal) bury(ids ...ID) {
	for _, id := range ids {
		j.deadBytes += j.unlive(id)
	}
	j.dead = append(j.dead, ids...)
}

// write puts the bounds first, so that they cover every record even if the storage does half of a batch.
func (j *Journal) write(ctx context.Context) error {
	if len(j.staged) == 0 {
		return nil
	}
	ops := slices.Insert(j.staged, 0, storage.SetOperation(BoundsKey, j.bounds.encode()))
	j.staged = nil
	return j.client.Batch(ctx, ops...)
}

func (j *Journal) purge(ctx context.Context) error {
	for _, id := range j.dead {
		j.staged = append(j.staged, storage.DeleteOperation(id.key()))
	}
	err := j.write(ctx)
	if j.unlisted = err != nil; j.unlisted {
		return err
	}
	j.dead, j.deadBytes = nil, 0
	for ; j.bounds.first < j.bounds.next; j.bounds.first++ {
		if _, isLive := j.live[j.bounds.first]; isLive {
			break
		}
	}
	return nil
}
