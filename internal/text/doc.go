// Package text tokenises content. One pass over each distinct text yields its words and its values (figures,
// dates, times, identifiers), and every stage of a diagnosis works on that result instead of the bytes.
package text

import (
	"sync"

	"github.com/culprit/culprit/internal/run"
)

// Doc is a tokenised text.
type Doc struct {
	Raw    string
	Words  []Word
	Values []Value
	// JSON is set when Raw looks like a JSON object or array. Its escapes are then read as what they stand for.
	JSON bool
}

// Word is a run of letters and digits. Underscores and hyphens separate words; an inner apostrophe does not.
type Word struct {
	// Hash ignores letter case.
	Hash  uint32
	Start uint32
	Len   uint16
	Shape Shape
}

// End is the offset just past the word.
func (w Word) End() int { return int(w.Start) + int(w.Len) }

// Shape says which sorts of character a word has.
type Shape uint8

// The sorts. Lower also stands for letters that have no case.
const (
	Lower Shape = 1 << iota
	Upper
	Digit
	NonASCII
)

// Spelling returns the word as it was written.
func (d *Doc) Spelling(w Word) string { return d.Raw[w.Start:w.End()] }

// Source returns the value as it was written.
func (d *Doc) Source(v Value) string { return d.Raw[v.Start:v.End] }

// Scan tokenises a string that is no content of a run, such as a name or a phrase.
func Scan(s string) *Doc {
	const usualWordBytes = 5
	d := &Doc{Raw: s, Words: make([]Word, 0, 1+len(s)/usualWordBytes)}
	d.scan()
	return d
}

// Hash is the Word.Hash of the first word of s.
func Hash(s string) uint32 {
	if words := Scan(s).Words; len(words) > 0 {
		return words[0].Hash
	}
	return 0
}

// Library tokenises each text of one diagnosis once, on first use. It is not safe for concurrent use.
type Library struct {
	docs   map[*run.Text]*Doc
	words  []Word
	values []Value
}

// Tokens take twice the room of their text, so their buffers are reused rather than kept with the run.
var libraries = sync.Pool{New: func() any { return &Library{docs: map[*run.Text]*Doc{}} }}

const maxPooledWords = 1 << 20

// NewLibrary returns an empty library. Release it when its docs are no longer in use.
func NewLibrary() *Library { return libraries.Get().(*Library) }

// Release ends the life of the library and of its docs.
func (l *Library) Release() {
	if cap(l.words) > maxPooledWords {
		return
	}
	clear(l.docs)
	l.words, l.values = l.words[:0], l.values[:0]
	libraries.Put(l)
}

// Doc returns t tokenised. Content that was not recorded gives an empty doc.
func (l *Library) Doc(t *run.Text) *Doc {
	if d, ok := l.docs[t]; ok {
		return d
	}
	d := &Doc{Raw: t.String(), Words: l.words, Values: l.values}
	words, values := len(l.words), len(l.values)
	d.scan()
	l.words, l.values = d.Words, d.Values
	d.Words, d.Values = l.words[words:len(l.words):len(l.words)], l.values[values:len(l.values):len(l.values)]
	l.docs[t] = d
	return d
}
