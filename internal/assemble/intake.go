package assemble

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/assemble/deliver"
	"github.com/culprit/culprit/internal/dialect"
)

// graceKey marks the context of spans that pass ahead of their verdict, for a second processor in the pipeline.
type graceKey struct{}

// ConsumeTraces passes spans on or holds them. When it returns nil, every span is with the next consumer or held.
func (a *Assembler) ConsumeTraces(ctx context.Context, traces ptrace.Traces) error {
	in := arrival{tenant: deliver.TenantOf(ctx, a.MetadataKeys), traces: traces}
	in.grace, _ = ctx.Value(graceKey{}).(time.Duration)
	a.survive(pcommon.TraceID{}, func() { a.survey(&in) })
	visits, err := a.buffer.admit(ctx, &in)
	if err != nil {
		a.Monitor.Refused(traces.SpanCount())
		return err
	}
	if len(visits) == 0 {
		return a.Next.ConsumeTraces(ctx, traces)
	}

	if heldTraces := a.takeIn(ctx, in.tenant, visits); len(heldTraces) > 0 {
		removeTraces(traces, heldTraces)
		if traces.ResourceSpans().Len() == 0 {
			return nil
		}
	}
	return a.Next.ConsumeTraces(context.WithValue(ctx, graceKey{}, in.grace+a.grace()), traces)
}

// survey finds the traces that have an agent span, and copies the roots and errors of the others.
func (a *Assembler) survey(in *arrival) {
	var (
		notable   []dialect.Span
		lastAgent pcommon.TraceID
	)
	for span := range dialect.Spans(in.traces) {
		id := span.Span.TraceID()
		if id == lastAgent || id.IsEmpty() {
			continue
		}
		switch a.Reader.Classify(span) {
		case dialect.Agent:
			if in.agents == nil {
				in.agents = map[pcommon.TraceID]bool{}
			}
			in.agents[id], lastAgent = true, id
		case dialect.Notable:
			notable = append(notable, span)
		}
	}
	others := notable[:0]
	for _, span := range notable {
		if !in.agents[span.Span.TraceID()] {
			others = append(others, span)
		}
	}
	in.notable = copySpans(others)
}

// ReadLogs joins log records to their traces, whichever comes first. It changes nothing in logs and keeps none of it.
func (a *Assembler) ReadLogs(ctx context.Context, logs plog.Logs) {
	var visits []*visit
	byTrace := map[pcommon.TraceID]*visit{}
	a.survive(pcommon.TraceID{}, func() {
		for record := range dialect.LogRecords(logs) {
			id := record.TraceID()
			if id.IsEmpty() || !a.Reader.WantsLog(record) {
				continue
			}
			v := byTrace[id]
			if v == nil {
				v = &visit{trace: id}
				byTrace[id], visits = v, append(visits, v)
			}
			v.logs = append(v.logs, record)
		}
	})
	if len(visits) == 0 {
		return
	}
	tenant := deliver.TenantOf(ctx, a.MetadataKeys)
	a.takeIn(ctx, tenant, a.buffer.admitLogs(tenant, visits))
}

// takeIn sees admitted visits through to their commit, and returns the traces whose spans are now held.
func (a *Assembler) takeIn(ctx context.Context, tenant deliver.Tenant, visits []*visit) map[pcommon.TraceID]bool {
	defer a.buffer.commit(visits)
	for _, v := range visits {
		a.read(v)
		a.warn(v.entry)
	}
	return a.hold(ctx, tenant, visits)
}

// removeTraces takes the spans of the given traces out of a batch, and the scopes and resources left empty.
func removeTraces(traces ptrace.Traces, ids map[pcommon.TraceID]bool) {
	traces.ResourceSpans().RemoveIf(func(resource ptrace.ResourceSpans) bool {
		resource.ScopeSpans().RemoveIf(func(scope ptrace.ScopeSpans) bool {
			scope.Spans().RemoveIf(func(span ptrace.Span) bool { return ids[span.TraceID()] })
			return scope.Spans().Len() == 0
		})
		return resource.ScopeSpans().Len() == 0
	})
}
