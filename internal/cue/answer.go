package cue

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

const (
	// Spanish, Portuguese, French, Italian, German, Dutch, Polish, Turkish, Russian, Korean, Chinese and Japanese.
	apologiesAbroad = "lo siento, lamentablemente, no pude, no puedo, no he podido, no se pudo, no encontré, no se encontró, " +
		"desculpe, infelizmente, não consegui, não foi possível, não encontrei, " +
		"désolé, désolée, malheureusement, pas pu, ne peux pas, pas réussi, pas trouvé, rien trouvé, " +
		"mi dispiace, purtroppo, non riesco, non ho trovato, leider, tut mir leid, nicht finden, nicht gefunden, nichts gefunden, " +
		"helaas, niet gelukt, niet vinden, niet gevonden, " +
		"niestety, przepraszam, nie udało, üzgünüm, maalesef, извините, к сожалению, не удалось, 죄송합니다, 죄송하지만, " +
		"nicht geklappt, nicht funktioniert, fehlgeschlagen, pas fonctionné, a échoué, no funcionó, ha fallado, não funcionou, non ha funzionato, mislukt, " +
		"抱歉, 无法, 未找到, 没有找到, 申し訳, できませんでした, 見つかりません"
	// The writer speaks of itself. "The job was unable to start" is a finding.
	inabilities = "i could not, i couldn't, i cannot, i can't, i was unable, i am unable, i'm unable, i was not able, i am not able, i'm not able, " +
		"i wasn't able, we could not, we couldn't, we were unable, we are unable, we're unable, i'm currently unable, i am currently unable, " +
		"i don't have access, i do not have access, having trouble, i ran into, something went wrong"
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
		"a problem, an issue, not possible, isn't possible, timed out, gave up, give up, "+
		"isn't responding, not answering, isn't answering, is offline, unreachable, "+
		"did not accept, didn't accept, would not accept, wouldn't accept, wouldn't take, wouldn't let, won't let, did not succeed, didn't succeed, "+
		"unsuccessful, technical difficulties, did not respond, didn't respond, did not come back, didn't come back, not working, isn't working", apologiesAbroad, courtesies)
	courteous = text.NewLexicon(courtesies)
	owningUp  = text.NewLexicon("sorry, apologize, apologise, apologies, try again", inabilities, apologiesAbroad)
	unable    = text.NewLexicon(inabilities)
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

// firstIdeograph is the first byte, in UTF-8, from which Chinese and Japanese begin. Two of their characters count as a word.
const firstIdeograph = 0xe3

// enoughWords is how many words of a result an answer must have, to have passed it on.
const enoughWords = 2

// Shares counts the telling words from the beginning of a result that the answer repeats, and that the call did not itself bring.
func Shares(answer, result *text.Doc, step *run.Step) int {
	const shortestWord, read = 4, 60
	var told [read]uint64
	stems, arguments := told[:0], step.Arguments.String()
	for _, w := range result.Words[:min(len(result.Words), read)] {
		if stem := result.Stem(w); (w.Len >= shortestWord || w.Shape&text.Digit != 0 || result.Raw[w.Start] >= firstIdeograph) && !slices.Contains(stems, stem) {
			stems = append(stems, stem)
		}
	}
	// strike takes the words of d from the stems, and counts them in halves.
	strike := func(d *text.Doc) (halves int) {
		for _, w := range d.Words[:min(len(d.Words), 8*read)] {
			if i := slices.Index(stems, d.Stem(w)); i >= 0 {
				if stems, halves = slices.Delete(stems, i, i+1), halves+2; d.Raw[w.Start] >= firstIdeograph && w.Len < shortestWord {
					halves--
				}
			}
		}
		return halves
	}
	strike(text.Scan(arguments[:min(len(arguments), 8*read)]))
	if strings.Contains(result.Raw[:min(len(result.Raw), 8*read)], step.Tool) {
		strike(text.Scan(step.Tool))
	}
	return strike(answer) / 2
}
