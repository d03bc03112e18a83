package claim

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// checkRecord finds a figure that belongs to another record of a list than the one that the statement names.
func (c *checker) checkRecord(s *statement) finding {
	for _, v := range s.values {
		t := c.lookUp(v.Key)
		if v.Kind != text.Figure || !flow.Telling(v) || t == nil || len(t.segments) != 1 || contrasts.In(s.words) || hedges.In(s.words) {
			continue
		}
		list := c.segments[t.segments[0]].source
		if !list.observed() {
			continue
		}
		mixup, found := c.MixedUp(v, list.Text, s.words, c.answer.Words)
		if meant := text.Scan(mixup.Meant.Value).Values; found && len(meant) == 1 && c.lookUp(meant[0].Key) == nil {
			at := max(0, strings.Index(list.Raw, mixup.Meant.Value))
			return finding{label: verdict.Contradicted, basis: Value, start: int(v.Start), end: int(v.End), source: list.around(at)}
		}
	}
	return finding{}
}

var (
	cutShort   = text.NewLexicon("truncated true")
	incomplete = text.Union(cutShort, text.NewLexicon("has more true, hasmore true, has next true, hasnextpage true, has next page true"))
	partly     = text.NewLexicon("first, more, only, so far, truncated, page, pages, at least, latest, recent, top, newest, last, part, some")
	census     = text.NewLexicon("there are, you have, in total, in all, altogether")
)

// checkWhole finds a count or a denial that rests on the last result, when that says it is only a part and the answer does not.
func (c *checker) checkWhole(s *statement) finding {
	part := c.part
	if part == nil || s.aside {
		return finding{}
	}
	counts := census.In(s.words) && slices.ContainsFunc(s.values, func(v text.Value) bool { return v.Kind == text.Figure && v.Number == records(part.Doc) })
	if !counts && (negators.At(s.words) == 0 || !cutShort.In(part.Words)) {
		return finding{}
	}
	mark, _ := incomplete.Find(part.Words)
	return finding{label: verdict.Contradicted, basis: Field, start: s.start, end: s.end, source: part.around(mark.Start)}
}

// lastPart is the newest result, if it says that there is more and the answer does not.
func (c *checker) lastPart() *source {
	i := slices.IndexFunc(c.sources, (*source).observed)
	if i < 0 || !c.sources[i].JSON || !incomplete.In(c.sources[i].Words) || partly.In(c.answer.Words) {
		return nil
	}
	return c.sources[i]
}
