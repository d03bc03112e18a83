package memory

import (
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/llm/llmtest"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/recall"
)

func (r *rig) model(script llmtest.Script) (*llm.Client, *llmtest.Server) {
	server := llmtest.Start(r, script)
	client, err := llm.New(server.Config())
	require.NoError(r, err)
	r.Cleanup(client.Close)
	return client, server
}

func (r *rig) reopen() {
	r.Memory = r.another()
	r.fleet = r.Fleet("")
}

func (suite) EmbeddingsMatchByMeaning(r *rig) {
	const paraphrase = "looking up airfares takes ages"
	r.try(r.see("trips", timingOut()), "", "raise the timeout", entity.Success)
	assert.Empty(r, r.analyze(paraphrase).Fix)

	var isDown atomic.Bool
	client, server := r.model(func(request llmtest.Request) (response llmtest.Response) {
		if isDown.Load() {
			return llmtest.Fail(http.StatusBadRequest, "down")
		}
		for _, m := range request.Messages {
			vector := []float32{0, 2}
			if strings.Contains(m.Text, "flights") || strings.Contains(m.Text, "airfares") {
				vector = []float32{3, 0}
			}
			response.Vectors = append(response.Vectors, vector)
		}
		return response
	})
	r.options.Embedder, r.options.MinMeaning = client, 0.75
	for range 2 {
		r.reopen()
		require.NoError(r, r.meanings.Update(r.Context()))
	}
	assert.Len(r, server.Requests(), 1, "an embedding is stored")

	analysis := r.analyze(paraphrase)
	assert.Equal(r, "raise the timeout", analysis.Fix)
	assert.Equal(r, recall.ByMeaning, analysis.Similar[0].Match)
	assert.Empty(r, r.analyze("the greeting is in French").Evidence)
	assert.Empty(r, r.analyze("airfares: permission denied").Evidence, "another symptom")

	isDown.Store(true)
	analysis = r.analyze("the flight search hangs")
	assert.Equal(r, "raise the timeout", analysis.Fix)
	assert.False(r, analysis.Searched.ByMeaning)
}

func (suite) AModelOnlyRewords(r *rig) {
	problem := r.see("trips", timingOut())
	attempt := r.try(problem, "", "raise the timeout", entity.Success)
	good := "Raise the timeout: it worked once [" + attempt.ID + "]."
	r.options.Writer, _ = r.model(llmtest.InTurn(llmtest.Say(good), llmtest.Say("Restart it."), llmtest.Fail(http.StatusBadRequest, "no")))
	r.reopen()
	for _, text := range []string{good, "", ""} {
		got, want := r.recommend(problem, ""), r.recommend(problem, "")
		r.fleet.Reword(r.Context(), &got)
		want.Reworded = text
		assert.Equal(r, want, got)
	}
}

// Some models put all texts close together.
func (suite) TheLeastSimilarityFitsTheModel(r *rig) {
	r.try(r.see("trips", timingOut()), "", "raise the timeout", entity.Success)
	r.options.Embedder, _ = r.model(closeTogether)
	r.reopen()
	require.NoError(r, r.meanings.Update(r.Context()))
	assert.Equal(r, "raise the timeout", r.analyze("looking up airfares takes ages").Fix)
	assert.Empty(r, r.analyze("the greeting is in French").Evidence)
}

func closeTogether(request llmtest.Request) (response llmtest.Response) {
	for i, m := range request.Messages {
		vector := make([]float32, 12)
		if strings.Contains(m.Text, "flights") || strings.Contains(m.Text, "airfares") {
			i = 10
		}
		vector[i], vector[11] = 1, 2 // Any two have a cosine of 0.8.
		response.Vectors = append(response.Vectors, vector)
	}
	return response
}

func (suite) StoredEmbeddingsServeWhileTheModelIsDown(r *rig) {
	r.try(r.see("trips", timingOut()), "", "raise the timeout", entity.Success)
	other := r.see("trips", failing("airfares", "nothing came of it"))
	r.options.Embedder, _ = r.model(closeTogether)
	r.reopen()
	require.NoError(r, r.meanings.Update(r.Context()))

	r.options.Embedder, _ = r.model(func(llmtest.Request) llmtest.Response { return llmtest.Fail(http.StatusBadRequest, "down") })
	r.reopen()
	require.NoError(r, r.meanings.Update(r.Context()))
	assert.Equal(r, "raise the timeout", r.recommend(other, "").Fix)
}

func TestEmbeddingsThatCouldNotBeStoredAreMadeAgain(t *testing.T) {
	r := newRig(t, filepath.Join(t.TempDir(), "culprit.db"))
	r.try(r.see("trips", timingOut()), "", "raise the timeout", entity.Success)
	other := failing("airfares", "nothing came of it")
	r.see("trips", other)
	r.options.Embedder, _ = r.model(closeTogether)
	r.options.MinMeaning = 0.9
	r.reopen()
	execute(t, r.options.Database, `CREATE TRIGGER refuse BEFORE INSERT ON embeddings BEGIN SELECT RAISE(FAIL, 'disk is full'); END`)
	require.ErrorContains(t, r.meanings.Update(t.Context()), "disk is full")
	execute(t, r.options.Database, `DROP TRIGGER refuse`)
	require.NoError(t, r.meanings.Update(t.Context()))
	r.store()
	assert.Len(t, r.told(r.Memory, "trips", other), 1)
}
