package assemble

import (
	"context"

	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/assemble/deliver"
	"github.com/culprit/culprit/internal/assemble/journal"
	"github.com/culprit/culprit/internal/assemble/parcel"
	"github.com/culprit/culprit/internal/dialect"
)

// hold packs the spans that should wait, journals them in one write, and returns their traces.
// What cannot be held safely stays in the batch and passes on, as in append mode.
func (a *Assembler) hold(ctx context.Context, tenant deliver.Tenant, visits []*visit) map[pcommon.TraceID]bool {
	if !a.Hold {
		return nil
	}
	var (
		traces    = map[pcommon.TraceID]bool{}
		envelopes = envelopeCache{}
		items     [][]byte
		size      int
	)
	for _, v := range visits {
		if !v.hold {
			continue
		}
		packed, ok := pack(v.spans, envelopes, a.MaxBytes-size)
		if !ok {
			a.Monitor.LimitHit(LimitHold)
			continue
		}
		v.held, traces[v.trace] = packed, true
		size += packed.size
		for i := range packed.parcels {
			items = append(items, packed.parcels[i].Bytes())
		}
	}
	if a.journal == nil || len(items) == 0 {
		return traces
	}

	id, err := a.journal.Append(ctx, string(tenant), items)
	if err != nil {
		a.Monitor.JournalFailed(JournalWrite)
		a.Logger.Warn("Cannot write the journal; passing spans on without holding them", zap.Error(err))
		for _, v := range visits {
			v.held = held{}
		}
		return nil
	}
	for _, v := range visits {
		for range v.held.parcels {
			v.held.records = append(v.held.records, id)
			id++
		}
	}
	return traces
}

// envelopeCache encodes each scope of a request once, however many traces share it.
// It holds nil for one that cannot be packed.
type envelopeCache map[ptrace.ScopeSpans]*parcel.Envelope

func (c envelopeCache) of(span dialect.Span) *parcel.Envelope {
	envelope, known := c[span.Scope]
	if !known {
		if parcel.CanPackEnvelope(span.Resource, span.Scope) {
			envelope = new(parcel.EnvelopeOf(span.Resource, span.Scope))
		}
		c[span.Scope] = envelope
	}
	return envelope
}

// pack makes one parcel of each row of spans with equal envelopes. It fails if they would take more than room,
// or are nested too deep.
func pack(spans []dialect.Span, envelopes envelopeCache, room int) (packed held, ok bool) {
	for _, span := range spans {
		if envelopes.of(span) == nil || !parcel.CanPack(span.Span) {
			return held{}, false
		}
	}
	row := make([]ptrace.Span, 0, len(spans))
	for i, span := range spans {
		row = append(row, span.Span)
		envelope := envelopes.of(span)
		if i+1 < len(spans) && envelope.Equal(envelopes.of(spans[i+1])) {
			continue
		}
		if packed.size+len(envelope.Resource) > room {
			return held{}, false
		}
		p := parcel.Pack(*envelope, row)
		packed.parcels, row = append(packed.parcels, p), row[:0]
		packed.size += p.Size()
	}
	return packed, packed.size <= room
}

// replay opens the journal and holds again what an earlier process left in it.
func (a *Assembler) replay(ctx context.Context, client storage.Client) error {
	opened, recovery, err := journal.Open(ctx, client)
	if err != nil {
		return err
	}
	a.journal = opened
	spans, corrupt := 0, recovery.Corrupt
	for _, record := range recovery.Records {
		p, resource, err := parcel.Parse(record.Data)
		if err != nil {
			corrupt = append(corrupt, record.ID)
			continue
		}
		scope := resource.ScopeSpans().At(0)
		v := &visit{
			trace: scope.Spans().At(0).TraceID(),
			held:  held{parcels: []parcel.Parcel{p}, records: []journal.ID{record.ID}, size: p.Size()},
		}
		for _, span := range scope.Spans().All() {
			v.spans = append(v.spans, dialect.Span{Resource: resource, Scope: scope, Span: span})
		}
		a.buffer.admitRecovered(deliver.Tenant(record.Tenant), v)
		a.read([]*visit{v})
		a.buffer.commit([]*visit{v})
		spans += len(v.spans)
	}
	if spans > 0 {
		a.Logger.Info("Recovered held spans from the journal", zap.Int("spans", spans))
	}
	if len(corrupt) > 0 {
		for range corrupt {
			a.Monitor.JournalFailed(JournalRead)
		}
		a.Logger.Error("Skipped damaged journal records; their spans are lost", zap.Int("records", len(corrupt)))
		a.unjournal(corrupt)
	}
	return nil
}

func (a *Assembler) unjournal(records []journal.ID) {
	if len(records) == 0 {
		return
	}
	if err := a.journal.Remove(context.Background(), records); err != nil {
		a.Monitor.JournalFailed(JournalDelete)
		a.Logger.Warn("Cannot delete from the journal; a restart may send spans twice", zap.Error(err))
	}
}
