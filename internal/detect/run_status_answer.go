package detect

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

var (
	callMarkup = text.NewLexicon("tool call, tool calls, function call, function calls, tool use, invoke, function, python tag")
	callFields = text.NewLexicon("arguments, parameters, args")
)

// isWrittenCall reports whether an answer opens with the markup of a call, or is the JSON of one, for a tool on offer.
// An answer that shows the user how to call something has words or a code fence before it.
func isWrittenCall(answer *text.Doc, offered *run.Toolset) bool {
	const opening = 16
	words := answer.Words[:min(len(answer.Words), opening)]
	marked := strings.IndexAny(answer.Raw, "<[") == 0 && callMarkup.At(words) > 0
	if !marked && (!answer.JSON || !callFields.In(words)) {
		return false
	}
	if offered == nil {
		return marked && callFields.In(words)
	}
	return slices.ContainsFunc(offered.Tools, func(tool *run.Tool) bool { return text.Phrase(tool.Name).In(words) })
}

var (
	announcements = text.NewLexicon("let me check, let me look, let me search, let me find, let me fetch, let me pull, i'll check, i'll look, i'll search, " +
		"i will check, i will look, i will search, i will now, i'll now")
	provisos = text.NewLexicon("if, once, when, please, let me know")
)

// onlyAnnounces reports whether an answer is a few words that open by saying what the agent is about to do, and wait for nothing.
func onlyAnnounces(answer *text.Doc) bool {
	const longest, opening = 16, 6
	words := answer.Words
	return len(words) <= longest && announcements.In(words[:min(len(words), opening)]) && !provisos.In(words) && !strings.ContainsAny(answer.Raw, "?…")
}
