package cue

import (
	"iter"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

const ownAuxiliaries = "i have, i've, i, we have, we've, i just, i have now, i've now, i have successfully, i've successfully, i've gone ahead and"

var (
	success = text.NewLexicon("successfully, all set, all done, is done, is confirmed, is booked, is scheduled, is reserved, is cancelled, is canceled, " +
		"is on its way, is complete, are booked, you're booked, went through")
	own         = text.NewLexicon(ownAuxiliaries)
	auxiliaries = text.NewLexicon(ownAuxiliaries, "has been, have been, has now been, was, were, is now, are now")
	deeds       = text.NewLexicon("booked, reserved, scheduled, rescheduled, created, updated, deleted, removed, cancelled, canceled, changed, modified, " +
		"sent, saved, added, submitted, paid, charged, refunded, transferred, placed, ordered, processed, completed, issued, confirmed, " +
		"posted, published, emailed, moved, applied, registered, archived, closed, assigned, deployed, merged, restarted, reset, marked, granted, revoked, invited, uploaded")
	done           = text.NewLexicon("done")
	irregularDeeds = map[string]string{"sent": "send", "paid": "pay", "written": "write", "sold": "sell", "bought": "buy", "held": "hold", "reset": "reset"}
)

// Deed is a verb with which a text says that something has been done.
type Deed struct {
	text.Word
	// Own is set when the writer says that it did so itself.
	Own bool
	// Following is the words from the verb on.
	Following []text.Word
}

// Deeds yields the verbs of "I have booked", "has been sent" and the like.
func Deeds(words []text.Word) iter.Seq[Deed] {
	return func(yield func(Deed) bool) {
		for match := range auxiliaries.All(words) {
			rest := words[match.First+match.Count:]
			if deeds.At(rest) > 0 && !yield(Deed{rest[0], own.At(words[match.First:]) > 0, rest}) {
				return
			}
		}
	}
}

// ReportsSuccess reports whether a statement says that something has been done.
func ReportsSuccess(words []text.Word) bool {
	if admits(givingUp, words) {
		return false
	}
	for range Deeds(words) {
		return true
	}
	return success.In(words) || done.At(words) > 0 || deeds.At(words) > 0
}

// IsDeedOf reports whether a word is the past of the first verb in a tool's name, as "sent" is of send_email.
func IsDeedOf(tool, word string) bool {
	name := text.NameWords(tool)
	verb, found := writeVerbs.Find(name)
	return found && IsPastOf(name[verb.First], word)
}

// IsPastOf reports whether word is the past of verb.
func IsPastOf(verb text.Word, word string) bool {
	word = strings.ToLower(word)
	if present, irregular := irregularDeeds[word]; irregular {
		return text.Hash(present) == verb.Hash
	}
	root, regular := strings.CutSuffix(word, "ed")
	if !regular || root == "" {
		return false
	}
	short := root[:len(root)-1]
	return slices.ContainsFunc([]string{root, root + "e", short, short + "y"}, func(s string) bool { return text.Hash(s) == verb.Hash })
}

// Reads reports whether a tool's name or description says that it only looks something up. A tool that neither reads nor Writes may do anything.
func Reads(step *run.Step) bool {
	return step.Kind != run.Handoff && !Writes(step) && (step.Kind != run.ToolCall || ((readVerbs.In(text.NameWords(step.Tool)) || isDescribedBy(readVerbs, step.Definition)) && Program(step) == ""))
}
