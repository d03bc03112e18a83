package cue

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/text"
)

// Handling is what an answer makes of a call that did not go through.
type Handling uint8

// The ways. Most errors are a working service saying no, or the very thing that the agent was sent to find,
// so it takes more than the error to call one a failure.
const (
	// Failed is for a call that broke, or whose error the answer gives up on or hides.
	Failed Handling = iota
	// Doubtful is for an error that may as well be the answer to the user's request.
	Doubtful
	// Explained is for a rule, or a part left undone, that the answer tells the user of.
	Explained
	// Asked is for a question of the tool's that the answer puts to the user.
	Asked
)

var (
	// rulings are how a working service says no.
	rulings = text.NewLexicon("already, not eligible, ineligible, policy, insufficient, sold out, out of stock, fully booked, no longer, non refundable, " +
		"nonrefundable, deadline has, window has, too late, declined, is taken, no availability, only allowed, can only, cannot be, limit, conflict")
	// breakages are how a service, or an answer, says that one did not work.
	breakages = text.NewLexicon("internal, server, backend, database, exception, traceback, crashed, unavailable, locked, not loaded, not responding, " +
		"try again, technical, went wrong")
	already = text.NewLexicon("already")
)

func (e ending) handling(f *Failure, result *text.Doc) Handling {
	if len(e.answer.Words) == 0 || f.Reason.Passing() || f.Reason == Denied || f.Reason == WrongType || f.Reason == UnknownTool {
		return Failed
	}
	shared, givesUp := Shares(e.answer, result, f.Step), GivesUp(e.answer)
	switch writes := Writes(f.Step); {
	case f.Reason != NotFound && already.In(result.Words) && already.In(e.answer.Words):
		return Explained
	case (writes || (!f.Returned && shared == 0 && !Reads(f.Step) && Program(f.Step) == "")) && ReportsSuccess(e.answer.Words):
		return Failed
	case f.Reason != NotFound && rulings.In(result.Words) && (shared >= enoughWords || (shared > 0 && rulings.In(e.answer.Words))):
		return Explained
	case f.Returned && shared >= enoughWords && givesUp && slices.ContainsFunc(payloadOf(result), e.statesCount):
		return Explained
	case !givesUp && shared > 0 && e.asks(),
		f.Returned && f.Reason == Unexplained && shared > enoughWords && e.asks() && !breakages.In(result.Words) && !breakages.In(e.answer.Words):
		return Asked
	case givesUp && (f.Reason == NotFound || breakages.In(result.Words) || breakages.In(e.answer.Words)):
		return Failed
	case shared == 0 && e.onlyRefersOn():
		return Failed
	case shared >= enoughWords, !givesUp && !writes && f.Message != nil && f.Reason != Invalid:
		return Doubtful
	}
	return Failed
}

var referrals = text.NewLexicon("contact support, contact our, contact customer, contact the, reach out to, please call, please ring, please contact, " +
	"put you through, transfer you, connect you, escalate, escalated, a human, our staff, our team, support team, check back, come back later")

// onlyRefersOn reports whether the answer does no more than send the user elsewhere, which gives up without saying so.
func (e ending) onlyRefersOn() bool {
	const longest = 30
	return len(e.answer.Words) <= longest && len(e.answer.Values) == 0 && referrals.In(firstSentence(e.answer))
}

// statesCount reports whether the answer gives the figure in a field, as it does the part of a batch that was done.
func (e ending) statesCount(field gjson.Result) bool {
	return field.Num > 0 && slices.ContainsFunc(e.answer.Values, func(v text.Value) bool { return v.Key == text.FigureKey(field.Num) })
}

var entreaties = text.NewLexicon("please tell, please provide, please give, please confirm, please enter, please share, let me know which")

// asks reports whether the answer ends in a question, or asks for something.
func (e ending) asks() bool {
	return strings.ContainsAny(e.answer.Raw[e.answer.Words[len(e.answer.Words)-1].Start:], "?？") || entreaties.In(e.answer.Words)
}
