package memory

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/store"
)

func TestOnlyPatternsOfAShapeAreStored(t *testing.T) {
	for _, pattern := range []string{`QX-\d+`, `[\w.+-]+@[\w-]+\.[\w.-]+`, `tier (\w+)`, `password=\S+`, `EMP-\d\d\d`, `\d{4}|[A-Z]{9}`, `(?:id|key)=.+`} {
		assert.Equal(t, []string{pattern}, storableMask([]string{pattern}))
	}
	for _, pattern := range []string{
		`hunter2`, `(?i)\bfalcon\b`, `Ann|Anna|Bob`, `eyJh.eyJz.c2ln`, `\Qp+ss*w[rd\E`, `[Ff]alcons?`, `Project\s+Falcon`, `QX-\d+|hunter2`, `key=(hunter2)`,
	} {
		assert.Equal(t, []string{withheld}, storableMask([]string{pattern}), pattern)
	}
}

func (suite) APatternThatSpellsOutASecretIsNeitherStoredNorSkipped(r *rig) {
	settings := engine.Config{Mask: []string{"hunter2", `QX-\d+`}}
	r.Join(exchange.Processor{ID: "root_cause", Settings: settings})
	problem := r.see("trips", timingOut())
	require.NoError(r, r.db.Read(r.Context(), func(tx *store.Tx) error {
		assert.Equal(r, []string{withheld, `QX-\d+`}, tx.Processors()[0].Mask)
		return nil
	}))
	typed := NewAttempt{Report: entity.Report{Fix: "give QX-1 hunter2"}}
	assert.Equal(r, "give [masked] [masked]", r.record(problem, typed).Fix)

	r.reopen()
	_, _, err := r.fleet.Record(r.Context(), problem, typed)
	require.ErrorContains(r, err, "--config")
	assert.NotEmpty(r, r.analyze("the flight search hangs").Searched.Wording, "looking up stores nothing")

	r.options.Settings = settings
	r.reopen()
	assert.Equal(r, "give [masked] [masked]", r.record(problem, typed).Fix)
}
