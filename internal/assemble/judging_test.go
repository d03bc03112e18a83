package assemble

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/judge"
	"github.com/culprit/culprit/internal/rank"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/story"
	"github.com/culprit/culprit/internal/verdict"
)

// bench is a judge that answers when the test says so.
type bench struct {
	mu        sync.Mutex
	questions []judge.Question
}

// unsure gives r weights that favour no step, so that no refit makes the rules sure.
func unsure(r *rig) *rig {
	r.Diagnose = func(r *run.Run) verdict.Verdict { return diagnose.Run(r, diagnose.Options{Weights: &rank.Weights{}}) }
	return r
}

func withJudge(r *rig) *bench {
	b := &bench{}
	r.Judge = b
	unsure(r).start()
	return b
}

func (b *bench) Offer(q judge.Question) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.questions = append(b.questions, q)
}

func (b *bench) asked() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.questions)
}

// blame answers the first question, and lets the revision leave.
func (b *bench) blame(t *testing.T, number int) (used bool) {
	require.Positive(t, b.asked())
	defer pass(0)
	q := b.questions[0]
	step := q.Run.Steps[number-1]
	return q.Answer(&run.Opinion{SpanID: step.SpanID.String(), Name: step.Name, Number: number, Model: "small", Reason: "Stale status."})
}

func TestTheJudgesAnswerIsARevision(t *testing.T) {
	for name, delay := range map[string]time.Duration{"in the late window": time.Second, "after it": 2 * timing.LateWindow} {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, func(t *testing.T, r *rig) {
				b := withJudge(r)
				r.send(ct.FailedRun(1)...)
				r.send(ct.AgentRun(2)...)
				pass(r.RootWait + delay)
				require.Zero(t, r.got.Lacks(&r.sent), "no span waits for the judge")
				require.Len(t, r.got.Verdicts(), 2)
				assert.Positive(t, b.questions[0].Bytes)

				assert.True(t, b.blame(t, 3))
				require.Len(t, r.got.Verdicts(), 3)
				v := r.settle()[2]
				assert.Equal(t, 1, v.Revision)
				assert.Equal(t, ct.SpanID(3).String(), v.Suspects[0].SpanID)
				assert.Equal(t, "Stale status.", v.Judge.Reason)
				assert.Equal(t, 1, b.asked())
			})
		})
	}
}

func TestLateSpansNeitherAskAgainNorUndoTheAnswer(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		b := withJudge(r)
		r.send(ct.FailedRun(1)...)
		pass(r.RootWait)
		r.send(ct.ToolStep(1, 5, 40))
		pass(r.RootWait)
		r.send(ct.ToolStep(1, 6, 40))
		b.blame(t, 3) // The run is open again.
		pass(r.RootWait)
		first := len(r.got.Verdicts()) - 1
		r.send(ct.ToolStep(1, 7, 40))

		verdicts := r.settle()
		assert.Equal(t, 1, b.asked())
		for i, v := range verdicts {
			assert.Equal(t, i, v.Revision)
			assert.Equal(t, i >= first, v.Judge != nil)
		}
		assert.Equal(t, ct.SpanID(3).String(), verdicts[len(verdicts)-1].Suspects[0].SpanID)
	})
}

func TestHardEvidenceThatComesLateOverrulesTheJudge(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		b := withJudge(r)
		spans := ct.Spans(story.New("Book it.").Call("find_slot", `{}`, "noon").Throw("create_event", `{}`, "503 Service Unavailable").Judged("fail").Traces())
		r.send(spans[:len(spans)-2]...)
		pass(r.RootWait)
		b.blame(t, 1)
		r.send(spans[len(spans)-2:]...)
		verdicts := r.settle()
		require.Len(t, verdicts, 3)
		assert.NotNil(t, verdicts[1].Judge)
		assert.Nil(t, verdicts[2].Judge)
		assert.Equal(t, verdict.High, verdicts[2].Confidence)
		assert.Equal(t, 1, b.asked())
	})
}

func TestAnAnswerLeavesAPartialVerdictPartial(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		r.MaxAge = time.Second
		b := withJudge(r)
		r.send(ct.FailedRun(1)...)
		pass(r.MaxAge)
		b.blame(t, 3)
		verdicts := r.settle()
		require.Len(t, verdicts, 2)
		assert.True(t, verdicts[1].Partial)
	})
}

func TestAJudgedTraceReadAgainGivesNoNewVerdict(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		b := withJudge(r)
		r.send(ct.FailedRun(1)...)
		pass(r.RootWait)
		b.blame(t, 3)
		want := r.settle()

		judging, plain := newRig(t, r.Hold), unsure(newRig(t, r.Hold)).start()
		second := withJudge(judging)
		for _, again := range []*rig{judging, plain} {
			again.send(ct.Spans(r.output()...)...)
			assert.ElementsMatch(t, want, again.settle())
		}
		assert.Zero(t, second.asked())
	})
}

func TestAnAnswerAfterShutdownIsRefused(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		b := withJudge(r)
		r.send(ct.FailedRun(1)...)
		pass(r.RootWait)
		require.NoError(t, r.Shutdown(context.Background()))
		<-b.questions[0].Withdrawn
		assert.False(t, b.blame(t, 3))
		assert.Nil(t, r.onlyVerdict().Judge)
	})
}
