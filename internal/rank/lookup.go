package rank

import (
	"slices"

	"github.com/culprit/culprit/internal/run"
)

// markLookUps measures the steps that bring facts in, and what became of their results.
func (s *survey) markLookUps() {
	used := make([]bool, len(s.Run.Steps))
	for _, k := range s.candidates {
		for _, link := range s.Links(k.Step) {
			used[link.Number-1] = true
		}
	}
	for i, step := range s.Run.Steps {
		k, failed, here := s.of(step), s.Failures.Of(step), toolOf(step)
		if k == nil {
			continue
		}
		if failed != nil {
			k.mark(failure, 1, here)
		}
		switch {
		case s.looksUp(step):
			if miss, missed := s.miss(step); missed {
				k.mark(failure, 1, miss)
			}
			if !used[i] {
				k.mark(unusedResult, 1, here)
			}
		case isRefusal(failed) && i > 0 && s.Run.Steps[i-1].Kind.Observes():
			if fed := s.of(s.Run.Steps[i-1]); fed != nil {
				fed.mark(fatalResult, 1, here)
			}
		}
	}
}

func (s *survey) looksUp(step *run.Step) bool {
	return step.Kind.Observes() && !s.Writes(step) && !step.IsAnswer && (step.Output != nil || step.Documents != nil || s.Failures.Of(step) != nil)
}

// markStall marks the steps that follow the first look-up to bring nothing new. The run had lost its way by then.
func (s *survey) markStall() {
	const fewestWords, leastNew = 5, 0.15
	lastSeen := map[uint32]int32{}
	for _, step := range s.Run.Steps {
		if !s.looksUp(step) {
			continue
		}
		var distinct, fresh float64
		for t := range step.Texts {
			for _, w := range s.Doc(t).Words {
				if !carriesMeaning(w) {
					continue
				}
				if at := lastSeen[w.Hash]; int(at) != step.Number {
					lastSeen[w.Hash] = int32(step.Number)
					if distinct++; at == 0 {
						fresh++
					}
				}
			}
		}
		if distinct >= fewestWords && fresh < leastNew*distinct {
			for _, k := range s.candidates {
				// The step that reads the result can still choose well or badly.
				if k.Step.Number > step.Number+1 {
					k.mark(afterStall, 1, sign{})
				}
			}
			return
		}
	}
}

// markLastReading finds the step that took the search for finished, in a run that only searched.
func (s *survey) markLastReading() {
	var last *run.Step
	for _, step := range s.Run.Steps {
		if s.Writes(step) {
			return
		}
		if s.looksUp(step) {
			last = step
		}
	}
	if last == nil || s.strayed || s.RunsProgram(last) || s.Failures.Of(last) != nil || (s.GivesUp && s.of(last).Features[failure] > 0) {
		return
	}
	after := s.Run.After(last)
	if i := slices.IndexFunc(after, func(step *run.Step) bool { return step.Kind == run.ModelCall }); i >= 0 {
		if k := s.of(after[i]); k != nil && k.Features[afterStall] == 0 && s.Failures.Of(k.Step) == nil {
			k.mark(lastReading, 1, sign{step: k.Step})
		}
	}
}
