package dialect

import (
	"slices"

	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
)

// copyOf is a step that is still being put together from the spans that recorded it.
type copyOf struct {
	*run.Step
	spans      []*record
	responseID string
}

// distinctSteps returns a fresh step for each thing that happened, in order. One call is often recorded by
// several layers of instrumentation, and would look like a loop.
func (t *Trace) distinctSteps(n nesting) []*run.Step {
	const recent = 16 // Copies overlap in time, so they are near each other.
	copies := make([]copyOf, 0, t.steps)
	var spanless []*run.Step // calls that have no span to themselves
	knowsModel := slices.ContainsFunc(t.records, func(rec *record) bool { return rec.role == roleModel && !rec.guessed })
	for at, rec := range t.records {
		if rec.step == nil || n.echoes(rec) {
			continue
		}
		if around, failed := n.standsAround(rec); around {
			if failed != nil {
				spanless = append(spanless, failed)
			}
			continue
		}
		step := new(*rec.step)
		if t.joinLogs(step); knowsModel && rec.guessed && onlyCounts(step) {
			continue
		}
		near := copies[max(0, len(copies)-recent):]
		if i := slices.IndexFunc(near, func(c copyOf) bool { return c.isSameAs(rec, step) }); i >= 0 {
			near[i].absorb(rec, step)
		} else {
			copies = append(copies, copyOf{step, t.records[at : at+1 : at+1], rec.responseID})
		}
	}
	steps := make([]*run.Step, len(copies))
	for i, c := range copies {
		steps[i] = c.Step
	}
	settleEndings(steps, &t.store)
	for _, c := range copies {
		if tools := n.toolsRunBy(c); tools != nil {
			spanless = append(spanless, unroll(c.Step, tools)...)
		} else if history := c.spans[0].loop; history != nil {
			spanless = append(spanless, unrollHistory(c.Step, history)...)
		}
	}
	if spanless != nil {
		steps = append(spanless, steps...)
		slices.SortStableFunc(steps, byStart)
	}
	return steps
}

// onlyCounts reports whether what looks like a model call says nothing of one, as a span for billing does.
func onlyCounts(step *run.Step) bool {
	return step.Kind == run.ModelCall && step.Input == nil && !hasReply(step) && step.Error == nil && step.Finish == run.FinishUnknown
}

// settleEndings works out how the model calls with no reply ended, now that all records of each are joined.
func settleEndings(steps []*run.Step, store *payload.Store) {
	recordsReplies := slices.ContainsFunc(steps, func(s *run.Step) bool { return s.Kind == run.ModelCall && hasReply(s) })
	for _, step := range steps {
		switch {
		case step.Kind != run.ModelCall || step.Error != nil:
		case step.Finish == run.FinishFailed:
			step.Error, step.Blank = &run.Error{Type: "finish_reason", Message: store.Text("the finish reason says that the call failed")}, false
		case recordsReplies && !hasReply(step) && !step.Unread && step.Input != nil && step.InputTokens > 0 && step.Finish == run.FinishNormal:
			step.Blank = true // Much instrumentation leaves an empty reply out.
		}
	}
}

func (c *copyOf) isSameAs(rec *record, step *run.Step) bool {
	if step.Kind != c.Kind {
		return false
	}
	nested := slices.ContainsFunc(c.spans, func(other *record) bool {
		return !rec.id.IsZero() && !other.id.IsZero() && (rec.parent == other.id || other.parent == rec.id)
	})
	// Start times that were rounded down can make neighbours touch, so most of the shorter span must overlap.
	first := c.spans[0]
	overlaps := rec.start < first.end && 2*(min(rec.end, first.end)-rec.start) > min(rec.end-rec.start, first.end-first.start)
	siblings := rec.parent == first.parent && rec.name == first.name
	if step.Kind != run.ModelCall {
		if step.CallID != "" && c.CallID != "" {
			return step.CallID == c.CallID && step.Tool == c.Tool && (nested || overlaps)
		}
		return step.Tool == c.Tool && (nested || (overlaps && !siblings && payload.Digest(step.Arguments) == payload.Digest(c.Arguments) && step.Arguments != nil))
	}
	switch {
	case rec.responseID != "" && c.responseID != "":
		return (rec.responseID == c.responseID && overlaps) || (nested && sameReply(step, c.Step))
	case !hasReply(step) || !hasReply(c.Step):
		return nested || (overlaps && !siblings && step.Error != nil && c.Error != nil)
	}
	return (nested || (overlaps && !siblings)) && sameReply(step, c.Step)
}

func sameReply(a, b *run.Step) bool {
	return a.Output == b.Output && slices.EqualFunc(a.Calls, b.Calls, func(a, b run.Call) bool {
		return a.Tool == b.Tool && (a.Arguments == b.Arguments || payload.Digest(a.Arguments) == payload.Digest(b.Arguments))
	})
}

func (c *copyOf) absorb(rec *record, step *run.Step) {
	// An inner attempt that failed does not fail the call that went on to get a reply.
	if step.Kind == run.ModelCall && hasReply(c.Step) {
		step.Error = nil
	}
	// A span that names no model only wraps the call's own.
	if step.Kind == run.ModelCall && c.Model == "" && step.Model != "" {
		c.SpanID, c.Name, c.End = step.SpanID, step.Name, step.End
	}
	fill(c.Step, step)
	c.Bare = c.Bare && !hasReply(c.Step)
	const mostCopies = 8
	if len(c.spans) < mostCopies {
		c.spans = append(c.spans, rec)
	}
	if c.responseID == "" {
		c.responseID = rec.responseID
	}
}
