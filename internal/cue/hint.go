package cue

import (
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// The last result of a run can be an error that nothing in it marks as one. These find it by what the answer says.

// givesUpOn reports whether the last result only hints at trouble, and the answer bears that out or belies it.
func (e ending) givesUpOn(step *run.Step, result *text.Doc) bool {
	const longest = 50
	switch {
	case len(result.Words) > longest:
		return false
	case touchedNothing(result):
		return Writes(step) && !GivesUp(e.answer) && !denials.In(e.answer.Words)
	case barriers.In(result.Words) && unable.In(e.answer.Words):
		return true // A look-up may rightly bring bad news, so it counts only if it was kept out.
	}
	// A change that worked says so, where one that threw may leave only its message.
	const longestMessage = 20
	isMessage := !result.JSON && len(result.Words) <= longestMessage && !deeds.In(result.Words) && !triumphs.In(result.Words)
	return Writes(step) && GivesUp(e.answer) &&
		(hintsAtTrouble(result) || (isMessage && (ReasonOf(result, "") != Unexplained || breakages.In(result.Words))))
}

var denials = text.NewLexicon("no, not, none, nothing, 0, zero, already")

var fetching = text.NewLexicon("fetch, retrieve, get, access, load, reach, connect, view, download, read, obtain, pull, work out, look up")

// foundUseless reports whether the answer says that the agent could not get what a look-up was for, whose short result has no word of why.
func (e ending) foundUseless(step *run.Step, result *text.Doc) bool {
	const longest, reach = 30, 3
	if len(result.Words) == 0 || len(result.Words) > longest || nothing.In(result.Words) || Writes(step) {
		return false
	}
	for match := range unable.All(e.answer.Words) {
		after := e.answer.Words[match.First+match.Count:]
		if fetching.In(after[:min(len(after), reach)]) {
			return Shares(e.answer, result, step) == 0
		}
	}
	return false
}

var triumphs = text.Union(allClear, text.NewLexicon("successfully, successful, is live, is ready, is complete"))

// glossesOver reports whether the answer reports success, straight after a status of "failed" or a command's errors.
func (e ending) glossesOver(step *run.Step, result *text.Doc) bool {
	const lastWords = 12
	if !triumphs.In(e.answer.Words) || GivesUp(e.answer) || errorWords.In(e.answer.Words) {
		return false
	}
	tail := result.Words[max(0, len(result.Words)-lastWords):]
	return (isReportedStatus(step.Tool, result) && len(tail) == len(result.Words)) ||
		(!result.JSON && commandErrors.In(tail) && !notAnError.In(tail) && Program(step) != "")
}

var commandErrors = text.NewLexicon("err, error, failed, fail")
