package claim

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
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

const (
	maxSegmentWords = 64
	// quoteReach is half the length of a quoted passage, in bytes.
	quoteReach = 140
)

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
	// recent spares a word that comes again its stemming and its look-ups.
	recent [512]reading
}

type reading struct {
	hash    uint32
	special bool
	term    *term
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
	note := func(t *term, w text.Word) {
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
		} else if s.Step.Kind != run.UserTurn {
			t.asContent = true
		}
	}
	for i, w := range words {
		for ; len(values) > 0 && int(values[0].Start) < w.End(); values = values[1:] {
			note(x.lookUp(values[0].Key), w)
			if values[0].Kind == text.Time {
				x.week.read(s, i, values)
			}
		}
		known := &x.recent[w.Hash%uint32(len(x.recent))]
		if known.hash != w.Hash {
			*known = reading{w.Hash, special.At(words[i:]) > 0, x.lookUp(s.Stem(w))}
		}
		if known.term != nil {
			note(known.term, w)
		}
		if known.special {
			if n, count := cue.Spelled(words[i:]); count > 0 {
				note(x.lookUp(text.FigureKey(n)), w)
			} else if s.observed() {
				x.readFlag(s, w)
			}
		}
		switch w.Shape {
		case text.Upper:
			x.readAcronym(s.Spelling(w))
		case text.Upper | text.Lower:
			if w.Len >= nameRoot {
				note(x.lookUp(rootOf(s.Spelling(w))), w)
			}
			if name := s.Spelling(w); hasHump(name) {
				var few [6]string
				parts := appendNameParts(few[:0], name)
				for j, part := range parts {
					if note(x.lookUp(text.Stem(part)), w); j > 0 && len(parts[j-1]) <= len("take") {
						note(x.lookUp(text.Stem(parts[j-1]+part)), w)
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

var special = text.Union(cue.NumberWords, text.NewLexicon(flagWords))

func (x *index) readAcronym(word string) {
	const longest, most = 4, 64
	if len(word) > 1 && len(word) <= longest && len(x.acronyms) < most && !slices.Contains(x.acronyms, word) {
		x.acronyms = append(x.acronyms, word)
	}
}
