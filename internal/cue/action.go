package cue

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

const sendVerbs = "send, post, publish, email, mail, tweet, notify, upload, share, forward, reply, message, broadcast"

var (
	readVerbs = text.NewLexicon("get, list, search, find, read, fetch, lookup, look, query, check, verify, validate, view, show, describe, " +
		"retrieve, calculate, compute, count, browse, estimate, preview, is, has, can, think, recall, load, inspect")
	writeVerbs = text.NewLexicon(sendVerbs, "create, update, delete, remove, cancel, book, reserve, modify, change, edit, write, set, add, insert, put, "+
		"patch, save, store, submit, pay, charge, refund, transfer, purchase, buy, sell, place, schedule, reschedule, exchange, return, approve, "+
		"reject, assign, close, archive, move, rename, deploy, merge, commit, push, enable, disable, suspend, resume, reset, restart, revoke, grant, "+
		"issue, apply, register, subscribe, unsubscribe, withdraw, deposit, drop, terminate, upsert, make, remember, hire, rent, hold, enqueue, queue, dispatch, ship, renew, activate, deactivate, wire, unlock, install, invite, redeem")
	outbound = text.NewLexicon(sendVerbs, "http, https, webhook, slack, sms, curl, url, web, browser, navigate, comment")
)

// Writes reports whether a step changes something outside the run. The first verb of the tool's name decides or,
// where it has none, the verb that its description begins with. A statement of SQL speaks for itself.
func Writes(step *run.Step) bool {
	if step.Kind != run.ToolCall || step.IsAnswer || step.Definition != nil && step.Definition.ReadOnly {
		return step.Kind == run.MemoryWrite
	}
	arguments := step.Arguments.String()
	return (isSQLChange(arguments) || toolWrites(step.Tool, step.Definition)) && !isDryRun(arguments)
}

func toolWrites(name string, definition *run.Tool) bool {
	words := text.NameWords(name)
	for i := range words {
		if readVerbs.At(words[i:]) > 0 {
			return false
		}
		if i > 0 && i == len(words)-1 && (words[i].Hash == issue || newest.At(words[i-1:]) > 0) {
			break // "top_issue", "latest_message"
		}
		// "order_status" and "return_policy" are nouns.
		if writeVerbs.At(words[i:]) > 0 {
			return !lookUpNouns.In(words[len(words)-1:]) || changeVerbs.At(words[i:]) > 0
		}
	}
	return isDescribedBy(writeVerbs, definition)
}

// isDescribedBy reports whether a tool's description begins with one of the verbs.
func isDescribedBy(verbs *text.Lexicon, definition *run.Tool) bool {
	if definition == nil {
		return false
	}
	const longestVerb = 16
	description := definition.Description.String()
	return verbs.At(text.Scan(description[:min(len(description), longestVerb)]).Words) > 0
}

var (
	issue       = text.Hash("issue")
	newest      = text.NewLexicon("latest, newest, next, last, recent, current")
	lookUpNouns = text.NewLexicon("status, policy, rate, rates, history, search, lookup, info, details, list, eligibility, availability, quote, estimate")
	changeVerbs = text.NewLexicon("set, update, change, modify, edit, delete, create, add, save")
)

// Sends reports whether a step passes its arguments to people or systems beyond the agent's own.
func Sends(step *run.Step) bool {
	return step.Kind == run.ToolCall && outbound.In(text.NameWords(step.Tool))
}

var sqlChanges = text.NewLexicon("sql update, sql insert into, sql delete from, query insert into, query delete from, statement update, statement insert into, statement delete from")

// isSQLChange looks only at how the first argument begins.
func isSQLChange(arguments string) bool {
	const opening = 40
	arguments = arguments[:min(len(arguments), opening)]
	return (strings.HasPrefix(arguments, `{"s`) || strings.HasPrefix(arguments, `{"query`)) && sqlChanges.At(text.Scan(arguments).Words) > 0
}

// Program returns the command or the code that a step was given to run, or nothing.
func Program(step *run.Step) string {
	arguments := step.Arguments.String()
	for _, key := range [...]string{"command", "cmd", "script", "code"} {
		if !strings.Contains(arguments, key) {
			continue
		}
		if field := gjson.Get(arguments, key); field.IsArray() || strings.ContainsAny(field.Str, " \n(") {
			return field.String()
		}
	}
	return ""
}

func isDryRun(arguments string) bool {
	return strings.Contains(arguments, `"dry`) && (gjson.Get(arguments, "dry_run").Bool() || gjson.Get(arguments, "dryRun").Bool())
}
