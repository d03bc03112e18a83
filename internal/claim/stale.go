package claim

import (
	"slices"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// These show that a statement gives an old value as an old value.
var past = text.NewLexicon("was, were, had, previous, previously, original, originally, old, earlier, before, formerly, initially, used to, " +
	"instead of, no longer, changed, replaced, removed, refund, refunded")

// checkStale finds a value that only a replaced result has, where the newer result gives another in the same place.
func (c *checker) checkStale(s *statement) finding {
	if past.In(s.words) {
		return finding{}
	}
	for _, u := range s.terms {
		if !u.found() {
			continue
		}
		old := c.segments[u.segments[0]].source
		newer := c.successor(old)
		at := wordAt(old.Words, u.latest)
		if newer == nil || at == 0 || (!u.isValue && keyBefore(old.Raw, u.latest) == "") {
			continue
		}
		if w, found := counterpart(old, at, newer); found && !c.states(newer, w) {
			return finding{label: verdict.Stale, basis: Value, start: u.start, end: u.end, source: newer.around(int(w.Start))}
		}
	}
	return finding{}
}

// counterpart is the word of newer that follows the same label as word at of old, if each has that label once.
func counterpart(old *source, at int, newer *source) (text.Word, bool) {
	label := old.Words[at-1]
	only := func(words []text.Word) int {
		isLabel := func(w text.Word) bool { return w.Hash == label.Hash }
		i := slices.IndexFunc(words, isLabel)
		if i < 0 || i+1 == len(words) || slices.ContainsFunc(words[i+1:], isLabel) {
			return -1
		}
		return i
	}
	if i := only(newer.Words); i >= 0 && only(old.Words) >= 0 {
		return newer.Words[i+1], true
	}
	return text.Word{}, false
}

// states reports whether the answer has the value or word that begins at w.
func (c *checker) states(s *source, w text.Word) bool {
	if values := valuesIn(s.Doc, int(w.Start), w.End()); len(values) > 0 {
		return c.lookUp(values[0].Key) != nil
	}
	return c.lookUp(s.Stem(w)) != nil
}

// successor is the newest result that replaces old: that of the same call made again, or of a write to the same record.
func (c *checker) successor(old *source) *source {
	// Longer results are pages and lists, in which a label marks no one value.
	const longestRecord, maxNewer = 2000, 128
	newer, known := c.successors[old]
	if known || !old.observed() || old.Text != old.Step.Output || len(old.Words) > longestRecord {
		return newer
	}
	request, subject := payload.Digest(old.Step.Arguments), subjectOf(old)
	for _, s := range c.sources[:min(len(c.sources), maxNewer)] {
		if s == old {
			break
		}
		if !s.observed() || s.Text != s.Step.Output || len(s.Words) > longestRecord || (s.Turn == nil && !c.failures.Worked(s.Step)) {
			continue
		}
		repeated := s.Step.Tool == old.Step.Tool && s.Step.Arguments != nil && payload.Digest(s.Step.Arguments) == request && !cue.Writes(s.Step)
		if repeated || (subject != 0 && subjectOf(s) == subject && cue.Writes(s.Step) && !cue.Writes(old.Step)) {
			newer = s
			break
		}
	}
	c.successors[old] = newer
	return newer
}

// subjectOf is the key of the identifier that a record begins with, or 0.
func subjectOf(s *source) uint64 {
	if s.JSON && len(s.Values) > 0 && s.Values[0].Kind == text.Identifier {
		return s.Values[0].Key
	}
	return 0
}
