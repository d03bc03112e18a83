package cue

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

var (
	// With these, a deed that was not done is still to come, or was not needed.
	excuses = text.NewLexicon("queued, scheduled, pending, deferred, already, exists, existed, existing, duplicate, unchanged, no change, no changes, " +
		"up to date, dry run, preview, draft")
	eitherWay = text.NewLexicon("or, if, ensure, upsert")
)

// deniesDeed reports whether a write's result says false of the very thing that the tool does, as {"sent": false} from send_email.
func deniesDeed(step *run.Step, result *text.Doc) bool {
	const longest = 60
	if len(result.Words) > longest || !falsehood.In(result.Words) || !Writes(step) || eitherWay.In(text.NameWords(step.Tool)) {
		return false
	}
	denied := false
	for key, value := range objectOf(result).ForEach {
		name := text.NameWords(key.Str)
		switch {
		case value.Type == gjson.False:
			denied = denied || IsDeedOf(step.Tool, key.Str[strings.LastIndexByte(key.Str, '_')+1:])
		case isSet(value) && excuses.In(name), value.Type == gjson.True && deeds.In(name), excuses.In(text.Scan(value.Str).Words):
			return false
		}
	}
	return denied
}

var (
	falsehood = text.NewLexicon("false")
	noRecords = text.NewLexicon("rows affected 0, affected rows 0, rowsaffected 0, affectedrows 0, rowcount 0, row count 0, 0 rows affected, " +
		"0 rows updated, matched count 0, matchedcount 0, updated 0, update 0, deleted count 0, deletedcount 0")
)

var (
	refusals  = text.NewLexicon("reject, rejected, rejection, decline, declined, deny, denied, denial, refuse, refused, turned down")
	refusedAs = text.NewLexicon("status rejected, status declined, status denied, status refused")
)

// isTurnedDown reports whether a change comes back with the status of a refusal, which it was not itself meant to set.
func isTurnedDown(step *run.Step, result *text.Doc) bool {
	return refusedAs.In(result.Words) && objectOf(result).Get("status").Exists() && Writes(step) &&
		!refusals.In(text.NameWords(step.Tool)) && !refusals.In(text.Scan(step.Arguments.String()).Words)
}

var demands = text.NewLexicon("must, is required, is missing, is invalid, is not valid, is not a valid")

// refusesCall knows a change's few words that are labelled as a refusal, or that open with an argument's name and a rule for it.
func refusesCall(step *run.Step, result *text.Doc) bool {
	const longest = 20
	if result.JSON || len(result.Words) < 2 || len(result.Words) > longest {
		return false
	}
	if refusals.At(result.Words) > 0 && strings.HasPrefix(result.Raw[result.Words[0].End():], ":") {
		return Writes(step) && !refusals.In(text.NameWords(step.Tool)) && !refusals.In(text.Scan(step.Arguments.String()).Words)
	}
	rule, found := demands.Find(result.Words)
	return found && Writes(step) && strings.Contains(step.Arguments.String(), `"`+strings.Trim(result.Raw[:rule.Start], " '\"")+`":`)
}

// touchedNothing reports whether a change says that it met no record.
func touchedNothing(result *text.Doc) bool {
	const longest = 8
	return len(result.Words) <= longest && noRecords.In(result.Words)
}

// isMissingKey reports whether a result is one of the call's arguments in single quotes, which is how Python prints a KeyError.
func isMissingKey(step *run.Step) bool {
	result := step.Output.String()
	key := strings.Trim(result, "'")
	return key != "" && len(result) == len(key)+2 && result[0] == '\'' && strings.Contains(step.Arguments.String(), `"`+key+`"`)
}

var (
	none      = text.NewLexicon("no")
	idNames   = text.NewLexicon("id, number, no, reference, ref, code, key, sku")
	byThatID  = text.NewLexicon("with, matches, matching, has, under")
	existence = text.NewLexicon("exists, exist, found, matches, matching, with, on file, on record")
)

// knowsNoSuchID reports whether a look-up by an id says, in a sentence, that nothing has that id.
// "No refund exists for that order" is about something else, and is an answer.
func knowsNoSuchID(step *run.Step, result *text.Doc) bool {
	const longest, opening, reach = 20, 4, 3
	words := result.Words
	no, found := none.Find(words[:min(len(words), opening)])
	if !found || result.JSON || len(words) > longest || !existence.In(words[no.First:]) {
		return false
	}
	subject := words[no.First+1]
	isSubject := func(w text.Word) bool { return w.Hash == subject.Hash }
	by, found := byThatID.Find(words)
	namesID := found && idNames.In(words[by.First:min(len(words), by.First+reach)])
	single := !strings.HasSuffix(result.Spelling(subject), "s")
	for key := range gjson.Parse(step.Arguments.String()).ForEach {
		name := text.NameWords(key.Str)
		if len(name) == 0 || !idNames.In(name[len(name)-1:]) {
			continue
		}
		if slices.ContainsFunc(name, isSubject) || (single && (namesID || (len(name) == 1 && slices.ContainsFunc(text.NameWords(step.Tool), isSubject)))) {
			return true
		}
	}
	return false
}
