package assemble

import (
	"context"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/assemble/deliver"
	"github.com/culprit/culprit/internal/assemble/parcel"
	"github.com/culprit/culprit/internal/dialect"
)

// hold packs the spans that should wait, journals them, and returns their traces.
// What cannot be held safely stays in the batch and passes on, as in append mode.
func (a *Assembler) hold(ctx context.Context, tenant deliver.Tenant, visits []*visit) map[pcommon.TraceID]bool {
	if !a.Hold {
		return nil
	}
	traces, p := map[pcommon.TraceID]bool{}, &packer{envelopes: map[ptrace.ScopeSpans]*parcel.Envelope{}, room: a.MaxBytes}
	for _, v := range visits {
		if !v.hold {
			continue
		}
		var ok bool
		if v.held, ok = p.pack(v.spans); ok {
			traces[v.trace] = true
		} else {
			a.Monitor.LimitHit(LimitHold)
		}
	}
	if a.journal != nil && !a.record(ctx, tenant, visits, p) {
		for _, v := range visits {
			v.held = held{}
		}
		return nil
	}
	return traces
}

// packer makes the parcels of one request.
type packer struct {
	// envelopes has each scope encoded once, however many traces share it, or nil for one that cannot be packed.
	envelopes map[ptrace.ScopeSpans]*parcel.Envelope
	room      int
}

func (p *packer) envelopeOf(span dialect.Span) *parcel.Envelope {
	envelope, known := p.envelopes[span.Scope]
	if !known {
		if parcel.CanPackEnvelope(span.Resource, span.Scope) {
			envelope = new(parcel.EnvelopeOf(span.Resource, span.Scope))
		}
		p.envelopes[span.Scope] = envelope
	}
	return envelope
}

// pack makes one parcel of each row of spans with equal envelopes. It fails if they would take more than the room
// that is left, or are nested too deep.
func (p *packer) pack(spans []dialect.Span) (packed held, ok bool) {
	for _, span := range spans {
		if p.envelopeOf(span) == nil || !parcel.CanPack(span.Span) {
			return held{}, false
		}
	}
	row := make([]ptrace.Span, 0, len(spans))
	for i, span := range spans {
		row = append(row, span.Span)
		envelope := p.envelopeOf(span)
		if i+1 < len(spans) && envelope.Equal(p.envelopeOf(spans[i+1])) {
			continue
		}
		next := parcel.Pack(*envelope, row)
		if packed.size += next.Size(); packed.size > p.room {
			return held{}, false
		}
		packed.parcels, row = append(packed.parcels, next), row[:0]
	}
	p.room -= packed.size
	return packed, true
}
