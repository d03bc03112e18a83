package backfill

import (
	"context"
	"maps"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/dialect"
	"github.com/culprit/culprit/internal/offline"
	"github.com/culprit/culprit/internal/verdict"
)

// A run is over after this much quiet, with its root and without. They are the processor's defaults.
const rootWait, idleTimeout = 10 * time.Second, 5 * time.Minute

// sighting is what is known of a trace. Neighbouring windows find the same traces.
type sighting struct {
	// last is when its last span ended.
	last  time.Time
	bytes int
	state state
}

type state uint8

const (
	noAgent state = iota // so far
	running
	done
)

// diagnose deals with the traces of one window. It records nothing unless their verdicts were sent.
func (j *Job) diagnose(ctx context.Context, found page, end time.Time) error {
	counts, now := j.counts, j.Now()
	fresh := map[pcommon.TraceID]*sighting{}
	wanted := slices.DeleteFunc(found.ids, func(id pcommon.TraceID) bool {
		switch before := j.seen[id]; {
		case fresh[id] != nil:
			return true
		case before == nil:
			counts.Traces++
		case before.state == running:
			counts.Running--
		case before.state == done || now.Sub(before.last) > 2*unsettled:
			return true
		}
		fresh[id] = &sighting{}
		return false
	})
	traces := offline.NewPool(j.Engine)
	traces.Continue(j.turns.runs)
	err := found.load(ctx, wanted, func(batch ptrace.Traces) {
		traces.AddTraces(batch)
		measure(batch, fresh)
	}, func(id pcommon.TraceID, err error) {
		counts.Unreadable++
		*fresh[id] = sighting{last: end, state: done}
		j.OnTrouble(err)
	})
	if err != nil {
		return err
	}

	var over, added []offline.Result
	for _, r := range traces.Diagnose() {
		s := fresh[pcommon.TraceID(r.Run.TraceID)]
		if s == nil {
			continue
		}
		switch quiet := now.Sub(s.last); {
		case quiet < rootWait || (!r.Run.Ended && quiet < idleTimeout):
			counts.Running++
			s.state = running
			continue
		case r.Err != nil:
			counts.Unreadable++
			j.OnTrouble(r.Err)
		case r.Recorded || (r.Verdict.Revision > 0 && !j.Revise && !hasEndedSince(r)):
			counts.Kept++
		default:
			counts.Added++
			added = append(added, r)
		}
		s.state, over = done, append(over, r)
	}
	if j.Sender != nil {
		err := j.Sender.send(ctx, added, func(spans int, why error) {
			counts.Rejected += spans
			j.OnTrouble(why)
		})
		if err != nil {
			return err
		}
	}

	j.counts = counts
	maps.Copy(j.seen, fresh)
	for _, r := range over {
		j.turns.add(r.Run, fresh[pcommon.TraceID(r.Run.TraceID)].bytes)
	}
	for i := range added {
		j.OnVerdict(&added[i].Verdict)
	}
	return nil
}

// hasEndedSince reports whether the stored verdict was given for want of an end that has now come.
func hasEndedSince(r offline.Result) bool {
	return r.Verdict.PreviousOutcome == verdict.OutcomeIncomplete && r.Run.Ended
}

func measure(batch ptrace.Traces, sightings map[pcommon.TraceID]*sighting) {
	for span := range dialect.Spans(batch) {
		if s := sightings[span.Span.TraceID()]; s != nil {
			s.bytes += new(ptrace.ProtoMarshaler).SpanSize(span.Span)
			if end := span.Span.EndTimestamp().AsTime(); end.After(s.last) {
				s.last = end
			}
		}
	}
}
