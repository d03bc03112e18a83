package cue

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

var (
	// inspectors are tools whose job is to bring word of other things' errors.
	inspectors = text.NewLexicon("log, logs, manual, docs, documentation, troubleshoot, probe, ping, health, healthcheck, test, tests, lint, " +
		"validate, issue, issues, incident, incidents, translate, explain, decode")
	lapsed    = text.NewLexicon("expired, already used")
	checkers  = text.NewLexicon("check, verify")
	vacant    = text.NewLexicon("is free, is available, is still available, not taken, isn't taken, is unused")
	removers  = text.NewLexicon("delete, remove")
	gone      = text.NewLexicon("nothing to, already, no such")
	comparers = text.NewLexicon("grep, rg, pgrep, cmp")
)

// isNews reports whether a result that reads as an error is what the tool was asked to find out.
func isNews(step *run.Step, result, answer *text.Doc) bool {
	if result.JSON && foundNoMatch(step, result) {
		return true
	}
	if missing.In(result.Words) && gone.In(answer.Words) && removers.In(text.NameWords(step.Tool)) && !admits(owningUp, answer.Words) {
		return true
	}
	if len(answer.Words) == 0 || Writes(step) {
		return false
	}
	isRecord := result.JSON && failedStatus.In(result.Words) && gjson.Get(result.Raw, "id").Exists()
	switch name := text.NameWords(step.Tool); {
	case checkers.In(name) && lapsed.In(result.Words):
		return lapsed.In(answer.Words) && !unable.In(answer.Words)
	case isRecord, inspectors.In(name):
		return !admits(owningUp, answer.Words) && (isRecord || !isOwnOutage(result)) && relays(answer, result)
	case missing.In(result.Words):
		return vacant.In(answer.Words) && !GivesUp(answer)
	}
	return false
}

// isOwnOutage reports whether an outage or refusal is the tool's own: it says nothing of when, or of which address.
func isOwnOutage(result *text.Doc) bool {
	if reason := ReasonOf(result, ""); !reason.Passing() && reason != Denied {
		return false
	}
	if result.JSON {
		return !gjson.Get(result.Raw, "url").Exists() && !gjson.Get(result.Raw, "host").Exists()
	}
	return !slices.ContainsFunc(result.Values, func(v text.Value) bool { return v.Kind == text.Date || v.Kind == text.Time })
}

// foundNoMatch knows the commands that say "nothing" by exiting with 1 in silence.
func foundNoMatch(step *run.Step, result *text.Doc) bool {
	const longest = 8
	if len(result.Words) > longest {
		return false
	}
	for _, value := range gjson.Parse(result.Raw).ForEach {
		if isSet(value) || (value.Num != 0 && value.Num != 1) {
			return false
		}
	}
	return exitCodes.In(result.Words) && comparers.In(text.Scan(step.Arguments.String()).Words)
}

// relays reports whether the answer repeats at least two telling words from the beginning of the result.
func relays(answer, result *text.Doc) bool {
	const shortestWord, read, enough = 4, 60, 2
	shared := map[uint32]bool{}
	for _, w := range result.Words[:min(len(result.Words), read)] {
		if (w.Len >= shortestWord || w.Shape&text.Digit != 0) &&
			slices.ContainsFunc(answer.Words[:min(len(answer.Words), 8*read)], func(a text.Word) bool { return a.Hash == w.Hash }) {
			shared[w.Hash] = true
		}
	}
	return len(shared) >= enough
}
