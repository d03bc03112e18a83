package offline

import (
	"github.com/klauspost/compress/s2"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/assemble/parcel"
)

// Shelf keeps spans until their verdicts are known. Histories repeat, so packing them saves most of their room.
type Shelf struct {
	batches []func() (ptrace.Traces, error)
}

// Add keeps a batch.
func (s *Shelf) Add(batch ptrace.Traces) {
	if !canPack(batch) {
		s.batches = append(s.batches, func() (ptrace.Traces, error) { return batch, nil })
		return
	}
	plain, _ := new(ptrace.ProtoMarshaler).MarshalTraces(batch) // It cannot fail.
	packed := parcel.Compress(nil, plain)
	s.batches = append(s.batches, func() (ptrace.Traces, error) {
		plain, err := s2.Decode(nil, packed)
		if err != nil {
			return ptrace.Traces{}, err
		}
		return new(ptrace.ProtoUnmarshaler).UnmarshalTraces(plain)
	})
}

// canPack is false where JSON has brought values nested deeper than protobuf reads.
func canPack(batch ptrace.Traces) bool {
	for _, resource := range batch.ResourceSpans().All() {
		for _, scope := range resource.ScopeSpans().All() {
			if !parcel.CanPackEnvelope(resource, scope) {
				return false
			}
			for _, span := range scope.Spans().All() {
				if !parcel.CanPack(span) {
					return false
				}
			}
		}
	}
	return true
}
