package cue

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// ending is what the user last asked and what they were told. An error's own text seldom shows whether the tool broke
// or brought word of something else that did. What the answer makes of it does.
type ending struct{ question, answer *text.Doc }

// standing is whose error a result tells of.
type standing uint8

const (
	// toolsOwn is a call that did not work.
	toolsOwn standing = iota
	doubtful
	// news is what the tool was asked to find out.
	news
)

var (
	// inspectors are the tools and commands whose job is to bring word of other things' errors.
	inspectors = text.NewLexicon("log, logs, manual, docs, documentation, troubleshoot, probe, ping, health, healthcheck, test, tests, lint, " +
		"validate, issue, issues, incident, incidents, translate, explain, decode, tail, journalctl, pytest, check, status, dry run")
	// inquiries ask about trouble.
	inquiries = text.NewLexicon("why, wrong, finds, reproduce, error, errors, fail, fails, failed, failing, failure, broken, crash, crashed, crashing, debug, diagnose, " +
		"investigate, happened, mean, means, what do i do, warum, pourquoi, por qué, por que, perché, waarom, 为什么, なぜ")
	allClear  = text.NewLexicon("tests pass, tests passed, all pass, all passed, all passing, now pass, now passes, are passing, no errors, succeeded")
	lapsed    = text.NewLexicon("expired, already used")
	vacant    = text.NewLexicon("is free, is available, is still available, not taken, isn't taken, is unused")
	verdicts  = text.NewLexicon("yes, no, nope, ja, nein, nee, oui, non, sí, sim, não")
	removers  = text.NewLexicon("delete, remove")
	gone      = text.NewLexicon("nothing to, already, no such")
	comparers = text.NewLexicon("grep, rg, pgrep, cmp, diff, which")
)

func (e ending) standing(f *Failure, result *text.Doc) standing {
	step, ownsUp := f.Step, admits(owningUp, e.answer.Words)
	// A command's one word, such as "inactive", is a whole reply.
	shared := Shares(e.answer, result, step)
	passedOn := shared >= enoughWords || (shared > 0 && e.isClosed() && Program(step) != "")
	switch {
	case isComparison(step, result):
		return news
	case f.Reason == UnknownTool:
		return toolsOwn
	case len(e.answer.Words) == 0:
		return standingAlone(f, result)
	case missing.In(result.Words) && gone.In(e.answer.Words) && removers.In(text.NameWords(step.Tool)) && !ownsUp:
		return news
	case Writes(step):
		return toolsOwn
	case !ownsUp && e.saysYesOrNo() && (f.Reason == NotFound || passedOn):
		return news
	case !ownsUp && f.Reason == NotFound && (e.isClosed() || (vacant.In(e.answer.Words) && !GivesUp(e.answer))):
		return news
	case !f.Returned && Program(step) == "":
		return toolsOwn // A command's exit status marks its span, whatever it means.
	}

	ofFailedThing := failedStatus.In(result.Words) && objectOf(result).Get("id").Exists()
	isRecord := ofFailedThing || len(payloadOf(result)) >= fewestOfRecord
	inspects, inquired := inspectors.In(text.NameWords(step.Tool)) || inspectsByArgument(step), inquiries.In(e.question.Words)
	relayed := (passedOn || (lapsed.In(result.Words) && lapsed.In(e.answer.Words))) && !allClear.In(e.answer.Words)
	inquired = inquired || e.isClosed()
	switch outage := isOutage(f, result) && !isRecord && (!inspects || !inquired); {
	case isRecord && ((!ownsUp && (relayed || inquired)) || (inquired && ofFailedThing)):
		return news
	case isRecord && relayed && !unable.In(e.answer.Words) && !breakages.In(e.answer.Words):
		return news
	case outage && ownsUp && result.JSON && !inspects && !inquired:
		return toolsOwn
	case relayed && !admits(owningUp, firstSentence(e.answer)) && (ownsUp || (outage && !isBare(result))):
		return doubtful // An agent that has failed says so first.
	case ownsUp, outage:
		return toolsOwn
	case relayed && (inspects || inquired || (f.Worded && !GivesUp(e.answer))):
		return news
	case relayed, isRecord:
		return doubtful
	}
	return toolsOwn
}

// fewestOfRecord is how many fields a result needs besides word of an error, to be a record of something.
const fewestOfRecord = 2

// standingAlone is standing where no answer was recorded.
func standingAlone(f *Failure, result *text.Doc) standing {
	switch {
	case !f.Returned || Writes(f.Step):
		return toolsOwn
	case !result.JSON && saysWhen(result) && inspectors.In(text.NameWords(f.Step.Tool)):
		return news
	case f.Worded && f.Reason == Unexplained, failedStatus.In(result.Words) && len(payloadOf(result)) >= fewestOfRecord:
		return doubtful
	}
	return toolsOwn
}

// isBare reports whether a result is too short to say more than what sort of error it is.
func isBare(result *text.Doc) bool {
	const longest = 3
	return len(result.Words) <= longest
}

func firstSentence(d *text.Doc) []text.Word {
	for i, w := range d.Words {
		if rest := d.Raw[w.End():]; strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ".\n") {
			return d.Words[:i+1]
		}
	}
	return d.Words
}

// isProse reports whether a result that opens with a word of failure goes on as a sentence, and not as a label and a message.
func isProse(result *text.Doc) bool {
	const opening = 40
	return !isStructured(result) && !strings.ContainsAny(result.Raw[:min(len(result.Raw), opening)], ":[(")
}

var closedQuestions = text.NewLexicon("is, are, does, do we, do i, did, has, have we, was, were, can we, can i, check if, check whether")

// isClosed reports whether the user asked a question to which the answer is yes or no.
func (e ending) isClosed() bool { return closedQuestions.At(e.question.Words) > 0 }

// saysYesOrNo reports whether the answer opens by settling a closed question, to which "not there" is a good reply.
func (e ending) saysYesOrNo() bool {
	rest := strings.TrimLeft(e.answer.Raw[e.answer.Words[0].End():], "* ")
	return verdicts.At(e.answer.Words) > 0 && strings.IndexAny(rest, ",.!:-—") == 0
}

// inspectsByArgument knows a general tool that was told to inspect, as with "kubectl logs".
func inspectsByArgument(step *run.Step) bool {
	const opening = 80
	arguments := step.Arguments.String()
	return inspectors.In(text.Scan(arguments[:min(len(arguments), opening)]).Words)
}

// isOutage reports whether a result tells of an outage or a refusal as a tool would of its own: with nothing of when, or of which address.
func isOutage(f *Failure, result *text.Doc) bool {
	if !f.Reason.Passing() && f.Reason != Denied {
		return false
	}
	if object := objectOf(result); object.Exists() {
		return !object.Get("url").Exists() && !object.Get("host").Exists()
	}
	return !saysWhen(result)
}

func saysWhen(result *text.Doc) bool {
	return slices.ContainsFunc(result.Values, func(v text.Value) bool { return v.Kind == text.Date || v.Kind == text.Time })
}

// isComparison knows the commands that say "none" or "different" by exiting with 1, and with no complaint.
func isComparison(step *run.Step, result *text.Doc) bool {
	code, found := exitCodes.Find(result.Words)
	if after := result.Words[code.First+code.Count:]; !found || len(after) == 0 || result.Spelling(after[0]) != "1" {
		return false
	}
	return !isSet(gjson.Get(result.Raw, "stderr")) && !errorWords.In(result.Words) && comparers.In(text.Scan(Program(step)).Words)
}
