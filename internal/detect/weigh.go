package detect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// Over reports whether the run has stopped, rather than been cut off by us or paused.
func (c *Case) Over() bool {
	return (c.Run.Ended || !c.Run.Partial) && (!c.Run.Paused || c.Run.Answer != nil)
}

// cameToNothing reports whether the run is over and the user has no answer, or one that gives up.
func (c *Case) cameToNothing() bool {
	return c.Over() && (c.Run.Answer == nil || c.GivesUp || c.Run.Error != nil)
}

// weigh says what a tool's failure means for the run. The error alone decides nothing: what follows it does.
func (c *Case) weigh(f *cue.Failure) Weight {
	switch {
	case f.Retry != nil, f.UserReplied:
		return Recovered
	case !c.Over():
		return Hint
	case f.Bypass != nil && c.Run.Answer != nil && c.GivesUp:
		return Soft
	case f.Bypass != nil:
		return Recovered
	case !c.cameToNothing() && c.RunsProgram(f.Step) && len(c.Run.After(f.Step)) > 1:
		return Soft // An agent that writes programs sees many fail, and often works on without them.
	case c.cameToNothing() || c.Writes(f.Step) || !c.answerUsesResults():
		return Hard
	}
	return Soft
}

// RunsProgram reports whether a step runs code that a model wrote. A query is not counted, since it is as often plain words.
func (c *Case) RunsProgram(step *run.Step) bool {
	return step.Caller != nil && slices.ContainsFunc(c.Arguments(step.Arguments), func(a flow.Argument) bool {
		return codeNames.In(lastWord(a.Name)) && strings.ContainsAny(a.Value, "\n(|")
	})
}

var codeNames = text.NewLexicon("code, script, command")

// answerUsesResults reports whether the answer passes on something that a step which worked had found.
func (c *Case) answerUsesResults() bool {
	return c.Run.AnswerStep != nil &&
		slices.ContainsFunc(c.Links(c.Run.AnswerStep), func(s *run.Step) bool { return s.Kind.Observes() && c.Failures.Worked(s) })
}

// aftermath says in words what came of a failure.
func (c *Case) aftermath(f *cue.Failure) string {
	switch {
	case f.Retry != nil:
		return fmt.Sprintf("step %d tried again and worked", f.Retry.Number)
	case f.UserReplied:
		return "the conversation went on"
	case f.Bypass != nil:
		return fmt.Sprintf("the run went on with step %d", f.Bypass.Number)
	case !c.Over():
		return "the rest of the run was not seen"
	case c.GivesUp:
		return "no later call worked, and the answer gives up: " + c.quote(c.Run.Answer.Value)
	case c.Run.Error != nil:
		return "the run ended with an error"
	}
	return "no later call worked"
}
