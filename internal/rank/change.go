package rank

import (
	"slices"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// markChanges measures the calls that change something outside the run.
func (s *survey) markChanges() {
	latest := map[uint64]*run.Step{} // The last change to each record that worked.
	for _, step := range s.Run.Steps {
		k, failed := s.of(step), s.Failures.Of(step)
		if k == nil || !s.Writes(step) {
			continue
		}
		here, worked := toolOf(step), s.Failures.Worked(step)
		refused := failed != nil && failed.Retry == nil && !failed.Reason.Passing()
		if worked || (failed != nil && failed.Retry == nil) {
			k.mark(standingChange, 1, here)
			k.mark(earlyChange, 1, here)
		}
		if worked {
			k.mark(acceptedChange, 1, here)
		}
		if refused {
			k.mark(troubledChange, 1, here.saying("step %d asked for a change that was turned down, and never made: %s"))
		}

		record, named := s.record(step)
		switch earlier := latest[record]; {
		case !named || earlier == nil || s.of(earlier) == k:
		case refused:
			s.of(earlier).mark(troubledChange, 1, here.saying("it changed a record, and step %d's change to the same one was then turned down: %s"))
		case worked && earlier.Tool == step.Tool:
			s.of(earlier).mark(troubledChange, 1, here.saying("step %d had to make the same kind of change to the same record again: %s"))
		}
		if named && worked {
			latest[record] = step
		}
	}
}

// record tells what a change was made to, by the first id among its arguments.
func (s *survey) record(change *run.Step) (key uint64, named bool) {
	values := s.Doc(change.Arguments).Values
	if i := slices.IndexFunc(values, func(v text.Value) bool { return v.Kind == text.Identifier }); i >= 0 {
		return values[i].Key, true
	}
	return 0, false
}

func toolOf(step *run.Step) sign { return sign{step: step, text: step.Tool, end: len(step.Tool)} }
