package rank

import (
	"slices"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// markWriting measures what the models wrote: their words, and the arguments of their calls.
func (s *survey) markWriting() {
	words, named := newVocabulary(s.Case), map[uint32]bool{}
	for _, p := range s.Passages() {
		if k := s.of(p.Step); !p.Supplied() && k != nil && !s.onlyOpens(k) && s.Failures.Of(p.Step) == nil {
			doc := s.Doc(p.Text)
			s.markMadeUp(k, doc)
			if p.Text == p.Step.Output {
				markNames(k, doc, words, named)
			}
		}
	}
	answer := s.of(s.Run.AnswerStep)
	if answer == nil || slices.ContainsFunc(s.candidates, func(k *Candidate) bool { return k != answer && !s.onlyOpens(k) && !s.onlyGathers(k) }) {
		s.markAnswer(words)
		return
	}
	// The answer is then all its own, though a query on the way may have held its words.
	answer.mark(conclusion, 1, sign{step: answer.Step})
}

// onlyOpens reports whether k begins the run with words alone. Such a greeting, briefing or plan is
// the first to say everything, and so its being first means nothing.
func (s *survey) onlyOpens(k *Candidate) bool {
	return k == s.candidates[0] && len(k.Step.Callees) == 0 && k.Step != s.Run.AnswerStep
}

func (s *survey) markMadeUp(k *Candidate, doc *text.Doc) {
	if match, found := cue.Pretends(doc.Words); found {
		const context = 6
		last := doc.Words[min(len(doc.Words), match.First+match.Count+context)-1]
		k.mark(pretence, 1, sign{k.Step, doc.Raw, match.Start, last.End()})
	}
	for _, v := range doc.Values {
		if !flow.Telling(v) || v.Alternative {
			continue
		}
		if origin, _ := s.First(v); origin.Step != k.Step || origin.Context {
			continue
		}
		if _, supplied := s.Source(v, k.Step); !supplied {
			k.mark(newValue, 1, sign{k.Step, doc.Raw, int(v.Start), int(v.End)})
			return
		}
	}
}

func markNames(k *Candidate, doc *text.Doc, words vocabulary, named map[uint32]bool) {
	const plenty = 4.0
	for w := range names(doc) {
		if h := words[w.Hash]; int(h.writer) == k.Step.Number && h.source == fromResult && !named[w.Hash] {
			named[w.Hash] = true
			k.mark(firstNames, 1/plenty, sign{k.Step, doc.Raw, int(w.Start), w.End()})
		}
	}
}

// markAnswer shares the answer's words out among their first writers, leaving aside those that the task gave.
func (s *survey) markAnswer(words vocabulary) {
	counted, byWriter := map[uint32]bool{}, map[*run.Step]float64{}
	for _, w := range s.Doc(s.Run.Answer).Words {
		if h, written := words[w.Hash]; written && h.source != fromTask && !counted[w.Hash] {
			counted[w.Hash] = true
			byWriter[s.Run.Steps[h.writer-1]]++
		}
	}
	for writer, count := range byWriter {
		if k := s.of(writer); k != nil && !s.onlyOpens(k) {
			k.mark(answerOrigin, count/float64(len(counted)), sign{step: writer})
		}
	}
}

// onlyGathers reports whether k looked something up, without a hitch, and did no more.
func (s *survey) onlyGathers(k *Candidate) bool {
	asks := k.Step.Kind != run.ModelCall || len(k.Step.Callees) > 0
	return asks && k.finding == nil && k.Features[failure] == 0 && k.Features[standingChange] == 0 && !slices.ContainsFunc(k.Step.Callees, s.RunsProgram)
}
