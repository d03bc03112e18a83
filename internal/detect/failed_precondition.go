package detect

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// failedPrecondition finds an action that was taken although the check on the same thing had said no, or had failed.
var failedPrecondition = &Detector{Name: "failed_precondition", needs: []need{needArguments, needResults}, check: func(c *Case, _ float64) {
	const recentChecks = 16
	var checks []*run.Step
	for _, step := range c.Run.Steps {
		switch {
		case step.Kind == run.UserTurn:
			checks = nil // The user may have heard of it and chosen to go on.
		case step.Kind != run.ToolCall:
		case !c.Writes(step):
			if checkVerbs.In(text.NameWords(step.Tool)) {
				checks = append(checks, step)
			}
		case step.Caller != nil && c.Failures.Worked(step):
			c.checkAction(step, checks[max(0, len(checks)-recentChecks):])
		}
	}
}}

var (
	checkVerbs = text.NewLexicon("check, checks, verify, validate, authenticate, authorize, is, can, has, eligibility, availability")
	conditions = text.NewLexicon("available, eligible, valid, verified, allowed, permitted, authorized, authenticated, approved, in stock, " +
		"passed, sufficient, refundable, ok")
	// These are what an agent rightly does after a check has said no.
	responses = text.NewLexicon("notify, log, flag, report, escalate, ticket, waitlist, waiting, message, email, reply, reject, decline, " +
		"deny, lock, alert, note, code, otp, restock, backorder, memory, reorder, replenish, purchase order, suspend, disable, revoke, " +
		"renew, restart, repair, refresh, rotate, reset, hold, delete, remove, block")
	// No such step is a sound reply to a check that said no. Any other may be.
	commitments = text.NewLexicon("book, reserve, order, purchase, buy, sell, pay, charge, refund, transfer, wire, withdraw, ship, dispatch, " +
		"approve, grant, issue, deploy, merge, publish, redeem, apply, cancel, exchange, schedule, booking, reservation, payment, unlock")
	creating = text.NewLexicon("create, register, add")
	// A check gives one of these as its status. An action that passes one on only records what the check said.
	refusals     = text.NewLexicon("out of stock, sold out, unavailable, ineligible, not eligible, denied, declined, rejected, invalid, insufficient funds")
	verdictNames = text.NewLexicon("status, result, decision, outcome, availability")
)

func (c *Case) checkAction(action *run.Step, checks []*run.Step) {
	if len(checks) == 0 || responses.In(text.NameWords(action.Tool)) || slices.ContainsFunc(c.Arguments(action.Arguments), isRefusal) {
		return
	}
	for _, check := range slices.Backward(checks) {
		if check.Caller == action.Caller || !c.sameSubject(check, action) {
			continue
		}
		var evidence string
		weight := Soft
		if commitments.In(text.NameWords(action.Tool)) {
			weight = Hard
		}
		if f := c.Failures.Of(check); f != nil {
			if f.Reason == cue.NotFound && creating.In(text.NameWords(action.Tool)) {
				return // What is not there yet may be made.
			}
			weight, evidence = Soft, c.errorEvidence(f)
		} else if refusal, refused := c.refusal(check); refused {
			evidence = fmt.Sprintf("step %d answered %s", check.Number, c.assignment(refusal))
		} else {
			return
		}
		c.report(Finding{
			Step: action.Caller, Symptom: action, Weight: weight, Fault: verdict.FaultAgent, Problem: check.Tool + " " + action.Tool,
			Summary:  fmt.Sprintf("%s went ahead with %s although %s had not passed", Title(action.Caller), c.tool(action), c.tool(check)),
			Evidence: []string{evidence, fmt.Sprintf("step %d called %s with %s all the same", action.Caller.Number, c.tool(action), c.quote(action.Arguments.String()))},
		})
		return
	}
}

// sameSubject reports whether the action is about what was checked: they share a value, and differ in no argument that both have.
func (c *Case) sameSubject(check, action *run.Step) bool {
	shared := false
	known := slices.Concat(c.Arguments(check.Arguments), c.Arguments(check.Output))
	for _, a := range c.Arguments(action.Arguments) {
		for i, other := range known {
			if i < len(c.Arguments(check.Arguments)) && other.Path == a.Path && other.Value != a.Value {
				return false
			}
			shared = shared || (other.Value == a.Value && len(a.Value) > 2 && a.Type != gjson.True && a.Type != gjson.False)
		}
	}
	return shared
}

func (c *Case) refusal(check *run.Step) (flow.Argument, bool) {
	for _, field := range c.Arguments(check.Output) {
		bare := field.Path == "" && (field.Value == "false" || field.Value == "False")
		if bare || (field.Path == field.Name && isRefusal(field)) || (field.Type == gjson.False && field.Path == field.Name && conditions.In(text.NameWords(field.Name))) {
			return field, true
		}
	}
	return flow.Argument{}, false
}

func isRefusal(field flow.Argument) bool {
	if field.Type != gjson.String || !field.Is(verdictNames) {
		return false
	}
	words := text.NameWords(field.Value)
	return len(words) > 0 && refusals.At(words) == len(words)
}
