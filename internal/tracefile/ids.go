package tracefile

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

const (
	traceIDSize = 16
	spanIDSize  = 8
)

var errNoIDs = errors.New("no trace id or no span id")

// parseID fills id from hex, with or without 0x and leading zeros, or from base64. Empty text is the empty id.
func parseID(id []byte, text string) error {
	if digits := strings.TrimPrefix(text, "0x"); len(digits) <= 2*len(id) {
		if raw, err := hex.DecodeString(strings.Repeat("0", 2*len(id)-len(digits)) + digits); err == nil {
			copy(id, raw)
			return nil
		}
	}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		if raw, err := encoding.DecodeString(strings.TrimRight(text, "=")); err == nil && len(raw) == len(id) {
			copy(id, raw)
			return nil
		}
	}
	return fmt.Errorf("%.40q is not an id of %d bytes in hex or base64", text, len(id))
}

// parseJSONID also reads the integers that the Python SDK keeps its ids in, bare or, where too long for hex, as text.
func parseJSONID(id []byte, value gjson.Result) error {
	digits := value.Raw
	if value.Type != gjson.Number {
		if digits = value.String(); len(digits) <= 2*len(id) || strings.Trim(digits, "0123456789") != "" {
			return parseID(id, digits)
		}
	}
	if len(digits) <= 3*len(id) {
		if n, ok := new(big.Int).SetString(digits, 10); ok && n.Sign() >= 0 && n.BitLen() <= 8*len(id) {
			n.FillBytes(id)
			return nil
		}
	}
	return fmt.Errorf("%.40s is not an id of %d bytes", digits, len(id))
}

func lacksIDs(span ptrace.Span) bool { return span.TraceID().IsEmpty() || span.SpanID().IsEmpty() }

// dropSpansWithoutIDs removes the spans that could not be placed in a trace, and says so.
func dropSpansWithoutIDs(traces ptrace.Traces) error {
	var lost losses
	for _, resource := range traces.ResourceSpans().All() {
		for _, scope := range resource.ScopeSpans().All() {
			scope.Spans().RemoveIf(func(span ptrace.Span) bool {
				if lacksIDs(span) {
					lost.add(span, errNoIDs)
				}
				return lacksIDs(span)
			})
		}
	}
	return lost.err()
}
