package store

import (
	"cmp"
	"encoding/binary"

	"github.com/culprit/culprit/internal/memory/entity"
)

// ProblemsChecksum changes when a problem of any tenant is added or erased.
func (tx *Tx) ProblemsChecksum() int64 {
	return cmp.Or(collect(tx, Value[int64], `SELECT CAST(COUNT(*) + COALESCE(SUM(first_seen), 0) AS BIGINT) FROM problems`)...)
}

// AllProblems names the problems of all tenants, the latest first.
func (tx *Tx) AllProblems() []Ref {
	return collect(tx, refFields, `SELECT tenant, id FROM problems ORDER BY last_seen DESC`)
}

// Embedding returns nil if the model has not embedded the problem.
func (s Scope) Embedding(problem, modelName string) []float32 {
	raw, found := Row(s, Value[[]byte], `SELECT vector FROM embeddings WHERE tenant = $1 AND problem = $2 AND model = $3`, problem, modelName)
	if !found {
		return nil
	}
	vector := make([]float32, len(raw)/4)
	_, _ = binary.Decode(raw, binary.LittleEndian, vector) // The sizes agree.
	return vector
}

// PutEmbedding does nothing if the problem has been erased meanwhile.
func (s Scope) PutEmbedding(p *entity.Problem, modelName string, vector []float32) {
	if _, found := s.Problem(p.ID); found {
		s.putVector(p.ID, modelName, vector)
	}
}

func (s Scope) putVector(problem, modelName string, vector []float32) {
	raw, _ := binary.Append(nil, binary.LittleEndian, vector) // The type has a fixed size.
	s.exec(`INSERT INTO embeddings (tenant, problem, model, vector) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, problem, modelName, raw)
}

// Baseline finds the cosine that a model gives unrelated texts. It is kept as the embedding of no problem.
func (tx *Tx) Baseline(modelName string) (cosine float32, found bool) {
	vector := tx.Tenant("").Embedding("", modelName)
	return cmp.Or(vector...), len(vector) > 0
}

// PutBaseline keeps the first that is given for a model.
func (tx *Tx) PutBaseline(modelName string, cosine float32) {
	tx.Tenant("").putVector("", modelName, []float32{cosine})
}
