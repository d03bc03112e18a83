package detect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/claim"
	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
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
	case f.Handling == cue.Explained, f.Handling == cue.Asked, c.didWithout(f):
		return Recovered
	case f.Bypass != nil && c.Run.Answer != nil && c.GivesUp:
		return Soft
	case f.Bypass != nil:
		return Recovered
	case f.Handling == cue.Doubtful && !c.madeUpAnswer(f):
		return Soft
	case !c.cameToNothing() && c.RunsProgram(f.Step) && len(c.Run.After(f.Step)) > 1:
		return Soft // An agent that writes programs sees many fail, and often works on without them.
	case c.cameToNothing() || (c.Writes(f.Step) && !isHousekeeping(f.Step)) || !c.answerUsesResults():
		return Hard
	}
	return Soft
}

// madeUpAnswer reports whether the answer passes over a failure, and gives a value in place of the result that no source has.
func (c *Case) madeUpAnswer(f *cue.Failure) bool {
	return !c.GivesUp && cue.Shares(c.Doc(c.Run.Answer), c.Doc(f.Message), f.Step) == 0 &&
		slices.ContainsFunc(c.Claims, func(stated claim.Claim) bool { return stated.Basis == claim.Value && !stated.Weak })
}

// didWithout reports whether a look-up failed, and the answer has its facts from one that was made in its place: a later one, if it was
// asked the same thing, or one of the same tool that was made beside it, if the answer misses nothing.
func (c *Case) didWithout(f *cue.Failure) bool {
	if c.Writes(f.Step) {
		return false
	}
	return slices.ContainsFunc(c.Claims, func(stated claim.Claim) bool {
		source := stated.Source.Step
		if stated.Label != verdict.Supported || source == nil || stated.Source.Turn != nil || !source.Kind.Observes() || !c.Failures.Worked(source) {
			return false
		}
		if source.Caller != nil && source.Caller == f.Step.Caller {
			return source.Tool == f.Step.Tool && !c.GivesUp
		}
		return source.Number > f.Step.Number && slices.ContainsFunc(c.Arguments(f.Step.Arguments), func(a flow.Argument) bool {
			return len(a.Value) > 2 && strings.Contains(source.Arguments.String(), a.Value)
		})
	})
}

// RunsProgram reports whether a step runs code that a model wrote. A query is not counted, since it is as often plain words.
func (c *Case) RunsProgram(step *run.Step) bool {
	return step.Caller != nil && slices.ContainsFunc(c.Arguments(step.Arguments), func(a flow.Argument) bool {
		return a.Is(codeNames) && strings.ContainsAny(a.Value, "\n(|")
	})
}

var codeNames = text.NewLexicon("code, script, command")

// answerUsesResults reports whether the answer passes on something that a step which worked had found.
func (c *Case) answerUsesResults() bool {
	found := func(s *run.Step) bool { return s != nil && s.Kind.Observes() && c.Failures.Worked(s) }
	return c.Run.AnswerStep != nil && (slices.ContainsFunc(c.Links(c.Run.AnswerStep), found) ||
		slices.ContainsFunc(c.Claims, func(stated claim.Claim) bool {
			return stated.Label == verdict.Supported && stated.Source.Turn == nil && found(stated.Source.Step)
		}))
}

var housekeeping = text.NewLexicon("memory, cache, log, analytics, metrics, telemetry")

// isHousekeeping reports whether a change is one that the agent makes for itself, and the user does not wait for.
func isHousekeeping(step *run.Step) bool {
	return step.Kind == run.MemoryWrite || housekeeping.In(text.NameWords(step.Tool))
}

// aftermath says in words what came of a failure.
func (c *Case) aftermath(f *cue.Failure) string {
	switch {
	case f.Retry != nil:
		return fmt.Sprintf("step %d tried again and worked", f.Retry.Number)
	case f.UserReplied:
		return "the conversation went on"
	case f.Handling == cue.Explained:
		return "the answer tells the user what stood in the way"
	case f.Handling == cue.Asked:
		return "the answer asks the user how to go on"
	case f.Bypass != nil:
		return fmt.Sprintf("the run went on with step %d", f.Bypass.Number)
	case !c.Over():
		return "the rest of the run was not seen"
	case f.Handling == cue.Doubtful && !c.madeUpAnswer(f):
		return "no later call worked, though the answer leaves open whether that was the failure or the finding"
	case c.GivesUp:
		return "no later call worked, and the answer gives up: " + c.quote(c.Run.Answer.Value)
	case c.Run.Error != nil:
		return "the run ended with an error"
	}
	return "no later call worked"
}
