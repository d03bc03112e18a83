package memory

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/secret"
)

const (
	modelTimeout     = 20 * time.Second
	embedBatch       = 64
	maxEmbeddedBytes = 2000
	// maxVectors bounds the memory that embeddings take. The problems seen last have them.
	maxVectors  = 20_000
	maxMeanings = 100
)

// vectors holds the unit-length embeddings of problems.
type vectors struct {
	mu        sync.RWMutex
	byProblem map[store.Ref][]float32
	// problems is how many were stored when byProblem was last complete.
	problems int
}

func (v *vectors) of(problem store.Ref) []float32 {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.byProblem[problem]
}

func (v *vectors) put(problem store.Ref, vector []float32) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.byProblem == nil {
		v.byProblem = map[store.Ref][]float32{}
	}
	v.byProblem[problem] = vector
}

func (v *vectors) keepOnly(problems []store.Ref) {
	v.mu.Lock()
	defer v.mu.Unlock()
	kept := make(map[store.Ref][]float32, len(problems))
	for _, problem := range problems {
		if vector := v.byProblem[problem]; vector != nil {
			kept[problem] = vector
		}
	}
	v.byProblem = kept
}

// closeTo gives the similarities of a tenant's closest problems. It returns nil for a nil vector.
func (v *vectors) closeTo(tenant string, vector []float32, least float64) map[string]float64 {
	if vector == nil {
		return nil
	}
	v.mu.RLock()
	defer v.mu.RUnlock()
	found := map[string]float64{}
	for problem, other := range v.byProblem {
		if problem.Tenant == tenant && len(other) == len(vector) {
			if similarity := dot(vector, other); similarity >= least {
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
	for i, x := range a {
		sum += x * b[i]
	}
	return float64(sum)
}

// meanings is nil without a model, or if it fails: recall then goes by words alone, and says so.
func (f Fleet) meanings(ctx context.Context, p entity.Problem) map[string]float64 {
	m := f.m
	if m.options.Embedder == nil {
		return nil
	}
	vector := m.vectors.of(store.Ref{Tenant: f.tenant, ID: p.ID})
	if vector == nil {
		ctx, cancel := context.WithTimeout(ctx, modelTimeout/4)
		defer cancel()
		m.attempt(ctx, "embed", func(ctx context.Context) error {
			embedded, err := m.embed(ctx, []entity.Problem{p})
			if err == nil {
				vector = embedded[0]
			}
			return err
		})
	}
	return m.vectors.closeTo(f.tenant, vector, m.options.MinMeaning)
}

func (m *Memory) embed(ctx context.Context, problems []entity.Problem) ([][]float32, error) {
	var texts []string
	for _, p := range problems {
		texts = append(texts, secret.Cap(strings.TrimSpace(strings.ReplaceAll(p.Category+" "+p.Wording, "_", " ")), maxEmbeddedBytes))
	}
	embedded, _, err := m.options.Embedder.Embed(ctx, texts)
	for _, vector := range embedded {
		if length := float32(math.Sqrt(dot(vector, vector))); length > 0 {
			for i := range vector {
				vector[i] /= length
			}
		}
	}
	return embedded, err
}

// Embed loads the embeddings that are stored, and has the model make the rest. Calls must not overlap.
func (m *Memory) Embed(ctx context.Context) error {
	var all, missing []store.Ref
	var problems []entity.Problem
	name := m.options.Embedder.Model()
	if err := m.db.Read(ctx, func(tx *store.Tx) error {
		if tx.CountProblems() == m.vectors.problems {
			return nil
		}
		all = tx.AllProblems()
		for _, ref := range all[:min(len(all), maxVectors)] {
			if m.vectors.of(ref) != nil {
				continue
			}
			if vector := tx.Tenant(ref.Tenant).Embedding(ref.ID, name); vector != nil {
				m.vectors.put(ref, vector)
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
		if err := m.embedAndStore(ctx, missing[start:end], problems[start:end]); err != nil {
			return err
		}
	}
	m.vectors.keepOnly(all[:min(len(all), maxVectors)])
	m.vectors.problems = len(all)
	return nil
}

func (m *Memory) embedAndStore(ctx context.Context, refs []store.Ref, problems []entity.Problem) error {
	embedded, err := m.embed(ctx, problems)
	if err != nil {
		return err
	}
	return m.db.Write(ctx, func(tx *store.Tx) error {
		for i, ref := range refs {
			m.vectors.put(ref, embedded[i])
			tx.Tenant(ref.Tenant).PutEmbedding(&problems[i], m.options.Embedder.Model(), embedded[i])
			tx.Tenant(ref.Tenant).MarkStale(ref.ID, true)
		}
		return nil
	})
}
