package claim

import (
	"iter"
	"strings"

	"github.com/culprit/culprit/internal/text"
)

type statement struct {
	start, end int
	words      []text.Word
	values     []text.Value
}

// statements yields the sentences and lines of an answer, leaving out questions.
func statements(answer *text.Doc) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		words, values, first := answer.Words, answer.Values, 0
		for i, w := range words {
			gap := answer.Raw[w.End():]
			if i+1 < len(words) {
				gap = answer.Raw[w.End():words[i+1].Start]
				if !strings.Contains(gap, "\n") && (!strings.ContainsAny(gap, ".!?") || !strings.Contains(gap, " ")) {
					continue
				}
			}
			s := statement{start: int(words[first].Start), end: w.End() + strings.IndexAny(gap+" ", " \n"), words: words[first : i+1]}
			for len(values) > 0 && int(values[0].Start) < s.end {
				s.values, values = append(s.values, values[0]), values[1:]
			}
			if first = i + 1; !strings.Contains(gap, "?") && !yield(s) {
				return
			}
		}
	}
}
