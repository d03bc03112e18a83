package deliver

import (
	"encoding/hex"
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/assemble/journal"
	"github.com/culprit/culprit/internal/assemble/parcel"
	"github.com/culprit/culprit/internal/verdict"
)

// Shipment is what one run has to send: held spans, a verdict, or both.
type Shipment struct {
	Tenant  Tenant
	Parcels []parcel.Parcel
	// Records are the parcels' copies in the journal.
	Records []journal.ID
	// Verdict may be nil. It goes on the span that it names if OnSpan is set and that span is among the parcels
	// with no verdict yet; otherwise it goes on a new span under Parent.
	Verdict *verdict.Verdict
	OnSpan  bool
	Parent  verdict.Parent
}

// Size is the memory that the shipment takes.
func (s *Shipment) Size() int {
	size := VerdictSize(s.Verdict)
	for i := range s.Parcels {
		size += s.Parcels[i].Size()
	}
	return size
}

// SpanCount is the number of held spans.
func (s *Shipment) SpanCount() (n int) {
	for i := range s.Parcels {
		n += len(s.Parcels[i].SpanIDs)
	}
	return n
}

func (s *Shipment) wireSize() int {
	size := VerdictSize(s.Verdict)
	for i := range s.Parcels {
		size += s.Parcels[i].WireSize()
	}
	return size
}

// VerdictSize is about what v takes, in memory or on a span.
func VerdictSize(v *verdict.Verdict) int {
	if v == nil {
		return 0
	}
	size := 1024 + 128*len(v.Unchecked) + 1024*len(v.Suspects)
	for _, claim := range v.Claims {
		size += 256 + len(claim.Text) + len(claim.Source)
	}
	return size
}

// unpack gives the shipment's spans to add, one parcel at a time, so that a huge run is never whole in memory.
// The span with the verdict comes first: a sampler after us decides on what it sees first.
func (s *Shipment) unpack(add func(parcel.Envelope, ptrace.Span) error) error {
	repeats := findRepeats(s.Parcels)
	lead, runSpanID := s.leadParcel()
	if lead < 0 && s.Verdict != nil {
		if err := s.addVerdictSpan(add); err != nil {
			return err
		}
	}
	parcels := s.Parcels
	if lead > 0 {
		parcels = slices.Concat(parcels[lead:lead+1], parcels[:lead], parcels[lead+1:])
	}
	for i := range parcels {
		p := &parcels[i]
		opened, err := p.OpenSpans()
		if err != nil {
			return err
		}
		spans := repeats.distinct(p.Envelope, opened)
		if i == 0 && lead >= 0 {
			at := slices.IndexFunc(spans, func(span ptrace.Span) bool { return span.SpanID() == runSpanID })
			if runSpan := spans[at]; !verdict.IsOn(runSpan) {
				s.Verdict.Annotate(runSpan)
				copy(spans[1:], spans[:at])
				spans[0] = runSpan
			} else if err := s.addVerdictSpan(add); err != nil {
				return err
			}
		}
		for _, span := range spans {
			s.markSuspect(span)
			if err := add(p.Envelope, span); err != nil {
				return err
			}
		}
	}
	return nil
}

// leadParcel is the index of the parcel with the span that should carry the verdict, or -1.
func (s *Shipment) leadParcel() (int, pcommon.SpanID) {
	var id pcommon.SpanID
	if s.Verdict == nil || !s.OnSpan {
		return -1, id
	}
	decoded, _ := hex.DecodeString(s.Verdict.SpanID) // It was encoded from an id.
	copy(id[:], decoded)
	return slices.IndexFunc(s.Parcels, func(p parcel.Parcel) bool { return p.Holds(id) }), id
}

func (s *Shipment) addVerdictSpan(add func(parcel.Envelope, ptrace.Span) error) error {
	traces := ptrace.NewTraces()
	s.Verdict.AddSpan(traces, s.Parent)
	resource := traces.ResourceSpans().At(0)
	scope := resource.ScopeSpans().At(0)
	resource.Resource().Attributes().RemoveIf(func(_ string, value pcommon.Value) bool { return parcel.TooDeep(value) })
	return add(parcel.EnvelopeOf(resource, scope), scope.Spans().At(0))
}

// markSuspect leaves an earlier processor's marks as they are: we only add.
func (s *Shipment) markSuspect(span ptrace.Span) {
	if s.Verdict == nil || len(s.Verdict.Suspects) == 0 {
		return
	}
	if _, marked := span.Attributes().Get(verdict.AttrSuspectRank); !marked {
		s.Verdict.MarkSuspect(span)
	}
}

// repeats finds the copies that a sender's retry leaves among held spans. Sent on, a copy of the run's span
// would either double the verdict or hide it, since backends keep one span for each id.
type repeats struct {
	count map[pcommon.SpanID]int
	seen  map[parcel.Fingerprint]bool
}

func findRepeats(parcels []parcel.Parcel) repeats {
	r := repeats{count: map[pcommon.SpanID]int{}, seen: map[parcel.Fingerprint]bool{}}
	for i := range parcels {
		for _, id := range parcels[i].SpanIDs {
			r.count[id]++
		}
	}
	return r
}

// distinct leaves out each span that is equal, byte for byte, to an earlier one. Spans with no id all stay.
func (r repeats) distinct(envelope parcel.Envelope, spans ptrace.SpanSlice) []ptrace.Span {
	kept := make([]ptrace.Span, 0, spans.Len())
	for _, span := range spans.All() {
		if id := span.SpanID(); r.count[id] > 1 && !id.IsEmpty() {
			fingerprint := envelope.Fingerprint(span)
			if r.seen[fingerprint] {
				continue
			}
			r.seen[fingerprint] = true
		}
		kept = append(kept, span)
	}
	return kept
}
