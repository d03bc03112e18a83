package cue

import (
	"github.com/culprit/culprit/internal/text"
)

const (
	// Spanish, Portuguese, French, Italian, German, Dutch, Chinese and Japanese.
	apologiesAbroad = "lo siento, lamentablemente, no pude, no puedo, no he podido, no se pudo, no encontré, no se encontró, " +
		"desculpe, infelizmente, não consegui, não foi possível, não encontrei, " +
		"désolé, désolée, malheureusement, pas pu, ne peux pas, pas réussi, pas trouvé, rien trouvé, " +
		"mi dispiace, purtroppo, non riesco, non ho trovato, leider, tut mir leid, nicht finden, nicht gefunden, nichts gefunden, " +
		"helaas, niet gelukt, niet vinden, niet gevonden, " +
		"抱歉, 无法, 未找到, 没有找到, 申し訳, できませんでした, 見つかりません"
	inabilities = "unable, not able, wasn't able, i could not, i couldn't, i cannot, i can't, we could not, we couldn't, having trouble, ran into, went wrong"
	// These only sound like bad news.
	courtesies = "sorry for the wait, sorry for the delay, sorry about the wait, sorry about the delay, sorry to keep, sorry to hear, " +
		"apologies for the wait, apologies for the delay, apologize for the wait, apologize for the delay, not a problem, can't wait"
)

var (
	givingUp = text.NewLexicon("sorry, apologize, apologise, apologies, unfortunately, i'm afraid, unable, not able, wasn't able, weren't able, "+
		"could not, couldn't, cannot, can't, failed, did not work, didn't work, did not go through, didn't go through, unavailable, not available, "+
		"not responding, is down, an error, went wrong, having trouble, ran into, try again, not found, no results, did not find, didn't find, "+
		"found nothing, found no, no information, don't have, do not have, don't know, do not know, was not, wasn't, were not, weren't, "+
		"has not been, have not been, hasn't been, haven't been, nothing has been, nothing was, no luck, rejected, declined, regret, "+
		"a problem, an issue, not possible, isn't possible, timed out, gave up, give up", apologiesAbroad, courtesies)
	courteous = text.NewLexicon(courtesies)
	owningUp  = text.NewLexicon("sorry, apologize, apologise, apologies, try again", inabilities, apologiesAbroad)
	unable    = text.NewLexicon(inabilities)
	success   = text.NewLexicon("successfully, all set, is done, is confirmed, is booked, is scheduled, is reserved, is cancelled, is canceled, " +
		"is on its way, is complete, are booked, you're booked, went through")
	auxiliaries = text.NewLexicon("has been, have been, was, were, i have, i've, i, we have, we've, is now, are now, i just")
	deeds       = text.NewLexicon("booked, reserved, scheduled, rescheduled, created, updated, deleted, removed, cancelled, canceled, changed, modified, " +
		"sent, saved, added, submitted, paid, charged, refunded, transferred, placed, ordered, processed, completed, issued, confirmed, " +
		"posted, published, emailed, moved, applied, registered")
	done = text.NewLexicon("done")
)

// GivesUp reports whether an answer admits that something could not be done or found.
func GivesUp(answer *text.Doc) bool { return admits(givingUp, answer.Words) }

func admits(phrases *text.Lexicon, words []text.Word) bool {
	for match := range phrases.All(words) {
		if courteous.At(words[match.First:]) == 0 {
			return true
		}
	}
	return false
}

// ReportsSuccess reports whether a statement says that something has been done.
func ReportsSuccess(words []text.Word) bool {
	if admits(givingUp, words) {
		return false
	}
	for match := range auxiliaries.All(words) {
		if deeds.At(words[match.First+match.Count:]) > 0 {
			return true
		}
	}
	return success.In(words) || done.At(words) > 0 || deeds.At(words) > 0
}
