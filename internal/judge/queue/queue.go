// Package queue asks the judge's model in the background, within limits on memory, rate and tokens.
// All time comes from package time, so tests control it with testing/synctest.
package queue

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/culprit/culprit/internal/judge"
	"github.com/culprit/culprit/internal/judge/model"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// Model is what the queue needs of a *model.Model.
type Model interface {
	Transcript(*run.Run, *verdict.Verdict) (*judge.Transcript, error)
	Estimate(*judge.Transcript) llm.Usage
	Ask(context.Context, *judge.Transcript) (*run.Opinion, llm.Usage, error)
}

// Result is how a call ended.
type Result string

// The results.
const (
	Answered  Result = "answered"
	Malformed Result = "malformed"
	NoStep    Result = "no_step"
	TimedOut  Result = "timeout"
	Failed    Result = "error"
)

// Skip is why a run was not asked about, or why the answer was not used.
type Skip string

// The reasons.
const (
	SkipQueueFull   Skip = "queue_full"
	SkipMaxWait     Skip = "max_wait"
	SkipTokenBudget Skip = "token_budget"
	SkipNoContent   Skip = "no_content"
	SkipShutdown    Skip = "shutdown"
	SkipTooLate     Skip = "too_late"
	SkipPanic       Skip = "panic"
)

// Monitor hears of every question. It is called concurrently, and its errors hold no content of a run.
type Monitor interface {
	Called(Result, llm.Usage, error)
	Skipped(Skip, error)
}

// leastBytes is what the smallest question counts for, which gives the channel its length.
const leastBytes = 8 << 10

type waiting struct {
	judge.Question
	deadline time.Time
}

// Queue is a judge.Judge.
type Queue struct {
	limits  Limits
	model   Model
	monitor Monitor
	pace    *rate.Limiter
	budget  budget

	questions chan *waiting
	cancel    context.CancelFunc
	workers   sync.WaitGroup

	mu     sync.Mutex
	bytes  int
	closed bool
}

// Start starts the workers. The ledger may be nil.
func Start(limits Limits, ledger Ledger, m Model, monitor Monitor) *Queue {
	ctx, cancel := context.WithCancel(context.Background())
	q := &Queue{
		limits: limits, model: m, monitor: monitor, cancel: cancel,
		budget:    budget{perDay: limits.TokensPerDay, ledger: ledger},
		pace:      rate.NewLimiter(rate.Every(time.Minute/time.Duration(limits.CallsPerMinute)), 1),
		questions: make(chan *waiting, limits.MaxQueueMiB<<20/leastBytes),
	}
	for range limits.Concurrency {
		q.workers.Go(func() {
			for w := range q.questions {
				if skip, err := q.ask(ctx, w); skip != "" {
					monitor.Skipped(skip, err)
				}
				q.mu.Lock()
				q.bytes -= w.Bytes
				q.mu.Unlock()
			}
		})
	}
	return q
}

// Offer never waits.
func (q *Queue) Offer(question judge.Question) {
	if skip := q.admit(question); skip != "" {
		q.monitor.Skipped(skip, nil)
	}
}

func (q *Queue) admit(question judge.Question) Skip {
	question.Bytes = max(question.Bytes, leastBytes)
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return SkipShutdown
	case question.Bytes > q.limits.MaxQueueMiB<<20-q.bytes:
		return SkipQueueFull
	}
	q.bytes += question.Bytes
	q.questions <- &waiting{question, time.Now().Add(q.limits.MaxWait)}
	return ""
}

// Bytes is the memory that the questions keep alive.
func (q *Queue) Bytes() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.bytes
}

// Close abandons the calls under way, and skips the questions that wait.
func (q *Queue) Close() {
	q.cancel()
	q.mu.Lock()
	if !q.closed {
		q.closed = true
		close(q.questions)
	}
	q.mu.Unlock()
	q.workers.Wait()
}

func (q *Queue) ask(ctx context.Context, w *waiting) (skip Skip, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			// The value itself could quote content.
			skip, err = SkipPanic, fmt.Errorf("trace %s: a panic of type %T", w.Run.TraceID, cause)
		}
	}()
	if w.abandoned(ctx) {
		return SkipShutdown, nil
	}
	transcript, err := q.model.Transcript(w.Run, &w.Verdict)
	if err != nil {
		return SkipNoContent, err
	}
	settle := q.budget.reserve(q.model.Estimate(transcript).Total())
	if settle == nil {
		return SkipTokenBudget, nil
	}
	if skip := q.awaitTurn(ctx, w); skip != "" {
		settle(0)
		return skip, nil
	}

	opinion, usage, err := q.model.Ask(ctx, transcript)
	settle(usage.Total())
	if errors.Is(err, context.Canceled) {
		return SkipShutdown, nil
	}
	q.monitor.Called(resultOf(err), usage, err)
	if opinion != nil && !w.Answer(opinion) {
		return SkipTooLate, nil
	}
	return "", nil
}

func (q *Queue) awaitTurn(ctx context.Context, w *waiting) Skip {
	patience, cancel := context.WithDeadline(ctx, w.deadline)
	defer cancel()
	switch err := q.pace.Wait(patience); {
	case w.abandoned(ctx):
		return SkipShutdown
	case err != nil:
		return SkipMaxWait
	}
	return ""
}

func (w *waiting) abandoned(ctx context.Context) bool {
	select {
	case <-w.Withdrawn:
		return true
	default:
		return ctx.Err() != nil
	}
}

func resultOf(err error) Result {
	switch {
	case err == nil:
		return Answered
	case errors.Is(err, judge.ErrMalformed):
		return Malformed
	case errors.Is(err, judge.ErrNoStep):
		return NoStep
	case model.IsLate(err):
		return TimedOut
	}
	return Failed
}
