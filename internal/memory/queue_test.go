package memory

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

type drops struct {
	noMonitor
	runs int
}

func (d *drops) Dropped(runs int) { d.runs += runs }

func TestAFullQueueLetsGoOfStepsAndThenOfRuns(t *testing.T) {
	r, dropped := newRig(t, filepath.Join(t.TempDir(), "culprit.db")), &drops{}
	r.options.Monitor = dropped
	r.reopen()
	f := r.finish("trips", timingOut())
	f.RunBytes = maxQueuedRunBytes / 2
	room := maxQueuedVerdictBytes / sizeOf(&f)
	for range room + 7 {
		r.Remember(f)
	}
	assert.Equal(t, 7, dropped.runs)
	queued := r.queue.peek(3)
	assert.NotNil(t, queued[1].Run)
	assert.Nil(t, queued[2].Run)

	r.queue.pop(room)
	assert.Zero(t, r.queue.verdictBytes+r.queue.runBytes)
}
