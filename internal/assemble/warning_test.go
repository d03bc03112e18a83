package assemble

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/dialect"
	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/landscape/keys"
	"github.com/culprit/culprit/internal/landscape/landscapetest"
	"github.com/culprit/culprit/internal/landscape/warn"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/story"
	"github.com/culprit/culprit/internal/verdict"
)

// taught knows the traps of the service shop.
type taught struct {
	traps  *warn.Traps
	warned []verdict.Verdict
}

func teach(r *rig) *taught {
	var runs []keys.Run
	for i, s := range landscapetest.Lessons(6) {
		runs = append(runs, keys.Record(s.Run(), float64(1-i%2), "model", nil))
		runs[i].ID = fmt.Sprint(i)
	}
	p := landscape.DefaultParams()
	t := &taught{traps: &warn.Traps{Library: landscape.Library(landscape.BuildAll(runs, p)), Params: p.Trigger}}
	r.Warner = t
	return t
}

func (t *taught) Traps(_, service string) *warn.Traps {
	return map[string]*warn.Traps{"shop": t.traps}[service]
}
func (t *taught) Warn(w exchange.Warned) { t.warned = append(t.warned, w.Record) }

// oneByOne sends each span twice as it ends, the root last.
func (r *rig) oneByOne(s *story.Story, keep func(ptrace.Span) bool) {
	spans := ct.Spans(s.Traces())
	for _, span := range slices.Concat(spans[1:], spans[:1]) {
		if keep(span.Span) {
			r.send(span)
			r.send(span)
		}
	}
}

func everySpan(ptrace.Span) bool { return true }

func warningSpans(r *rig) (records []verdict.Verdict) {
	for _, batch := range r.output() {
		for s := range dialect.Spans(batch) {
			if verdict.IsWarning(s.Span) {
				records = append(records, verdict.WarningFromSpan(s.Resource.Resource(), s.Span))
			}
		}
	}
	return records
}

func TestAnOpenRunIsWarnedOnceAndAtOnce(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		memory := teach(r)
		r.WarningSpans = true
		s := landscapetest.Hasty().Call(landscapetest.Bad, `{"order_id":"W-7731"}`, "Cancelled.").Say("Done.").Judged("fail")
		r.start().oneByOne(s, func(span ptrace.Span) bool { return !span.ParentSpanID().IsEmpty() })

		require.Len(t, memory.warned, 1)
		record := memory.warned[0]
		assert.Equal(t, 7, record.Warning.Step)
		assert.Equal(t, s.Run().Steps[6].SpanID.String(), record.SpanID)
		assert.Contains(t, record.Warning.Evidence, "6 of 6 runs that called `cancel_order`")
		assert.Contains(t, record.Warning.Note, "Cancelled for [masked]")
		synctest.Wait()
		assert.Equal(t, memory.warned, warningSpans(r))

		r.oneByOne(s, everySpan)
		r.settle()
		v := r.onlyVerdict()
		assert.Equal(t, verdict.OutcomeFailed, v.Outcome)
		assert.Zero(t, v.Revision, "a warning is no verdict")
	})
}

func TestWhichRunsAreWarned(t *testing.T) {
	noToolSpans := func(span ptrace.Span) bool { _, isTool := span.Attributes().Get("gen_ai.tool.name"); return !isTool }
	noArguments := func(span ptrace.Span) bool { span.Attributes().Remove("gen_ai.tool.call.arguments"); return true }
	for name, c := range map[string]struct {
		send     func(*rig)
		warnings int
	}{
		"careful":                  {func(r *rig) { r.oneByOne(landscapetest.Careful(), everySpan) }, 0},
		"already over":             {func(r *rig) { r.send(ct.Spans(landscapetest.Hasty().Traces())...) }, 0},
		"tools without spans":      {func(r *rig) { r.oneByOne(landscapetest.Hasty().Say("Done."), noToolSpans) }, 1},
		"arguments on the request": {func(r *rig) { r.oneByOne(landscapetest.Hasty(), noArguments) }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			inHold(t, func(t *testing.T, r *rig) {
				memory := teach(r)
				c.send(r.start())
				assert.Len(t, memory.warned, c.warnings)
				pass(2 * timing.MaxAge)
				assert.Empty(t, warningSpans(r), "spans were not asked for")
			})
		})
	}
}
