package parcel

import (
	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// Fingerprint is equal for two spans only if they, their resources and their scopes are equal byte for byte.
type Fingerprint [3]xxh3.Uint128

// Fingerprint identifies span as it stands in this envelope.
func (e Envelope) Fingerprint(span ptrace.Span) Fingerprint {
	traces, scope := bare()
	span.CopyTo(scope.Spans().AppendEmpty())
	return Fingerprint{xxh3.Hash128(e.Resource), xxh3.Hash128(e.Scope), xxh3.Hash128(marshal(traces))}
}
