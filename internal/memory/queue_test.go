package memory

import (
	"path/filepath"
	"runtime"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/memory/atlas"
)

type drops struct {
	noMonitor
	runs int
}

func (d *drops) Dropped(runs int) { d.runs += runs }

func TestAFullQueueLetsGoOfExamplesAndThenOfRuns(t *testing.T) {
	r, dropped := newRig(t, filepath.Join(t.TempDir(), "culprit.db")), &drops{}
	r.options.Monitor = dropped
	r.reopen()
	f := r.finish("trips", timingOut())
	sent := 0
	for ; dropped.runs < 7; sent++ {
		r.Remember(f)
	}
	queued := r.queue.peek(sent)
	assert.Len(t, queued, sent-7)
	assert.Greater(t, sent, 20_000)
	assert.NotEmpty(t, queued[0].Example.View)
	assert.Nil(t, queued[len(queued)-1].Example)
	assert.NotNil(t, queued[len(queued)-1].Run.Diagnosis, "it still counts towards its problem")

	r.queue.pop(len(queued))
	assert.Zero(t, r.queue.bytes)
}

func TestTheQueueKeepsNoRunAlive(t *testing.T) {
	r := newRig(t, filepath.Join(t.TempDir(), "culprit.db"))
	r.options.Landscapes = atlas.DefaultOptions()
	r.reopen()
	f := r.finish("trips", timingOut())
	unmasked, step := weak.Make(f.Run), weak.Make(f.Run.Steps[0])
	r.Remember(f)
	runtime.GC()
	assert.Nil(t, unmasked.Value())
	assert.Nil(t, step.Value())
	assert.NotNil(t, r.queue.peek(1)[0].Keys)
}
