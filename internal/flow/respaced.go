package flow

import (
	"strings"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// Respaced returns where a long id or phone number was supplied before step in other groups: "HP 4471-2290" for
// "HP44712290", or "(415) 555-0132" for "+14155550132". Only the latest texts are read.
func (g *Graph) Respaced(written string, step *run.Step) (origin Origin, found bool) {
	const shortest, longest, longestCountryCode, maxWordsRead = 7, 40, 3, 8 << 10
	if len(written) > longest || !strings.ContainsAny(written, "0123456789") {
		return origin, false
	}
	bare := strings.NewReplacer(" ", "", "-", "", "+", "", "(", "", ")", "").Replace(written)
	if len(bare) < shortest {
		return origin, false
	}
	forms := []string{bare}
	for n := 1; written[0] == '+' && n <= longestCountryCode; n++ {
		forms = append(forms, bare[n:], "0"+bare[n:])
	}
	read := 0
	for p := range g.Supplied(step) {
		doc := g.Doc(p.Text)
		for i, w := range doc.Words {
			if read++; read > maxWordsRead {
				return origin, found
			}
			for _, form := range forms {
				if end := spells(doc, doc.Words[i:], form); end > 0 {
					origin, found = Origin{p, int(w.Start), end}, true
				}
			}
		}
	}
	return origin, found
}

// spells returns where the first of words, run together, make up s, or 0.
func spells(doc *text.Doc, words []text.Word, s string) int {
	for _, w := range words {
		if int(w.Len) > len(s) || !strings.EqualFold(doc.Spelling(w), s[:w.Len]) {
			break
		}
		if s = s[w.Len:]; s == "" {
			return w.End()
		}
	}
	return 0
}
