package claim

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/text"
)

// term is a content word or a value of the answer, with what the sources have of it.
type term struct {
	// segments lists where the sources have it, newest passage first, up to maxPlaces.
	segments []int32
	few      [4]int32
	// latest is the offset of the first of those places in its passage.
	latest int
	// asContent is set when a source has it anywhere but in the name of a field. The user's asking about it does not count.
	asContent bool
	// asKey counts the fields whose names have it.
	asKey int
	// A word can match both whole and in part, and must count once.
	lastSource *source
	lastStart  uint32
}

// A term that stands in more places than this says little about which of them a statement rests on.
const maxPlaces = 64

func (t *term) found() bool { return len(t.segments) > 0 }

// use is a term at its place in the answer.
type use struct {
	*term
	start, end int
	isValue    bool
	isName     bool
	isCommon   bool
}

// vocabulary holds the answer's terms, by stem or by value key, so that one pass over the sources finds them all.
type vocabulary struct {
	filter [filterBits / 64]uint64
	terms  map[uint64]*term
	spare  []term
}

const filterBits = 1 << 14

func filterBit(key uint64) uint64 { return key * 0x9e3779b97f4a7c15 >> 50 }

func (v *vocabulary) lookUp(key uint64) *term {
	if bit := filterBit(key); v.filter[bit/64]&(1<<(bit%64)) == 0 {
		return nil
	}
	return v.terms[key]
}

func (v *vocabulary) intern(key uint64) *term {
	t := v.lookUp(key)
	if t == nil {
		bit := filterBit(key)
		if len(v.spare) == 0 {
			v.spare = make([]term, 32)
		}
		t, v.spare = &v.spare[0], v.spare[1:]
		t.segments = t.few[:0]
		v.terms[key] = t
		v.filter[bit/64] |= 1 << (bit % 64)
	}
	return t
}

// has reports whether the sources have a word or value of the answer.
func (v *vocabulary) has(key uint64) bool {
	t := v.lookUp(key)
	return t != nil && t.found()
}

// learn lists the terms of s.
func (v *vocabulary) learn(answer *text.Doc, s *statement) {
	add := func(key uint64, u use) {
		// A sentence is never this long, so the rest of a list or a dump is left to the checks of values.
		const maxTerms = 96
		u.term = v.intern(key)
		if len(s.terms) < maxTerms && !slices.ContainsFunc(s.terms, func(other use) bool { return other.term == u.term }) {
			s.terms = append(s.terms, u)
		}
	}
	s.terms = make([]use, 0, min(len(s.words), 16))
	values, valueEnd := s.values, 0
	for i, w := range s.words {
		for ; len(values) > 0 && int(values[0].Start) < w.End(); values = values[1:] {
			valueEnd = int(values[0].End)
			add(values[0].Key, use{start: int(values[0].Start), end: valueEnd, isValue: true})
		}
		stem := answer.Stem(w)
		switch n, count := cue.Spelled(s.words[i:]); {
		case grammar.At(s.words[i:]) > 0:
		case int(w.Start) < valueEnd || (int(w.Start) == valueEnd+1 && measures[stem].dimension != 0) || framingStems[stem] || w.Len == 1 || (answer.JSON && inKey(answer.Raw, w.End())):
			v.intern(stem)
		case count > 0:
			if i == 0 || cue.NumberWords.At(s.words[i-1:]) == 0 {
				add(text.FigureKey(n), use{start: int(w.Start), end: s.words[i+count-1].End()})
			}
		default:
			if w.Shape&text.Upper != 0 && w.Shape&text.NonASCII == 0 && w.Len > nameRoot {
				v.intern(rootOf(answer.Spelling(w)))
			}
			add(stem, use{start: int(w.Start), end: w.End(), isName: isName(answer, s, i), isCommon: common[stem]})
		}
	}
}

// Names that begin alike are taken as forms of one: "Korea" and "Korean".
const nameRoot = 4

func rootOf(name string) uint64 {
	return 1<<62 | uint64(name[0]|0x20)<<24 | uint64(name[1]|0x20)<<16 | uint64(name[2]|0x20)<<8 | uint64(name[3]|0x20)
}

// isName reports whether word i has a capital that neither its place nor a title's style explains.
func isName(answer *text.Doc, s *statement, i int) bool {
	const longestLabel = 40
	w := s.words[i]
	if w.Shape&text.Upper == 0 {
		return false
	}
	// An answer that is just a name, with or without a label before it.
	if len(answer.Words) <= 4 && i+1 == len(s.words) && (i == 0 || strings.Contains(gapBefore(answer, len(answer.Words)-1), ":")) {
		return len(s.words) == len(answer.Words) && !common[answer.Stem(w)] && !strings.HasSuffix(answer.Spelling(w), "ed") &&
			!strings.HasSuffix(answer.Raw, "!") && !cue.ReportsSuccess(s.words)
	}
	if i == 0 || strings.ContainsAny(answer.Raw[s.words[i-1].End():w.Start], `:"*|“`) {
		return false
	}
	return i > 4 || !strings.Contains(answer.Raw[w.End():min(s.end, w.End()+longestLabel)], ":")
}
