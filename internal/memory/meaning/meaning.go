// Package meaning finds the problems that mean the same in other words, by their embeddings.
package meaning

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/store"
)

const (
	embedBatch = 64
	// maxEmbeddedBytes fits the 512 tokens of small models, whose servers may refuse a whole batch for one longer text.
	maxEmbeddedBytes = 500
	// maxVectors bounds the memory that embeddings take. The problems seen last have them.
	maxVectors  = 20_000
	maxMeanings = 100
)

// Index is safe for concurrent use.
type Index struct {
	db     *store.DB
	client *llm.Client

	mu sync.RWMutex
	// least is 0 until the model has been measured.
	least float64
	// byProblem holds vectors of length 1.
	byProblem map[store.Ref][]float32
	// checksum is that of the stored problems when byProblem was last complete.
	checksum int64
}

// New returns an index that finds problems from the least similarity up, or with 0 from one that suits the model.
// With a nil client it finds nothing.
func New(db *store.DB, client *llm.Client, least float64) *Index {
	return &Index{db: db, client: client, least: least, byProblem: map[store.Ref][]float32{}}
}

func (x *Index) of(problem store.Ref) []float32 {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.byProblem[problem]
}

func (x *Index) put(problem store.Ref, vector []float32) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.byProblem[problem] = vector
}

func (x *Index) keepOnly(problems []store.Ref) {
	x.mu.Lock()
	defer x.mu.Unlock()
	kept := make(map[store.Ref][]float32, len(problems))
	for _, problem := range problems {
		if vector := x.byProblem[problem]; vector != nil {
			kept[problem] = vector
		}
	}
	x.byProblem = kept
}

// closeTo gives the similarities of a tenant's closest problems. It returns nil for a nil vector.
func (x *Index) closeTo(tenant string, vector []float32) map[string]float64 {
	if vector == nil {
		return nil
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	found := map[string]float64{}
	for problem, other := range x.byProblem {
		if problem.Tenant == tenant && len(other) == len(vector) {
			if similarity := dot(vector, other); similarity >= x.least {
				found[problem.ID] = min(1, similarity)
			}
		}
	}
	closest := slices.SortedFunc(maps.Keys(found), func(a, b string) int { return cmp.Or(cmp.Compare(found[b], found[a]), cmp.Compare(a, b)) })
	for _, id := range closest[min(len(closest), maxMeanings):] {
		delete(found, id)
	}
	return found
}

func dot(a, b []float32) float64 {
	var sum float32
	for i := range a {
		sum += a[i] * b[i]
	}
	return float64(sum)
}

// Near gives the similarities of the problems closest to a stored one, by id. It is nil while that has no embedding.
func (x *Index) Near(problem store.Ref) map[string]float64 {
	return x.closeTo(problem.Tenant, x.of(problem))
}

// NearWording is Near for any problem. It asks the model if it must.
func (x *Index) NearWording(ctx context.Context, tenant string, p entity.Problem) (map[string]float64, error) {
	if near := x.Near(store.Ref{Tenant: tenant, ID: p.ID}); near != nil || x.client == nil {
		return near, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if err := x.calibrate(ctx); err != nil {
		return nil, err
	}
	embedded, err := x.embed(ctx, []entity.Problem{p})
	if err != nil {
		return nil, err
	}
	return x.closeTo(tenant, embedded[0]), nil
}

func (x *Index) embed(ctx context.Context, problems []entity.Problem) ([][]float32, error) {
	var texts []string
	for _, p := range problems {
		// Most problems are tool errors, and saying so only makes them all alike.
		words := strings.TrimPrefix(p.Category, "tool_error") + " " + p.Wording
		texts = append(texts, display.Cap(strings.TrimSpace(strings.ReplaceAll(words, "_", " ")), maxEmbeddedBytes))
	}
	return x.vectors(ctx, texts)
}

func (x *Index) vectors(ctx context.Context, texts []string) ([][]float32, error) {
	embedded, _, err := x.client.Embed(ctx, texts)
	for _, vector := range embedded {
		if length := float32(math.Sqrt(dot(vector, vector))); length > 0 {
			for i := range vector {
				vector[i] /= length
			}
		}
	}
	return embedded, err
}

// Update loads the embeddings that are stored, and has the model make the rest. Calls must not overlap.
func (x *Index) Update(ctx context.Context) error {
	if err := x.calibrate(ctx); err != nil {
		return err
	}
	var all, missing []store.Ref
	var problems []entity.Problem
	var checksum int64
	name := x.client.Model()
	if err := x.db.Read(ctx, func(tx *store.Tx) error {
		if checksum = tx.ProblemsChecksum(); checksum == x.checksum {
			return nil
		}
		all = tx.AllProblems()
		for _, ref := range all[:min(len(all), maxVectors)] {
			if x.of(ref) != nil {
				continue
			}
			if vector := tx.Tenant(ref.Tenant).Embedding(ref.ID, name); vector != nil {
				x.put(ref, vector)
			} else if p, found := tx.Tenant(ref.Tenant).Problem(ref.ID); found {
				missing, problems = append(missing, ref), append(problems, p)
			}
		}
		return nil
	}); err != nil || all == nil {
		return err
	}
	for start := 0; start < len(missing); start += embedBatch {
		end := min(len(missing), start+embedBatch)
		if err := x.embedAndStore(ctx, missing[start:end], problems[start:end]); err != nil {
			return err
		}
	}
	x.keepOnly(all[:min(len(all), maxVectors)])
	x.checksum = checksum
	return nil
}

func (x *Index) embedAndStore(ctx context.Context, refs []store.Ref, problems []entity.Problem) error {
	embedded, err := x.embed(ctx, problems)
	if err != nil {
		return err
	}
	err = x.db.Write(ctx, func(tx *store.Tx) error {
		for i, ref := range refs {
			x.put(ref, embedded[i]) // Before anyone can see the mark.
			tx.Tenant(ref.Tenant).PutEmbedding(&problems[i], x.client.Model(), embedded[i])
			tx.Tenant(ref.Tenant).MarkStale(ref.ID, true)
		}
		return nil
	})
	if err != nil { // Otherwise the next Update would take them for stored.
		for _, ref := range refs {
			x.put(ref, nil)
		}
	}
	return err
}
