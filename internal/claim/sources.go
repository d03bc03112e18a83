package claim

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/text"
)

// source is a text that the answer may rest on.
type source struct {
	flow.Passage
	*text.Doc
	hasFields bool
}

func newSource(p flow.Passage, d *text.Doc) *source {
	return &source{p, d, d.JSON || strings.Contains(d.Raw, `":`) || strings.Contains(d.Raw, `':`)}
}

// observed reports whether a tool, a retrieval or memory gave the text.
func (s *source) observed() bool { return !s.Context && s.Step.Kind.Observes() }

func (s *source) at(start, end int) flow.Origin {
	return flow.Origin{Passage: s.Passage, Start: start, End: end}
}

// segment is a sentence, line or JSON object of a source that has terms of the answer: Words[first:end].
type segment struct {
	*source
	first, end int32
}

const maxSegmentWords = 64

// index is what one pass over the sources finds of the answer.
type index struct {
	vocabulary
	// sources are in order from the newest.
	sources  []*source
	segments []segment
	flags    map[string]*flag
	week     schedule
	// acronyms are the short words in capitals that may stand for a name.
	acronyms []string
}

// sourcesOf lists what was supplied before the answer was written, newest first.
func sourcesOf(g *flow.Graph, failures cue.Failures) (sources []*source) {
	for p := range g.Supplied(g.Run.AnswerStep) {
		if p.Context || !p.Step.IsAnswer {
			sources = append(sources, newSource(p, g.Doc(p.Text)))
		}
	}
	// What a call wrote into the world is a fact, though a model chose it.
	for _, step := range slices.Backward(g.Run.Steps[:g.Run.AnswerStep.Number]) {
		if step.Caller != nil && step.Arguments != nil && failures.Worked(step) && cue.Writes(step) {
			sources = append(sources, newSource(flow.Passage{Step: step, Text: step.Arguments, Context: true}, g.Doc(step.Arguments)))
		}
	}
	return sources
}

// read finds the answer's terms in s, and notes its flags and opening hours.
func (x *index) read(s *source) {
	words, values, first, hit := s.Words, s.Values, 0, false
	note := func(key uint64, w text.Word) {
		t := x.lookUp(key)
		if t == nil || (t.lastSource == s && t.lastStart == w.Start) {
			return
		}
		t.lastSource, t.lastStart = s, w.Start
		if !t.found() {
			t.latest = int(w.Start)
		}
		if id, n := int32(len(x.segments)), len(t.segments); n < maxPlaces && (n == 0 || t.segments[n-1] != id) {
			t.segments, hit = append(t.segments, id), true
		}
		if s.hasFields && inKey(s.Raw, w.End()) {
			t.asKey++
		} else {
			t.asContent = true
		}
	}
	for i, w := range words {
		for ; len(values) > 0 && int(values[0].Start) < w.End(); values = values[1:] {
			note(values[0].Key, w)
			if values[0].Kind == text.Time {
				x.week.read(s, i, values)
			}
		}
		note(s.Stem(w), w)
		if special.At(words[i:]) > 0 {
			if n, count := spelled(words[i:]); count > 0 {
				note(text.FigureKey(n), w)
			} else if s.observed() {
				x.readFlag(s, w)
			}
		}
		switch w.Shape {
		case text.Upper:
			x.readAcronym(s.Spelling(w))
		case text.Upper | text.Lower:
			if w.Len >= nameRoot {
				note(rootOf(s.Spelling(w)), w)
			}
			if name := s.Spelling(w); hasHump(name) {
				parts := nameParts(name)
				for j, part := range parts {
					if note(text.Stem(part), w); j > 0 && len(parts[j-1]) <= len("take") {
						note(text.Stem(parts[j-1]+part), w)
					}
				}
			}
		}
		spaced := i+1 < len(words) && int(words[i+1].Start) == w.End()+1 && s.Raw[w.End()] == ' '
		if i+1-first >= maxSegmentWords || (!spaced && endsSentence(s.Doc, i)) {
			if hit {
				x.segments = append(x.segments, segment{s, int32(first), int32(i + 1)})
			}
			first, hit = i+1, false
		}
	}
}

var special = text.NewLexicon(spelledNumbers, flagWords)

func (x *index) readAcronym(word string) {
	const longest, most = 4, 64
	if len(word) > 1 && len(word) <= longest && len(x.acronyms) < most && !slices.Contains(x.acronyms, word) {
		x.acronyms = append(x.acronyms, word)
	}
}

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
	const reach = 140
	words := s.Words
	at := min(wordAt(words, offset), len(words)-1)
	if at < 0 {
		return s.at(0, 0)
	}
	first, last := at, at
	for first > 0 && !endsSentence(s.Doc, first-1) && offset-int(words[first-1].Start) < reach {
		first--
	}
	for !endsSentence(s.Doc, last) && words[last+1].End()-int(words[first].Start) < 2*reach {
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
