package rank

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

var queryNames = text.NewLexicon("query, queries, q, question, keyword, keywords, term, terms, topic")

// maxPhraseBytes bounds a query or a label. What is longer is prose or a program.
const maxPhraseBytes = 400

// query returns the words that a step searched for, or nil if it is no search.
func (s *survey) query(step *run.Step) *text.Doc {
	if !s.looksUp(step) {
		return nil
	}
	for _, a := range s.Arguments(step.Arguments) {
		if len(a.Value) <= maxPhraseBytes && !strings.Contains(a.Value, "\n") && (a.Name == "" || a.Is(queryNames)) {
			return text.Scan(a.Value)
		}
	}
	return nil
}

// miss reports whether a look-up came back with nothing, or with nothing on what it named.
func (s *survey) miss(step *run.Step) (sign, bool) {
	const brief = 10
	result := s.Doc(step.Output)
	if len(step.Documents) == 0 && len(result.Words) == 0 {
		return toolOf(step), true
	}
	query := s.query(step)
	if query == nil {
		return sign{}, false
	}
	if len(step.Documents) == 0 && cue.FoundNothing(result) {
		return toolOf(step), true
	}
	// A short result may be a bare fact, and a list of ids need not repeat the question.
	named := slices.Collect(names(query))
	if len(named) == 0 || (len(step.Documents) == 0 && len(result.Words) <= brief) || slices.ContainsFunc(named, func(w text.Word) bool { return s.holds(step, w) }) {
		return sign{}, false
	}
	return quoting(step, query, int(named[0].Start), named[0].End()).saying("step %d searched for %s, and its result never mentions that"), true
}

// holds reports whether a word is in what step brought into the run.
func (s *survey) holds(step *run.Step, word text.Word) bool {
	for t := range step.Texts {
		if slices.ContainsFunc(s.Doc(t).Words, func(w text.Word) bool { return w.Hash == word.Hash }) {
			return true
		}
	}
	return false
}

// markDrift finds the first search for a name or figure of the model's own, in a run that lost sight of one that the user gave.
func (s *survey) markDrift(words vocabulary) {
	question := s.Run.Last(run.UserTurn)
	if question == nil || len(s.Run.Earlier) > 0 { // An earlier turn may have named anything.
		return
	}
	var lost map[bool]bool
	for _, step := range s.Run.After(question) {
		query := s.query(step)
		if query == nil {
			continue
		}
		for _, w := range particulars(query) {
			if h, written := words[w.Hash]; !written || h.source != fromNowhere {
				continue
			}
			if lost == nil {
				lost = s.lostFrom(question)
			}
			if k := s.of(step); k != nil && lost[isFigure(w)] {
				where := quoting(step, query, int(w.Start), w.End())
				k.mark(failure, 1, where.saying("step %d searched for %s, and no look-up covered what the user had named instead"))
				k.mark(newValue, 1, quoting(k.Step, query, where.start, where.end))
				s.strayed = true
				return
			}
		}
	}
}

// lostFrom says whether the question has a figure (under true) or a name (under false) that no look-up asked for or came across.
func (s *survey) lostFrom(question *run.Step) map[bool]bool {
	lost := map[uint32]text.Word{}
	for _, w := range particulars(s.Doc(question.Output)) {
		lost[w.Hash] = w
	}
	cross := func(t *run.Text) bool {
		for _, w := range s.Doc(t).Words {
			delete(lost, w.Hash)
		}
		return len(lost) > 0
	}
	for _, step := range s.Run.Steps {
		if s.looksUp(step) && cross(step.Arguments) {
			step.Texts(cross)
		}
	}
	sorts := map[bool]bool{}
	for _, w := range lost {
		sorts[isFigure(w)] = true
	}
	return sorts
}

func isFigure(w text.Word) bool { return w.Shape&text.Digit != 0 }

// particulars are the names and the telling figures of a text.
func particulars(doc *text.Doc) []text.Word {
	found, values := slices.Collect(names(doc)), doc.Values
	for _, w := range doc.Words {
		for len(values) > 0 && values[0].End <= w.Start {
			values = values[1:]
		}
		if isFigure(w) && len(values) > 0 && values[0].Start <= w.Start && flow.Telling(values[0]) {
			found = append(found, w)
		}
	}
	return found
}
