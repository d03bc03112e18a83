package claim

import (
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/culprit/culprit/internal/text"
)

// statement is a sentence, list item or table row of the answer.
type statement struct {
	start, end int
	words      []text.Word
	values     []text.Value
	// aside is set on a courtesy, a refusal or a heading. Its wording states nothing, though a value in it does.
	aside bool
	// terms are its distinct content words and values, in order.
	terms []use
	// together is the most of them that one segment of the sources has.
	together int
}

// found counts the terms that the sources have.
func (s *statement) found() (n int) {
	for _, u := range s.terms {
		if u.found() {
			n++
		}
	}
	return n
}

// statements yields what an answer states. It leaves out questions, offers and code.
func statements(answer *text.Doc) iter.Seq[*statement] {
	return func(yield func(*statement) bool) {
		words, first, inCode := answer.Words, 0, false
		for i := range words {
			if i == first {
				inCode = inCode != (strings.Count(gapBefore(answer, i), "```")%2 == 1)
			}
			if !endsSentence(answer, i) && !strings.Contains(gapBefore(answer, i+1), "```") {
				continue
			}
			s := newStatement(answer, first, i+1)
			if first = i + 1; s != nil && !inCode && !yield(s) {
				return
			}
		}
	}
}

func newStatement(answer *text.Doc, first, end int) *statement {
	words, before, after := answer.Words[first:end], gapBefore(answer, first), gapBefore(answer, end)
	closing := after[:strings.IndexAny(after+" ", " \n\\")]
	if strings.ContainsAny(closing, "?？") || (len(words) == 1 && words[0].Len <= 2 && words[0].Shape == text.Digit && len(answer.Words) > 1) {
		return nil
	}
	if answer.JSON {
		closing, _, _ = strings.Cut(closing, `"`)
	}
	if offer, found := offers.Find(words); found {
		if words, closing = words[:offer.First], ""; len(words) <= 1 || conditions.At(words) > 0 {
			return nil
		}
	}
	s := &statement{start: int(words[0].Start), end: words[len(words)-1].End() + len(closing), words: words}
	if opening := before[strings.LastIndexAny(before, " \n")+1:]; !answer.JSON && (first == 0 || len(opening) < len(before)) {
		s.start -= len(opening)
	}
	s.values = valuesIn(answer, s.start, s.end)
	if answer.JSON {
		s.values = slices.DeleteFunc(slices.Clone(s.values), func(v text.Value) bool { return inKey(answer.Raw, int(v.End)) })
	}
	heading := strings.Contains(closing, ":") || strings.Contains(before, "# ")
	s.aside = heading || courtesies.In(words) || refusals.In(words) || requests.At(words) > 0
	return s
}

var (
	conditions    = text.NewLexicon("if, once, when, should")
	abbreviations = text.NewLexicon("mr, mrs, ms, dr, prof, st, jr, sr, vs, inc, ltd, co, corp, approx, ave, blvd, rd, mt, gen, gov, sen, rep, " +
		"lt, sgt, capt, jan, feb, aug, sept, oct, nov, dec")
)

// gapBefore is the text between word i and the word before it. At either end of d it reaches that end.
func gapBefore(d *text.Doc, i int) string {
	start, end := 0, len(d.Raw)
	if i > 0 {
		start = d.Words[i-1].End()
	}
	if i < len(d.Words) {
		end = int(d.Words[i].Start)
	}
	return d.Raw[start:end]
}

// endsSentence reports whether a sentence, a line or a JSON object ends after word i.
func endsSentence(d *text.Doc, i int) bool {
	if i+1 == len(d.Words) {
		return true
	}
	const widestGap = 64
	w, next, stop := d.Words[i], d.Words[i+1], false
	if int(next.Start)-w.End() > widestGap {
		return true
	}
	for at := w.End(); at < int(next.Start); at++ {
		switch c := d.Raw[at]; c {
		case '\n', '}':
			return true
		case '\\':
			if d.JSON && d.Raw[at+1] == 'n' {
				return true
			}
		case '.':
			stop = next.Shape != text.Lower && (w.Len > 1 || w.Shape == text.Digit) && abbreviations.At(d.Words[i:]) == 0
		case '!', '?':
			stop = true
		case ' ', '"':
			if stop {
				return true
			}
		case "。"[0], "？"[0]:
			if rest := d.Raw[at:]; strings.HasPrefix(rest, "。") || strings.HasPrefix(rest, "？") || strings.HasPrefix(rest, "！") {
				return true
			}
		}
	}
	return false
}

func valuesIn(d *text.Doc, start, end int) []text.Value {
	from := func(offset int) int {
		return sort.Search(len(d.Values), func(i int) bool { return int(d.Values[i].Start) >= offset })
	}
	return d.Values[from(start):from(end)]
}

// wordAt is the index of the first word that ends after offset.
func wordAt(words []text.Word, offset int) int {
	return sort.Search(len(words), func(i int) bool { return words[i].End() > offset })
}
