package claim

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/text"
)

// tally is what one segment has of a statement.
type tally struct {
	weight float32
	terms  int32
}

// closest returns the segment that has most of the statement, where a rare term counts for more than a common one.
func (c *checker) closest(s *statement) (best segment) {
	top := float32(0)
	for _, u := range s.terms {
		weight := 1 + 2/float32(1+len(u.segments))
		if u.isValue {
			weight *= 2
		}
		for _, id := range u.segments {
			c.scores[id].weight += weight
			c.scores[id].terms++
		}
	}
	for _, u := range s.terms {
		for _, id := range u.segments {
			score := c.scores[id].weight
			s.together = max(s.together, int(c.scores[id].terms))
			if c.segments[id].observed() {
				score *= 2
			}
			if c.scores[id] = (tally{}); score > top {
				top, best = score, c.segments[id]
			}
		}
	}
	return best
}

// quote is the part of a segment that a person needs in order to judge s.
func (c *checker) quote(g segment, s *statement) flow.Origin {
	if g.source == nil {
		return flow.Origin{}
	}
	if start := int(g.Words[g.first].Start); g.Words[g.end-1].End()-start < 2*quoteReach {
		return g.around(start)
	}
	// The densest stretch of the statement's terms decides where a long segment is cut.
	const reach = 12
	var hits []int
	for i := int(g.first); i < int(g.end); i++ {
		w := g.Words[i]
		t, values := c.lookUp(g.Stem(w)), []text.Value(nil)
		if w.Shape&text.Digit != 0 {
			values = valuesIn(g.Doc, int(w.Start), w.End())
		}
		if len(values) > 0 {
			t = c.lookUp(values[0].Key)
		}
		if t != nil && slices.ContainsFunc(s.terms, func(u use) bool { return u.term == t }) {
			hits = append(hits, i)
		}
	}
	middle, most, from := int(g.first), 0, 0
	for i, at := range hits {
		for at-hits[from] > 2*reach {
			from++
		}
		if i-from >= most {
			middle, most = (hits[from]+at)/2, i-from+1
		}
	}
	return g.around(int(g.Words[middle].Start))
}

// around is the sentence, line or JSON object at an offset, cut between words or fields where it is long.
func (s *source) around(offset int) flow.Origin {
	words := s.Words
	at := min(wordAt(words, offset), len(words)-1)
	if at < 0 {
		return s.at(0, 0)
	}
	first, last := at, at
	for first > 0 && !endsSentence(s.Doc, first-1) && offset-int(words[first-1].Start) < quoteReach {
		first--
	}
	for !endsSentence(s.Doc, last) && words[last+1].End()-int(words[first].Start) < 2*quoteReach {
		last++
	}
	// Neither end may fall inside a value.
	for first < at && first > 0 && !endsSentence(s.Doc, first-1) && !strings.ContainsAny(gapBefore(s.Doc, first), ` "`) {
		first++
	}
	for last > at && !endsSentence(s.Doc, last) && !strings.ContainsAny(gapBefore(s.Doc, last+1), ` "`) {
		last--
	}
	before, after := gapBefore(s.Doc, first), gapBefore(s.Doc, last+1)
	opening := min(len(before)-len(strings.TrimRight(before, `"'($€£#`)), len(`"€`))
	closing := min(len(after)-len(strings.TrimLeft(after, `"').!?%]`)), len(`."]`))
	return s.at(int(words[first].Start)-opening, words[last].End()+closing)
}
