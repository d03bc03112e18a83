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
	case isTurnedDown(step, result) && len(e.answer.Words) > 0 && !GivesUp(e.answer):
		return !denials.In(e.answer.Words) && !refusals.In(e.answer.Words)
	case barriers.In(result.Words) && unable.In(e.answer.Words), dropouts.In(result.Words) && unable.In(firstSentence(e.answer)):
		return true // A look-up may rightly bring bad news, so it counts only if it was kept out.
	case isMessage(result) && mishaps.In(result.Words) && Writes(step) && ReportsSuccess(e.answer.Words):
		// A change may echo what it was given, or tell of a mishap that it got past.
		return !mishaps.In(text.Scan(step.Arguments.String()).Words) && Shares(e.answer, result, step) == 0 && !pastTrouble.In(result.Words)
	}
	return Writes(step) && GivesUp(e.answer) &&
		(hintsAtTrouble(result) || (isMessage(result) && (ReasonOf(result, "") != Unexplained || breakages.In(result.Words))))
}

var (
	// mishaps are said of no change that worked.
	mishaps = text.NewLexicon("connection refused, connection reset, too many connections, socket hang up, econnrefused, econnreset, etimedout, " +
		"deadline exceeded, deadlock detected, database is locked, transaction aborted, constraint failed, violates, no space left, " +
		"permission denied, access denied, insufficient funds, quota exceeded, does not match format")
	pastTrouble = text.NewLexicon("ok, retried, retry, after, cleared, fixed, resolved, logged, recorded, noted, flagged, warning")
)

// isMessage reports whether a result may be all that is left of an exception. A change that worked says so.
func isMessage(result *text.Doc) bool {
	const longest = 20
	return !result.JSON && len(result.Words) <= longest && !deeds.In(result.Words) && !triumphs.In(result.Words)
}

// mayHaveThrown reports whether a result reads like an exception's message, where no answer was recorded to bear that out.
func (e ending) mayHaveThrown(step *run.Step, result *text.Doc) bool {
	return len(e.answer.Words) == 0 && isMessage(result) &&
		(((barriers.In(result.Words) || dropouts.In(result.Words)) && !saysWhen(result)) || (Writes(step) && objections.In(result.Words)))
}

var objections = text.NewLexicon("invalid, not valid, is not a, is not an, must be, does not match, not allowed, rolled back, deadlock, is locked")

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
