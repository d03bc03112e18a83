package detect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/schema"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// badArgument finds arguments that break the tool's schema, that its error names, or that nobody supplied.
var badArgument = &Detector{Name: "bad_argument", needs: []need{needArguments, needDefinitions}, check: func(c *Case, _ float64) {
	for f := range c.rejectedCalls {
		if finding, found := c.rejectedArgument(f); found {
			c.report(finding)
		}
	}
	c.reportAccepted()
}}

// rejectedCalls yields the calls of a model that failed and, in a run that died, those that never came back.
func (c *Case) rejectedCalls(yield func(*cue.Failure) bool) {
	last := c.Run.Last(run.ModelCall)
	for _, step := range c.Run.Steps {
		f := c.Failures.Of(step)
		if f == nil && step.Unanswered && ((step.Caller == last && !c.Run.Ended) || c.wasTurnedDownUnseen(step)) {
			f = &cue.Failure{Step: step}
		}
		if f != nil && step.Caller != nil && c.wants(c.weigh(f)) && !yield(f) {
			return
		}
	}
}

// wasTurnedDownUnseen reports whether the last call has no span where others have, and the answer gives up.
// A framework that validates arguments opens no span for a call that it refuses.
func (c *Case) wasTurnedDownUnseen(call *run.Step) bool {
	return call == c.Run.Last(run.ToolCall) && call.SpanID.IsZero() && c.GivesUp && c.Over() &&
		slices.ContainsFunc(c.Run.Steps, func(s *run.Step) bool { return s.Kind == run.ToolCall && !s.SpanID.IsZero() })
}

func (c *Case) rejectedArgument(f *cue.Failure) (Finding, bool) {
	step := f.Step
	finding := Finding{Step: step.Caller, Symptom: step, Weight: c.weigh(f), Fault: verdict.FaultAgent}
	var argument flow.Argument
	var why []string
	if f.Reason.Passing() || f.Reason == cue.Denied || c.foundNoTool(f) || c.bubblesUp(f) {
		return finding, false
	}
	violation, broken := schema.Check(step.Definition, step.Arguments)
	named, byValue := c.namedInError(f)
	odd, oddity := c.oddArgument(f)
	switch {
	case broken && (named == nil || named.Path == violation.Path || !byValue || violation.Path == "" || text.Phrase(violation.Path).In(c.Doc(f.Message).Words)):
		argument = flow.Argument{Path: violation.Path}
		if i := slices.IndexFunc(c.Arguments(step.Arguments), func(a flow.Argument) bool { return a.Path == violation.Path }); i >= 0 {
			argument = c.Arguments(step.Arguments)[i]
		}
		why = []string{"the tool's definition says: " + c.Masker.Quote(violation.Rule, maxQuoteBytes)}
	case named != nil && (f.Reason == cue.Invalid || f.Reason == cue.NotFound || (byValue && f.Reason == cue.WrongType)):
		argument, finding.Unsure = *named, !byValue && f.Reason == cue.NotFound
	case byValue && odd == nil && quotes(c.complaintText(f), named.Value):
		argument, finding.Unsure = *named, true
	case odd != nil:
		argument, why, finding.Unsure = *odd, []string{oddity}, !byValue || named != odd
	case f.Message != nil && isProgram(c.Arguments(step.Arguments)) && f.Reason != cue.Unexplained,
		(f.Reason == cue.Invalid || f.Reason == cue.WrongType) && aboutArguments.In(c.Doc(f.Message).Words),
		len(c.Arguments(step.Arguments)) == 0 && step.Caller.Input == nil && (f.Reason == cue.NotFound || (f.Reason == cue.Unexplained && quotes(f.Message.String(), ""))),
		f.Reason == cue.Invalid && (step.Arguments == nil || step.Caller.Input == nil):
		finding.Unsure = true
	default:
		return finding, false
	}

	if finding.Weight == Soft && f.Handling == cue.Doubtful && f.Bypass == nil && (broken || odd != nil) {
		finding.Weight = Hard // The call was wrong in itself, so its error is no finding.
	}

	wrote := fmt.Sprintf("step %d made the call", step.Caller.Number)
	if argument.Value != "" {
		wrote = fmt.Sprintf("step %d wrote %s", step.Caller.Number, c.assignment(argument))
	}
	finding.Evidence = slices.Concat([]string{wrote}, why, c.rejection(f))
	finding.Problem = step.Tool + " " + withoutIndexes(argument.Path) + " " + c.wording(f)
	if finding.Argument = argument.Path; broken && violation.Path == argument.Path {
		finding.Rule = violation.Rule
	} else if f.Reason != cue.NotFound {
		finding.Rule = c.complaintText(f)
	}
	verb := "wrote"
	if !broken && (odd == nil || argument != *odd) && c.walkBack(&finding, argument, f) {
		verb = "supplied"
	}
	finding.Summary = fmt.Sprintf("%s %s an argument that %s rejected", Title(finding.Step), verb, c.tool(step))
	if finding.Turn != nil {
		finding.Summary = "in an earlier turn, " + finding.Summary
	}
	if name := c.name(withoutIndexes(argument.Path), ""); name != "" {
		finding.Summary += ": " + name
	}
	return finding, true
}

