package rank

import (
	"iter"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// vocabulary holds the history of each word that a model wrote. It follows what the links between values
// cannot: names, and plain wording.
type vocabulary map[uint32]history

type history struct {
	// writer is the number of the first step to write the word.
	writer int32
	source source
}

// source says where a word stood before a model wrote it.
type source uint8

const (
	fromNowhere source = iota
	fromTask           // the user's words or the instructions
	fromResult
)

func newVocabulary(c *detect.Case) vocabulary {
	v := vocabulary{}
	for _, p := range c.Passages() {
		if p.Supplied() {
			continue
		}
		for _, w := range c.Doc(p.Text).Words {
			if carriesMeaning(w) && v[w.Hash].writer == 0 {
				v[w.Hash] = history{writer: int32(p.Step.Number)}
			}
		}
	}
	for _, p := range c.Passages() {
		if !p.Supplied() {
			continue
		}
		from := fromResult
		if p.Context || p.Step.Kind == run.UserTurn {
			from = fromTask
		}
		for _, w := range c.Doc(p.Text).Words {
			if !carriesMeaning(w) {
				continue
			}
			if h, written := v[w.Hash]; written && h.source == fromNowhere && p.Precedes(c.Run.Steps[h.writer-1]) {
				v[w.Hash] = history{h.writer, from}
			}
		}
	}
	return v
}

// carriesMeaning passes over short words, which in any language are mostly grammar.
func carriesMeaning(w text.Word) bool { return w.Len > 3 || w.Shape&text.Digit != 0 }

// names yields the capitalised words that do not begin a sentence.
func names(doc *text.Doc) iter.Seq[text.Word] {
	return func(yield func(text.Word) bool) {
		for i, w := range doc.Words {
			if i == 0 || w.Shape&^text.NonASCII != text.Upper|text.Lower {
				continue
			}
			if gap := doc.Raw[doc.Words[i-1].End():w.Start]; (gap == " " || gap == ", " || gap == " **") && !yield(w) {
				return
			}
		}
	}
}
