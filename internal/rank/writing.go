package rank

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// markWriting measures what the models wrote: their words, and the arguments of their calls.
func (s *survey) markWriting(words vocabulary) {
	named := map[uint32]bool{}
	for _, p := range s.Passages() {
		if k := s.of(p.Step); !p.Supplied() && k != nil && !s.onlyOpens(k) && s.Failures.Of(p.Step) == nil {
			doc := s.Doc(p.Text)
			s.markMadeUp(k, p)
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
	answer.Features[afterStall] = 0 // Searching twice for the same thing did no harm.
}

// onlyOpens reports whether k begins the run with words alone. Such a greeting, briefing or plan is
// the first to say everything, and so its being first means nothing.
func (s *survey) onlyOpens(k *Candidate) bool {
	return k == s.candidates[0] && len(k.Step.Callees) == 0 && k.Step != s.Run.AnswerStep
}

func (s *survey) markMadeUp(k *Candidate, p flow.Passage) {
	doc := s.Doc(p.Text)
	if match, found := cue.Pretends(doc.Words); found {
		const context = 6
		last := doc.Words[min(len(doc.Words), match.First+match.Count+context)-1]
		k.mark(pretence, 1, quoting(k.Step, doc, match.Start, last.End()))
	}
	for _, v := range doc.Values {
		if !flow.Telling(v) || v.Alternative {
			continue
		}
		if origin, _ := s.First(v); origin.Step != k.Step || origin.Context {
			continue
		}
		if _, supplied := s.Source(v, k.Step); !supplied && (p.Text == p.Step.Output || !s.onlySteers(p.Text, doc.Source(v))) {
			k.mark(newValue, 1, quoting(k.Step, doc, int(v.Start), int(v.End)))
			return
		}
	}
}

// steering ends the name of an argument that points at a thing on a screen, which the trace seldom holds, or that sizes a call.
var steering = text.NewLexicon("selector, element, field, label, ref, xpath, coordinate, x, y, limit, offset, results, k, size, length, tokens, timeout")

// onlySteers reports whether a value stands in an argument that says how to make a call, and so asserts nothing.
func (s *survey) onlySteers(arguments *run.Text, value string) bool {
	return slices.ContainsFunc(s.Arguments(arguments), func(a flow.Argument) bool {
		return len(a.Value) <= maxPhraseBytes && strings.Contains(a.Value, value) && a.Is(steering)
	})
}

func markNames(k *Candidate, doc *text.Doc, words vocabulary, named map[uint32]bool) {
	const plenty = 4.0
	for w := range names(doc) {
		if h := words[w.Hash]; int(h.writer) == k.Step.Number && h.source == fromResult && !named[w.Hash] {
			named[w.Hash] = true
			k.mark(firstNames, 1/plenty, quoting(k.Step, doc, int(w.Start), w.End()))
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
	if next := s.Run.After(k.Step); len(next) > 0 && next[0].Caller == nil && s.looksUp(next[0]) {
		asks = true // Some agents write a query as plain text, for their framework to run.
	}
	return asks && k.finding == nil && k.Features[failure] == 0 && k.Features[standingChange] == 0 && !slices.ContainsFunc(k.Step.Callees, s.RunsProgram)
}
