package meaning

import (
	"context"

	"github.com/culprit/culprit/internal/memory/store"
)

// unrelated are failures that have nothing in common.
var unrelated = []string{
	"translate text language pair is unsupported", "resize image out of memory", "sync contacts token has expired",
	"print label printer is jammed", "parse resume document is encrypted", "convert currency rate is missing",
	"deploy cluster node pool is empty", "transcribe audio recording is silent",
}

// calibrate sets the least similarity, unless it is set. No one cosine will do: unrelated texts have 0.1 with some models,
// and 0.8 with others. Below this share of the way from there to 1, two errors of one tool pass for the same.
func (x *Index) calibrate(ctx context.Context) error {
	const share = 0.6
	x.mu.RLock()
	isSet := x.least > 0
	x.mu.RUnlock()
	if isSet {
		return nil
	}
	usual, err := x.baseline(ctx)
	if err != nil {
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.least = float64(usual + share*(1-usual))
	return nil
}

// baseline is stored, so that the stored embeddings are of use though the model is down at start-up.
func (x *Index) baseline(ctx context.Context) (usual float32, err error) {
	var found bool
	if err = x.db.Read(ctx, func(tx *store.Tx) error { usual, found = tx.Baseline(x.client.Model()); return nil }); err != nil || found {
		return usual, err
	}
	vectors, err := x.vectors(ctx, unrelated)
	if err != nil {
		return 0, err
	}
	for i, a := range vectors {
		for _, b := range vectors[:i] {
			usual += float32(dot(a, b)) / float32(len(vectors)*(len(vectors)-1)/2)
		}
	}
	return usual, x.db.Write(ctx, func(tx *store.Tx) error { tx.PutBaseline(x.client.Model(), usual); return nil })
}