// quotes reports whether a message has value in quotation marks, or any value if that is empty, after any dump of an object.
// An error quotes what it could not use.
func quotes(message, value string) bool {
	message = strings.TrimRight(message, "} \n")
	if end := strings.LastIndexByte(message, '}'); end >= 0 && !strings.HasPrefix(message, "{") {
		message = message[end+1:]
	}
	return !strings.Contains(message, "{") && slices.ContainsFunc([]string{`'`, `"`}, func(mark string) bool {
		if value == "" {
			return strings.Contains(message, " "+mark)
		}
		return strings.Contains(message, mark+value+mark)
	})
}

var aboutArguments = text.NewLexicon("argument, arguments, parameter, parameters, params, input, field, validation")

// isProgram reports whether the arguments are code or a query, whose errors are its author's.
func isProgram(arguments []flow.Argument) bool {
	return slices.ContainsFunc(arguments, func(a flow.Argument) bool {
		return programNames.In(text.NameWords(a.Name)) && strings.Contains(a.Value, " ")
	})
}

var programNames = text.NewLexicon("code, script, sql, query, command, expression")

// walkBack moves the blame to where the rejected value began. It reports whether that was the user.
// A value in the wrong format stays with the model, whose job it was to convert it.
func (c *Case) walkBack(finding *Finding, argument flow.Argument, f *cue.Failure) (byUser bool) {
	isReference := argument.Is(identifierNames) || isIdentifier(argument.Value)
	if argument.Value == "" || (f.Reason != cue.NotFound && (!isReference || aboutFormat.In(c.Doc(f.Message).Words))) {
		return false
	}
	origin, found := c.Trace(argument.Value, f.Step.Caller)
	if !found {
		origin, found = c.Respaced(argument.Value, f.Step.Caller)
	}
	place := ""
	if found {
		if place = fmt.Sprintf("step %d", origin.Step.Number); origin.Turn != nil {
			place += " of an earlier turn"
		}
	}
	var note string
	switch {
	case !found && isReference && f.Step.Caller.Input != nil:
		note = "nobody had supplied that value"
	case !found, origin.Context && origin.Role != run.RoleUser:
		return false
	case origin.Context:
		finding.Fault, note = verdict.FaultUser, "the user gave that value in an earlier turn"
	case origin.Step.Kind == run.UserTurn:
		finding.Step, finding.Turn, finding.Fault, byUser = origin.Step, origin.Turn, verdict.FaultUser, true
		note = "the user gave that value in " + place
	case origin.Step.Kind == run.ModelCall:
		finding.Step, finding.Turn, note = origin.Step, origin.Turn, "that value was first written in "+place+", and nobody had supplied it"
	default:
		finding.Unsure, note = true, "that value came from the result of "+place
	}
	finding.Evidence = slices.Insert(finding.Evidence, 1, note)
	return byUser
}

var aboutFormat = text.NewLexicon("format, type, integer, string, pattern, expected, must be, should be")

// namedInError finds the argument that an error is about: by its value if it can, else by its name.
func (c *Case) namedInError(f *cue.Failure) (named *flow.Argument, byValue bool) {
	const longestValue, longestMessage = 120, 200
	arguments, words := c.Arguments(f.Step.Arguments), c.complaint(f)
	words = words[:min(len(words), longestMessage)]
	best := 0
	for i, a := range arguments {
		score := 0
		if (len(a.Value) >= 2 || a.Type == gjson.Number) && len(a.Value) <= longestValue && hasPhrase(words, a.Value) {
			score = 4
		}
		if name := text.NameWords(a.Name); hasPhrase(words, a.Name) {
			score += 2
		} else if len(name) > 1 && slices.ContainsFunc(words, func(w text.Word) bool { return w.Hash == name[0].Hash }) {
			score++ // "order not found" is about order_id.
		}
		if score > best {
			named, best = &arguments[i], score
		}
	}
	if named == nil && len(arguments) == 1 && f.Reason == cue.NotFound && isIdentifier(arguments[0].Value) {
		named = &arguments[0]
	}
	return named, best >= 4
}

// hasPhrase is text.Phrase(s).In(words), without building a lexicon for one use.
func hasPhrase(words []text.Word, s string) bool {
	phrase := text.Scan(s).Words
	for i := 0; len(phrase) > 0 && i+len(phrase) <= len(words); i++ {
		if slices.EqualFunc(words[i:i+len(phrase)], phrase, func(a, b text.Word) bool { return a.Hash == b.Hash }) {
			return true
		}
	}
	return false
}

// withoutIndexes turns "flights.0.date" into "flights.date".
func withoutIndexes(path string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(path, "."), func(key string) bool { return strings.Trim(key, "0123456789") == "" }), ".")
}
