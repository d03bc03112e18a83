package text

import (
	"iter"
	"strings"
)

// Lexicon is a set of phrases to look for among a doc's words, whatever their case and punctuation.
// It is immutable, and a search costs about one table look-up a word.
type Lexicon struct {
	filter [filterBits / 64]uint64
	// Lexicons live as long as the process, so they hold next to no pointers for the garbage collector to follow.
	hashes  []uint32
	phrases []phrase
	latest  map[uint32]int32 // by first word, the last of its phrases
}

// phrase is hashes[start:end]. Phrases count from 1, and previous is the one before it that begins alike, or 0.
type phrase struct{ start, end, previous int32 }

const filterBits = 1 << 13

// Match is where a phrase stands: Words[First:First+Count], which is Raw[Start:End].
type Match struct {
	First, Count int
	Start, End   int
}

// NewLexicon takes lists of phrases, separated by commas.
func NewLexicon(lists ...string) *Lexicon {
	l := &Lexicon{latest: map[uint32]int32{}}
	for phrase := range strings.SplitSeq(strings.Join(lists, ","), ",") {
		l.add(Scan(phrase).Words)
	}
	return l
}

// Phrase is the lexicon of just the words of s.
func Phrase(s string) *Lexicon {
	l := NewLexicon()
	l.add(Scan(s).Words)
	return l
}

// Union is the lexicon of all the phrases of its parts.
func Union(parts ...*Lexicon) *Lexicon {
	l := NewLexicon()
	for _, part := range parts {
		for _, p := range part.phrases {
			l.addHashes(part.hashes[p.start:p.end])
		}
	}
	return l
}

func (l *Lexicon) add(words []Word) {
	if len(words) == 0 {
		return
	}
	hashes := make([]uint32, len(words))
	for i, w := range words {
		hashes[i] = w.Hash
	}
	l.addHashes(hashes)
}

func (l *Lexicon) addHashes(hashes []uint32) {
	bit := hashes[0] % filterBits
	l.filter[bit/64] |= 1 << (bit % 64)
	l.phrases = append(l.phrases, phrase{int32(len(l.hashes)), int32(len(l.hashes) + len(hashes)), l.latest[hashes[0]]})
	l.hashes, l.latest[hashes[0]] = append(l.hashes, hashes...), int32(len(l.phrases))
}

// At returns the length of the longest phrase that words begins with, or 0.
func (l *Lexicon) At(words []Word) int {
	if len(words) == 0 || !l.mayBegin(words[0]) {
		return 0
	}
	longest := 0
phrases:
	for at := l.latest[words[0].Hash]; at > 0; at = l.phrases[at-1].previous {
		phrase := l.hashes[l.phrases[at-1].start:l.phrases[at-1].end]
		if len(phrase) > len(words) || len(phrase) <= longest {
			continue
		}
		for i, hash := range phrase {
			if words[i].Hash != hash {
				continue phrases
			}
		}
		longest = len(phrase)
	}
	return longest
}

func (l *Lexicon) mayBegin(w Word) bool {
	bit := w.Hash % filterBits
	return l.filter[bit/64]&(1<<(bit%64)) != 0
}

// All yields the matches in words from first to last, without overlap.
func (l *Lexicon) All(words []Word) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		for i := 0; i < len(words); i++ {
			if !l.mayBegin(words[i]) {
				continue
			}
			if n := l.At(words[i:]); n > 0 {
				if !yield(Match{First: i, Count: n, Start: int(words[i].Start), End: words[i+n-1].End()}) {
					return
				}
				i += n - 1
			}
		}
	}
}

// Find returns the first match in words.
func (l *Lexicon) Find(words []Word) (Match, bool) {
	for m := range l.All(words) {
		return m, true
	}
	return Match{}, false
}

// In reports whether words holds any of the phrases.
func (l *Lexicon) In(words []Word) bool {
	_, found := l.Find(words)
	return found
}

// Count is the number of matches in words.
func (l *Lexicon) Count(words []Word) (n int) {
	for range l.All(words) {
		n++
	}
	return n
}
