package replay

import "github.com/culprit/culprit/internal/text"

// Diagnosis asks whether a tool is likely to write. Here a mistake does real harm, so the question is the opposite,
// and verbs such as query and fetch, which can carry any statement or method, do not count.
var (
	looks = text.NewLexicon("get, list, search, find, read, lookup, look up, view, show, describe, retrieve, count, check")
	doubt = text.NewLexicon("and, or, then, check in, check out, sql, mark, marks, create, creates, update, updates, delete, deletes, remove, removes, " +
		"replace, replaces, write, writes, send, sends, set, sets, add, adds, insert, inserts, modify, modifies, cancel, cancels, charge, charges, " +
		"books, reserve, reserves, run, runs, execute, executes, save, saves, pop, next, lock, claim, reset, resets, clear, clears")
	joiners = text.NewLexicon("and, or, then")
)

// onlyReads reports whether a tool's name begins with a verb of looking, and nothing in its name or description speaks of more.
func onlyReads(name, description string) bool {
	words := text.NameWords(name)
	described := text.Scan(description).Words
	return looks.At(words) > 0 && !doubt.In(words) && doubt.Count(described) == joiners.Count(described)
}
