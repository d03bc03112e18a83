package backfill

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/offline"
	"github.com/culprit/culprit/internal/run"
)

const (
	turnsBytes = 128 << 20
	// longestRecall bounds what a resumed job reads again, where conversations are rare among many traces.
	longestRecall = 24 * time.Hour
)

// turns keeps the latest runs that belong to a conversation, whose next turn may lie in a later window.
type turns struct {
	runs  []*run.Run
	sizes map[run.TraceID]int
	bytes int
}

func (t *turns) add(r *run.Run, bytes int) {
	if _, known := t.sizes[r.TraceID]; known || r.Thread() == "" {
		return
	}
	// Without its own earlier turns, which it would keep alive.
	t.runs, t.sizes[r.TraceID], t.bytes = append(t.runs, r.Following(nil)), bytes, t.bytes+bytes
	for t.bytes > turnsBytes {
		t.bytes -= t.sizes[t.runs[0].TraceID]
		delete(t.sizes, t.runs[0].TraceID)
		t.runs[0], t.runs = nil, t.runs[1:]
	}
}

// since is where a job that resumes at the given time must begin to read, to have these turns again.
func (t *turns) since(resume time.Time) time.Time {
	from := resume
	for _, r := range t.runs {
		if resume.Sub(r.Start) <= longestRecall {
			from = earliest(from, r.Start)
		}
	}
	return from
}

// recall moves p to until, and reads again the turns that an interrupted job had. They are users' text, so its
// checkpoint does not hold them.
func (j *Job) recall(ctx context.Context, p *pager, until time.Time) error {
	for p.at.Before(until) {
		found, end, err := p.next(ctx, j.Service, until)
		if err != nil {
			return err
		}
		traces, sightings := offline.NewPool(j.Engine), map[pcommon.TraceID]*sighting{}
		for _, id := range found.ids {
			sightings[id] = &sighting{}
		}
		err = found.load(ctx, found.ids, func(batch ptrace.Traces) {
			traces.AddTraces(batch)
			measure(batch, sightings)
		}, func(pcommon.TraceID, error) {}) // The interrupted job has named it.
		if err != nil {
			return err
		}
		for _, r := range traces.Runs() {
			if s := sightings[pcommon.TraceID(r.Run.TraceID)]; s != nil && r.Run.Start.Before(until) {
				j.turns.add(r.Run, s.bytes)
			}
		}
		p.at = end
	}
	return nil
}
