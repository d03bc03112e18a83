package queue

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/judge"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// rig is the queue's model and monitor. A call is estimated at 1,000 tokens, costs 400, and takes a second.
type rig struct {
	*Queue
	mu     sync.Mutex
	counts map[string]int
}

func test(t *testing.T, change func(*Limits), body func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		limits, r := DefaultLimits(), &rig{counts: map[string]int{}}
		change(&limits)
		r.Queue = Start(limits, nil, r, r)
		body(t, r)
		r.Close()
		assert.Zero(t, r.Bytes())
	})
}

func (*rig) Transcript(r *run.Run, _ *verdict.Verdict) (*judge.Transcript, error) {
	if r.Agent == "fatal" {
		panic(r.Agent)
	}
	return &judge.Transcript{}, nil
}

func (*rig) Estimate(*judge.Transcript) llm.Usage { return llm.Usage{InputTokens: 1000} }

func (*rig) Ask(ctx context.Context, _ *judge.Transcript) (*run.Opinion, llm.Usage, error) {
	select {
	case <-time.After(time.Second):
		return &run.Opinion{}, llm.Usage{InputTokens: 400}, nil
	case <-ctx.Done():
		return nil, llm.Usage{}, ctx.Err()
	}
}

func (r *rig) Called(result Result, _ llm.Usage, _ error) { r.count(result) }
func (r *rig) Skipped(skip Skip, _ error)                 { r.count(skip) }

func (r *rig) count(what any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.counts[fmt.Sprint(what)]++
}

func (r *rig) after(d time.Duration) map[string]int {
	time.Sleep(d)
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.counts)
}

func question(bytes int) judge.Question {
	return judge.Question{Run: &run.Run{}, Bytes: bytes, Answer: func(*run.Opinion) bool { return true }}
}

func (r *rig) offer(n, bytes int) {
	for range n {
		r.Offer(question(bytes))
	}
}

func TestTheQueueIsBoundedInBytes(t *testing.T) {
	test(t, func(l *Limits) { l.MaxQueueMiB, l.CallsPerMinute = 1, 600 }, func(t *testing.T, r *rig) {
		r.offer(5, 300<<10)
		assert.Equal(t, 900<<10, r.Bytes())
		assert.Equal(t, map[string]int{"answered": 3, "queue_full": 2}, r.after(time.Minute))
		r.offer(200, 0)
		assert.Equal(t, map[string]int{"answered": 3 + 128, "queue_full": 2 + 72}, r.after(time.Hour))
	})
}

func TestCallsKeepToTheRateAndRunsDoNotWaitForEver(t *testing.T) {
	test(t, func(l *Limits) { l.CallsPerMinute, l.MaxWait = 6, 95*time.Second }, func(t *testing.T, r *rig) {
		r.offer(30, 0)
		assert.Equal(t, map[string]int{"answered": 6}, r.after(59*time.Second))
		assert.Equal(t, map[string]int{"answered": 10, "max_wait": 20}, r.after(time.Hour))
	})
}

func TestTheDaysTokensRunOutAndComeBackAtMidnight(t *testing.T) {
	test(t, func(l *Limits) { l.TokensPerDay, l.Concurrency = 2000, 1 }, func(t *testing.T, r *rig) {
		r.offer(5, 0) // The bubble's clock starts at midnight UTC.
		assert.Equal(t, map[string]int{"answered": 3, "token_budget": 2}, r.after(23*time.Hour))
		r.offer(1, 0)
		assert.Equal(t, map[string]int{"answered": 3, "token_budget": 3}, r.after(time.Hour))
		r.offer(1, 0)
		assert.Equal(t, map[string]int{"answered": 4, "token_budget": 3}, r.after(time.Hour))
	})
}

func TestCallsUnderWayCannotOverspendTogether(t *testing.T) {
	test(t, func(l *Limits) { l.TokensPerDay, l.Concurrency, l.CallsPerMinute = 2000, 8, 6000 }, func(t *testing.T, r *rig) {
		r.offer(8, 0)
		assert.Equal(t, map[string]int{"answered": 2, "token_budget": 6}, r.after(time.Hour))
	})
}

func TestEveryQuestionIsAccountedFor(t *testing.T) {
	test(t, func(*Limits) {}, func(t *testing.T, r *rig) {
		fatal, unwanted, withdrawn, gone := question(0), question(0), question(0), make(chan struct{})
		close(gone)
		fatal.Run.Agent, unwanted.Answer, withdrawn.Withdrawn = "fatal", func(*run.Opinion) bool { return false }, gone
		for _, q := range []judge.Question{fatal, unwanted, withdrawn} {
			r.Offer(q)
		}
		assert.Equal(t, map[string]int{"panic": 1, "answered": 1, "too_late": 1, "shutdown": 1}, r.after(time.Minute))

		r.offer(5, 0)
		synctest.Wait()
		began := time.Now()
		r.Close()
		assert.Zero(t, time.Since(began))
		r.offer(1, 0)
		assert.Equal(t, 7, r.after(0)["shutdown"])
	})
}
