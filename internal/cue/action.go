package cue

import (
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
// where it has none, the verb that its description begins with.
func Writes(step *run.Step) bool {
	if step.Kind != run.ToolCall || step.IsAnswer || step.Definition != nil && step.Definition.ReadOnly {
		return step.Kind == run.MemoryWrite
	}
	words := text.NameWords(step.Tool)
	for i := range words {
		if readVerbs.At(words[i:]) > 0 {
			return false
		}
		if i > 0 && i == len(words)-1 && words[i].Hash == issue {
			break // "latest_issue"
		}
		// "order_status" and "return_policy" are nouns.
		if writeVerbs.At(words[i:]) > 0 {
			return !lookUpNouns.In(words[len(words)-1:]) || changeVerbs.At(words[i:]) > 0
		}
	}
	if step.Definition == nil {
		return false
	}
	const longestVerb = 16
	description := step.Definition.Description.String()
	return writeVerbs.At(text.Scan(description[:min(len(description), longestVerb)]).Words) > 0
}

var (
	issue       = text.Hash("issue")
	lookUpNouns = text.NewLexicon("status, policy, rate, rates, history, search, lookup, info, details, list, eligibility, availability, quote, estimate")
	changeVerbs = text.NewLexicon("set, update, change, modify, edit, delete, create, add, save")
)

// Sends reports whether a step passes its arguments to people or systems beyond the agent's own.
func Sends(step *run.Step) bool {
	return step.Kind == run.ToolCall && outbound.In(text.NameWords(step.Tool))
}
