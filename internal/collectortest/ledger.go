package collectortest

import (
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/verdict"
)

// Ledger counts spans by all that they came with: every field, their scope and their resource, less what a verdict
// adds. One ledger of what was sent and one of what arrived show any span that was lost or altered.
// The zero value is empty. It is safe for concurrent use.
type Ledger struct {
	mu       sync.Mutex
	copies   map[uint64]int
	spans    int
	verdicts []verdict.Verdict
	added    int
}

// Add counts the spans of each batch, and keeps their verdicts. It does not change them.
func (l *Ledger) Add(batches ...ptrace.Traces) {
	for _, traces := range batches {
		hashes, added := hashSpans(traces)
		verdicts := slices.Collect(verdict.All(traces))
		l.mu.Lock()
		if l.copies == nil {
			l.copies = map[uint64]int{}
		}
		for _, hash := range hashes {
			l.copies[hash]++
		}
		l.spans, l.added, l.verdicts = l.spans+len(hashes), l.added+added, append(l.verdicts, verdicts...)
		l.mu.Unlock()
	}
}

// Spans is the number of spans, repeats included and verdict spans left out.
func (l *Ledger) Spans() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.spans
}

// VerdictSpans is the number of spans that were added to carry a verdict.
func (l *Ledger) VerdictSpans() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.added
}

// Verdicts are in the order of arrival.
func (l *Ledger) Verdicts() []verdict.Verdict {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.verdicts)
}

// Lacks is the number of distinct spans of sent that are not in l.
func (l *Ledger) Lacks(sent *Ledger) (missing int) {
	sent.mu.Lock()
	defer sent.mu.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	for hash := range sent.copies {
		if l.copies[hash] == 0 {
			missing++
		}
	}
	return missing
}

func hashSpans(traces ptrace.Traces) (hashes []uint64, added int) {
	for _, resource := range traces.ResourceSpans().All() {
		for _, scope := range resource.ScopeSpans().All() {
			alone := ptrace.NewTraces()
			spans := appendScope(alone, resource, scope).Spans()
			for _, span := range scope.Spans().All() {
				if verdict.IsAdded(span) {
					added++
					continue
				}
				if spans.Len() == 0 {
					spans.AppendEmpty()
				}
				span.CopyTo(spans.At(0))
				removeVerdict(spans.At(0))
				hashes = append(hashes, xxh3.Hash(Marshal(alone)))
			}
		}
	}
	return hashes, added
}

// removeVerdict relies on additions coming after a span's own attributes, whose order it keeps.
func removeVerdict(span ptrace.Span) {
	const ours = "root_cause."
	span.Attributes().RemoveIf(func(key string, _ pcommon.Value) bool { return strings.HasPrefix(key, ours) })
	span.Events().RemoveIf(func(event ptrace.SpanEvent) bool {
		name, named := event.Attributes().Get(verdict.AttrEvaluationName)
		return strings.HasPrefix(event.Name(), ours) || named && name.Str() == verdict.ClaimCheck
	})
}
