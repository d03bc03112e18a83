package verdict

import (
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// Parent is what the added span copies from the span that it hangs under.
type Parent struct {
	Resource   pcommon.Resource
	TraceState string
	Flags      uint32
}

// AddSpan appends the verdict to out as a new child of the span v.SpanID, with links to the suspects.
// The same verdict and revision always get the same span id, so a repeat adds nothing to a backend.
func (v *Verdict) AddSpan(out ptrace.Traces, parent Parent) {
	const sampledFlag = 0x01
	resourceSpans := out.ResourceSpans().AppendEmpty()
	parent.Resource.CopyTo(resourceSpans.Resource())
	scopeSpans := resourceSpans.ScopeSpans().AppendEmpty()
	scopeSpans.Scope().SetName(ScopeName)

	span := scopeSpans.Spans().AppendEmpty()
	span.SetTraceID(parseTraceID(v.TraceID))
	span.SetSpanID(v.addedSpanID())
	span.SetParentSpanID(parseSpanID(v.SpanID))
	span.TraceState().FromRaw(parent.TraceState)
	span.SetFlags(parent.Flags & sampledFlag)
	span.SetName(SpanName)
	span.SetKind(ptrace.SpanKindInternal)
	span.SetStartTimestamp(pcommon.NewTimestampFromTime(v.Time))
	span.SetEndTimestamp(span.StartTimestamp())
	if v.Warning != nil {
		v.annotateWarning(span)
		return
	}
	v.Annotate(span)
	for i, suspect := range v.Suspects {
		if suspect.SpanID == "" {
			continue
		}
		link := span.Links().AppendEmpty()
		link.SetTraceID(span.TraceID())
		if suspect.TraceID != "" {
			link.SetTraceID(parseTraceID(suspect.TraceID))
		}
		link.SetSpanID(parseSpanID(suspect.SpanID))
		link.Attributes().PutInt(AttrSuspectRank, int64(i+1))
	}
}

func (v *Verdict) addedSpanID() (id pcommon.SpanID) {
	digest := binary.BigEndian.AppendUint64(nil, v.Digest())
	binary.BigEndian.PutUint64(id[:], xxh3.HashSeed(digest, uint64(v.Revision))|1)
	return id
}

// Annotate writes the verdict on span, as attributes and events. It only adds.
func (v *Verdict) Annotate(span ptrace.Span) {
	attrs := span.Attributes()
	attrs.PutStr(AttrOutcome, string(v.Outcome))
	attrs.PutBool(AttrPartial, v.Partial)
	attrs.PutStr(AttrFault, string(v.Fault))
	attrs.PutStr(AttrSummary, v.Summary)
	attrs.PutInt(AttrRevision, int64(v.Revision))
	putSet(attrs, AttrPreviousOutcome, string(v.PreviousOutcome))
	putSet(attrs, AttrAgent, v.Agent)
	putSet(attrs, AttrCategory, v.Category)
	putSet(attrs, AttrConfidence, string(v.Confidence))
	putSet(attrs, AttrProblem, v.Problem)
	putSet(attrs, AttrURL, v.URL)
	if v.Muted {
		attrs.PutBool(AttrMuted, true)
	}
	putStrings(attrs, AttrSkipped, v.Skipped)
	if len(v.Suspects) > 0 {
		first := v.Suspects[0]
		putSet(attrs, AttrSpanID, first.SpanID)
		attrs.PutInt(AttrStep, int64(first.Step))
		putSet(attrs, AttrEvidence, strings.Join(first.Evidence, "; "))
	}
	v.Judge.put(attrs)
	if len(v.Fixes) > 0 {
		v.Fixes[0].put(attrs)
	}
	for _, label := range Labels {
		if n := v.CountClaims(label); n > 0 {
			attrs.PutInt(attrClaimsPrefix+string(label), int64(n))
		}
	}
	v.addEvents(span)
}

// CountClaims is the number of claims with the given label.
func (v *Verdict) CountClaims(label Label) (n int) {
	for _, claim := range v.Claims {
		if claim.Label == label {
			n++
		}
	}
	return n
}

func (v *Verdict) addEvents(span ptrace.Span) {
	add := func(name string, size int) pcommon.Map {
		event := span.Events().AppendEmpty()
		event.SetName(name)
		event.SetTimestamp(span.EndTimestamp())
		event.Attributes().EnsureCapacity(size)
		return event.Attributes()
	}
	for i, suspect := range v.Suspects {
		attrs := add(eventSuspect, 8)
		attrs.PutInt(AttrSuspectRank, int64(i+1))
		putSet(attrs, attrSuspectTraceID, suspect.TraceID)
		putSet(attrs, attrSuspectSpanID, suspect.SpanID)
		attrs.PutInt(attrSuspectStep, int64(suspect.Step))
		attrs.PutStr(attrSuspectName, suspect.Name)
		attrs.PutStr(AttrSuspectCategory, suspect.Category)
		putStrings(attrs, AttrSuspectEvidence, suspect.Evidence)
		path := attrs.PutEmptySlice(attrSuspectPath)
		for _, step := range suspect.Path {
			path.AppendEmpty().SetInt(int64(step))
		}
	}
	for _, claim := range v.Claims {
		attrs := add(EventEvaluation, 7)
		attrs.PutStr(AttrEvaluationName, ClaimCheck)
		attrs.PutStr(AttrEvaluationLabel, string(claim.Label))
		attrs.PutStr(attrClaimText, claim.Text)
		attrs.PutInt(attrClaimStart, int64(claim.Start))
		attrs.PutInt(attrClaimEnd, int64(claim.End))
		putSet(attrs, attrClaimSourceSpanID, claim.SourceSpanID)
		putSet(attrs, attrClaimSource, claim.Source)
	}
	for _, unchecked := range v.Unchecked {
		attrs := add(eventUnchecked, 2)
		attrs.PutStr(attrUncheckedDetector, unchecked.Detector)
		attrs.PutStr(attrUncheckedNeeds, unchecked.Needs)
	}
	for _, fix := range v.Fixes {
		fix.putWhole(add(eventFix, 6))
	}
	for _, fix := range v.Avoid {
		fix.put(add(eventAvoid, 2))
	}
}

func (f Fix) put(attrs pcommon.Map) {
	attrs.PutStr(AttrFixName, f.Name)
	putSet(attrs, AttrFixConfidence, f.Confidence)
	putSet(attrs, AttrFixRecord, f.Record)
}

// MarkSuspect marks span if it is that of one of the verdict's suspects, and does nothing otherwise.
func (v *Verdict) MarkSuspect(span ptrace.Span) {
	for i, suspect := range v.Suspects {
		if suspect.TraceID == "" && suspect.SpanID != "" && parseSpanID(suspect.SpanID) == span.SpanID() {
			attrs := span.Attributes()
			attrs.PutInt(AttrSuspectRank, int64(i+1))
			attrs.PutStr(AttrSuspectCategory, suspect.Category)
			attrs.PutStr(AttrSuspectEvidence, strings.Join(suspect.Evidence, "; "))
			return
		}
	}
}

func putSet(attrs pcommon.Map, key, value string) {
	if value != "" {
		attrs.PutStr(key, value)
	}
}

func putStrings(attrs pcommon.Map, key string, values []string) {
	if len(values) == 0 {
		return
	}
	slice := attrs.PutEmptySlice(key)
	for _, value := range values {
		slice.AppendEmpty().SetStr(value)
	}
}

func parseTraceID(s string) (id pcommon.TraceID) {
	decoded, _ := hex.DecodeString(s)
	copy(id[:], decoded)
	return id
}

func parseSpanID(s string) (id pcommon.SpanID) {
	decoded, _ := hex.DecodeString(s)
	copy(id[:], decoded)
	return id
}
