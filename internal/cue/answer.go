package cue

import "github.com/culprit/culprit/internal/text"

var (
	givingUp = text.NewLexicon("sorry, apologize, apologise, apologies, unfortunately, i'm afraid, unable, not able, wasn't able, weren't able, " +
		"could not, couldn't, cannot, can't, failed, did not work, didn't work, did not go through, didn't go through, unavailable, not available, " +
		"not responding, is down, an error, went wrong, having trouble, ran into, try again, not found, no results, did not find, didn't find, " +
		"found nothing, found no, no information, don't have, do not have, don't know, do not know, was not, wasn't, were not, weren't, " +
		"has not been, have not been, hasn't been, haven't been, nothing has been, nothing was, no luck, rejected, declined, regret, " +
		"a problem, an issue, not possible, isn't possible, timed out, gave up, give up")
	success = text.NewLexicon("successfully, all set, is done, is confirmed, is booked, is scheduled, is reserved, is cancelled, is canceled, " +
		"is on its way, is complete, are booked, you're booked, went through")
	auxiliaries = text.NewLexicon("has been, have been, was, were, i have, i've, i, we have, we've, is now, are now, i just")
	deeds       = text.NewLexicon("booked, reserved, scheduled, rescheduled, created, updated, deleted, removed, cancelled, canceled, changed, modified, " +
		"sent, saved, added, submitted, paid, charged, refunded, transferred, placed, ordered, processed, completed, issued, confirmed, " +
		"posted, published, emailed, moved, applied, registered")
	done = text.NewLexicon("done")
)

// GivesUp reports whether an answer admits that something could not be done or found. It knows English only.
func GivesUp(words []text.Word) bool { return givingUp.In(words) }

// ReportsSuccess reports whether a statement says that something has been done.
func ReportsSuccess(words []text.Word) bool {
	if GivesUp(words) {
		return false
	}
	for match := range auxiliaries.All(words) {
		if deeds.At(words[match.First+match.Count:]) > 0 {
			return true
		}
	}
	return success.In(words) || done.At(words) > 0 || deeds.At(words) > 0
}
