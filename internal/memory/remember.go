package memory

import (
	"encoding/json"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/ledger"
	"github.com/culprit/culprit/internal/web"
)

// maxTenantBytes keeps out a tenant that PostgreSQL could not index, whose run would fail its whole batch for ever.
const maxTenantBytes = 1024

// Remember queues a finished run that comes from no processor.
func (m *Memory) Remember(f exchange.Finished) { m.remember(&f, "") }

// remember never waits: a full queue drops the run, and counts it.
func (m *Memory) remember(f *exchange.Finished, processor string) {
	now, v := m.now(), &f.Verdict
	r := queued{tenant: f.Tenant, Arrival: ledger.Arrival{Agent: agentOf(f), Run: entity.Run{
		TraceID: v.TraceID, Revision: v.Revision, Partial: v.Partial, Version: f.Version, Time: v.Time,
		Outcome: v.Outcome, Conversation: f.Conversation, Received: now, Diagnosis: diagnosisOf(f, processor),
	}}}
	if r.Run.Agent = r.Agent.ID; v.Time.After(now) || v.Time.Unix() <= 0 {
		r.Run.Time = now
	}
	if entity.IsTrouble(v.Outcome) {
		r.Example = &entity.Example{Verdict: *v}
	}
	if f.Run != nil && r.Example != nil && m.views.allow(&r) {
		m.survive("view", v.TraceID, func() { r.Example.View, _ = json.Marshal(web.NewRunView(f.Run, *v)) }) // The type cannot fail.
	}
	if f.Run != nil && !v.Partial {
		m.survive("landscapes", v.TraceID, func() { r.Keys = m.atlas.Keys(f.Run, now) })
	}
	if len(f.Tenant) > maxTenantBytes || !m.queue.push(r) {
		m.options.Monitor.Dropped(1)
	}
}

// survive runs work on untrusted content, where a panic must cost no more than its result.
func (m *Memory) survive(job, traceID string, work func()) {
	defer func() {
		if recover() != nil {
			m.options.Monitor.Failed(job)
			m.options.Logger.Error("Describing a run's steps panicked", zap.String("job", job), zap.String("trace_id", traceID), zap.Stack("stack"))
		}
	}()
	work()
}

func diagnosisOf(f *exchange.Finished, processor string) *entity.Diagnosis {
	blaming, wording := &f.Verdict, f.Wording
	if !entity.IsTrouble(blaming.Outcome) {
		blaming, wording = f.IfFailed, f.IfFailedWording
	}
	if blaming == nil || blaming.Problem == "" {
		return nil
	}
	return &entity.Diagnosis{
		Processor: processor, SpanID: f.Verdict.SpanID, Problem: blaming.Problem, Category: blaming.Category, Fault: blaming.Fault,
		Confidence: blaming.Confidence, Summary: blaming.Summary, Wording: wording, Suspects: blaming.Suspects,
	}
}

func agentOf(f *exchange.Finished) entity.Agent {
	return entity.NewAgent(f.Verdict.Service, f.Verdict.Agent, f.Environment)
}

// viewRation chooses the runs whose steps are described: those that are likely to be kept as examples, and one a second
// at most, since a view costs about as much as the diagnosis of its run.
type viewRation struct {
	limiter *rate.Limiter

	mu     sync.Mutex
	latest map[[3]string][]entity.Kept
}

func newViewRation() *viewRation {
	const burst = 15
	return &viewRation{limiter: rate.NewLimiter(rate.Every(time.Second), burst), latest: map[[3]string][]entity.Kept{}}
}

func (v *viewRation) allow(r *queued) bool {
	const mostEpisodes = 4096
	v.mu.Lock()
	defer v.mu.Unlock()
	episode := [3]string{r.tenant, r.Agent.ID, r.Example.Verdict.Problem}
	// A revision replaces its run's example.
	others := slices.DeleteFunc(slices.Clone(v.latest[episode]), func(k entity.Kept) bool { return k.TraceID == r.Run.TraceID })
	if !ledger.HasRoom(others, r.Run.Time) || !v.limiter.AllowN(r.Run.Received, 1) {
		return false
	}
	if len(v.latest) >= mostEpisodes {
		clear(v.latest)
	}
	v.latest[episode] = append(others[max(0, len(others)-ledger.MaxExamples+1):], entity.Kept{TraceID: r.Run.TraceID, Time: r.Run.Time})
	return true
}
