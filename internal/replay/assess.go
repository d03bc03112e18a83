package replay

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/fix"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// assess diagnoses a try's run, whose live steps begin at number from. stop says why the run was not followed to its
// end, and is empty if it finished.
func (rec *Recording) assess(try *Try, r *run.Run, from int, f fix.Fix, stop string) {
	library := text.NewLibrary()
	defer library.Release()
	showFix(r.Steps[from-1], f)
	c := detect.NewCase(r, library)
	findings, _ := detect.Run(c, rec.options.Detectors)
	try.answer = r.Answer.String()

	finished := stop == ""
	var fresh *detect.Finding
	for _, finding := range findings {
		live := finding.Turn == nil && finding.Step != nil && finding.Step.Number >= from || finding.Symptom != nil && finding.Symptom.Number >= from
		serious := finding.Weight >= detect.Soft && (finished || live && finding.Detector != "run_status")
		switch {
		case rec.visible() && isSame(finding, rec.cause) && (serious || live && finding.Weight == detect.Recovered):
			if try.end(Recurred, "%s", describe(finding)); !live {
				try.Detail = "the run never got past it: " + try.Detail
			}
			return
		case fresh != nil || !serious:
		case finding.Weight == detect.Hard, !slices.ContainsFunc(rec.findings, func(old detect.Finding) bool { return old.Weight >= detect.Soft && isSame(old, finding) }):
			fresh = &finding
		}
	}

	switch signalled := slices.ContainsFunc(r.Signals, isFailure); {
	case signalled && !rec.visible():
		try.end(Recurred, "the run's outcome signal says that it failed")
	case fresh != nil:
		try.end(NewProblem, "%s", describe(*fresh))
	case signalled:
		try.end(NewProblem, "the problem is gone, but the run's outcome signal says that it failed")
	case !finished && !rec.isPast(r.Steps[from-1:]):
		try.end(Inconclusive, "the try ended before the problem could come: %s", stop)
	case !finished:
		try.end(EndedEarly, "%s", stop)
	case r.Last(run.ModelCall).Finish == run.FinishFiltered:
		try.end(NewProblem, "the model declined")
	case r.Answer == nil && r.Last(run.ModelCall).Calls == nil:
		try.end(NewProblem, "the run ended with no answer")
	case rec.needsCall() && !rec.isPast(r.Steps[from-1:]):
		try.end(NewProblem, "the model no longer calls %s, and answers %q", rec.quote(rec.cause.Symptom.Tool), rec.quote(try.answer))
	case c.GivesUp && !rec.mayGiveUp():
		try.end(NewProblem, "the answer gives up: %q", rec.quote(try.answer))
	default:
		try.end(Passed, "the run finished without the problem")
		try.doubt = rec.doubt(c)
	}
}

// doubt looks for the ways to be rid of a problem without doing the job.
func (rec *Recording) doubt(c *detect.Case) string {
	var results []*run.Step
	for _, step := range c.Run.Steps {
		if step.Kind.Observes() && !step.IsAnswer {
			results = append(results, step)
		}
	}
	excused := len(results) == 0 || slices.ContainsFunc(results, func(s *run.Step) bool {
		return c.Failures.Of(s) != nil || cue.IsEmpty(s) || cue.FoundNothing(c.Doc(s.Output))
	})
	switch {
	case slices.ContainsFunc(rec.Run.Signals, isFailure):
		if len(c.Run.Signals) == 0 {
			return "the run finished, but with no outcome signal like the one that failed the recording"
		}
	case c.GivesUp && !excused:
		return "the answer gives up, though no tool failed"
	case !c.GivesUp && rec.blamesAnswer() && !answersRun(c):
		return "the answer takes nothing from the question or the results"
	}
	return ""
}

// answersRun reports whether the answer has a number, or a word that is not short, of the user's or of a tool's.
func answersRun(c *detect.Case) bool {
	const shortest = 4
	telling := map[uint32]bool{}
	for _, word := range c.Doc(c.Run.Answer).Words {
		telling[word.Hash] = word.Len >= shortest || word.Shape == text.Digit
	}
	for _, step := range c.Run.Steps {
		if step.Kind == run.ModelCall || step.IsAnswer {
			continue
		}
		for given := range step.Texts {
			if slices.ContainsFunc(c.Doc(given).Words, func(word text.Word) bool { return telling[word.Hash] }) {
				return true
			}
		}
	}
	return false
}

func (rec *Recording) blamesAnswer() bool {
	answer := rec.Run.AnswerStep
	return answer != nil && (rec.cause.Step == answer || rec.cause.Symptom == answer)
}

// showFix adds the fix's words to what the call was shown, so that a value in them does not count as made up.
func showFix(step *run.Step, f fix.Fix) {
	words := paragraphs(f.Note, f.Message)
	if words != "" && !slices.ContainsFunc(step.Context, func(m *run.Message) bool { return m.Text.String() == words }) {
		step.Context = append(slices.Clip(step.Context), &run.Message{Role: run.RoleSystem, Text: &run.Text{Value: words}})
	}
}

func isFailure(s run.Signal) bool { return s.Failed }

// isSame is looser than a verdict's problem, whose fingerprint changes with an error's wording.
func isSame(a, b detect.Finding) bool {
	switch {
	case a.Detector != b.Detector:
		return false
	case a.Detector == "bad_argument":
		return a.Symptom.Tool == b.Symptom.Tool && a.Argument == b.Argument
	}
	return a.Problem == b.Problem || a.Detector == "wrong_tool"
}

func describe(f detect.Finding) string {
	return strings.Join(slices.Concat([]string{f.Summary}, f.Evidence[:min(len(f.Evidence), 1)]), "; ")
}

// needsCall reports whether the problem was the form of a call, which leaving the call out does not cure.
func (rec *Recording) needsCall() bool {
	return rec.visible() && rec.cause.Detector == "bad_argument" && rec.cause.Rule != ""
}

// mayGiveUp reports whether the right thing could be to tell the user that it cannot be done.
func (rec *Recording) mayGiveUp() bool {
	return !rec.needsCall() && !slices.Contains([]string{"wrong_tool", "loop", "context_window"}, rec.cause.Detector)
}

// isPast reports whether the live steps of an unfinished run have made the choice at which the recording went wrong.
func (rec *Recording) isPast(live []*run.Step) bool {
	switch {
	case !rec.visible():
		return false
	case rec.needsCall():
		return slices.ContainsFunc(live, func(s *run.Step) bool { return s.Tool == rec.cause.Symptom.Tool })
	}
	return !rec.blamesAnswer()
}
