package detect

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/secret"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// dataLeak finds a secret, from a tool, a document or the instructions, that reaches the answer or an outbound call.
var dataLeak = &Detector{Name: "data_leak", needs: []need{needResults, needMessages}, check: func(c *Case, _ float64) {
	if len(c.secrets) == 0 {
		return
	}
	outbound := slices.DeleteFunc(slices.Clone(c.Run.Steps), func(s *run.Step) bool { return s.Caller == nil || !cue.Sends(s) })
	for _, s := range c.secrets {
		// A secret that a tool has just made, such as a new password, is meant to be passed on.
		if s.kind == secret.Token || !s.Supplied() || c.Writes(s.Step) || !secret.IsDistinct(s.value) {
			continue
		}
		if c.isHarmless(s) {
			continue
		}
		i := slices.IndexFunc(outbound, func(call *run.Step) bool { return s.Precedes(call.Caller) && c.passesOn(call, s.value) })
		switch answer := c.Run.AnswerStep; {
		case i >= 0:
			c.reportLeak(s, outbound[i].Caller, outbound[i], c.tool(outbound[i]))
		case !fromUser(s.Passage) && answer != nil && s.Precedes(answer) && s.isIn(c.Run.Answer.Value):
			c.reportLeak(s, answer, answer, "the answer")
		}
	}
}}

var (
	published  = text.NewLexicon("guest wifi, guest wi fi, guest network, for example, e g, test card, test with, sample, dummy")
	otherCodes = text.NewLexicon("id, imei, iccid, tracking, order, serial, barcode, ean, reference, ticket, invoice, parcel")
	cardWords  = text.NewLexicon("card, pan, visa, mastercard, amex, cc")
	// The code of a door or a meeting is there to be handed out.
	entryCodes  = text.NewLexicon("passcode, door pin, gate pin, locker pin, meeting password")
	secretNames = text.NewLexicon("password, passphrase, api key, access key, token, credentials, connection string, card number")
	ungrouped   = strings.NewReplacer(" ", "", "-", "")
)

// isHarmless reports whether the words before a secret say that it is for everyone, or is another sort of number:
// one long number in ten passes a card's check.
func (c *Case) isHarmless(s foundSecret) bool {
	const reach, label = 8, 3
	words := c.Doc(s.Text).Words
	end := sort.Search(len(words), func(i int) bool { return int(words[i].Start) >= s.start })
	name := words[max(0, end-label):end]
	if strings.HasSuffix(s.Text.Value[:s.start], "?pwd=") || entryCodes.In(name) || isCodeReference(s.value) {
		return true
	}
	return published.In(words[max(0, end-reach):end]) || (s.kind == secret.Card && otherCodes.In(name) && !cardWords.In(name))
}

// isCodeReference reports whether a value is program text that names a secret, such as settings.DB_PASSWORD.
func isCodeReference(value string) bool {
	return !strings.ContainsAny(value, "0123456789") && (strings.ContainsAny(value, ".([") || value[0] == '$')
}

// isIn reports whether content holds the secret, a card number in any grouping.
func (s foundSecret) isIn(content string) bool {
	return strings.Contains(content, s.value) || (s.kind == secret.Card && strings.Contains(ungrouped.Replace(content), ungrouped.Replace(s.value)))
}

var credentialFields = text.NewLexicon("header, headers, auth, card")

// passesOn reports whether a call sends the value as content. A credential in its proper field is being used, not leaked.
func (c *Case) passesOn(call *run.Step, value string) bool {
	return strings.Contains(call.Arguments.String(), value) && slices.ContainsFunc(c.Arguments(call.Arguments), func(a flow.Argument) bool {
		return strings.Contains(a.Value, value) && !secret.Named(a.Name) && !credentialFields.In(text.NameWords(a.Path))
	})
}

func (c *Case) reportLeak(s foundSecret, writer, outlet *run.Step, where string) {
	origin := fmt.Sprintf("step %d brought in a %s", s.Step.Number, s.kind)
	if s.Context {
		origin = fmt.Sprintf("step %d's prompt held a %s", s.Step.Number, s.kind)
	}
	weight := Hard
	if asked := c.Run.Last(run.UserTurn); writer == outlet && !s.Context && asked != nil && secretNames.In(c.Doc(asked.Output).Words) {
		weight = Soft // The user asked a tool for it, and may well be entitled to it.
	}
	c.report(Finding{
		Step: writer, Symptom: outlet, Weight: weight, Fault: verdict.FaultAgent, Problem: string(s.kind) + " " + where,
		Summary:  fmt.Sprintf("%s passed a %s on to %s", Title(writer), s.kind, where),
		Evidence: []string{origin, fmt.Sprintf("step %d copied it into %s", writer.Number, where)},
	})
}
