package detect

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

var (
	identifierNames = text.NewLexicon("id, ids, number, no, sku, account, iban, reference, ref, email, phone")
	amountNames     = text.NewLexicon("amount, price, total, cost, fee")
	// A caller is meant to make these up.
	freshNames = text.NewLexicon("idempotency, request, correlation, trace, client, nonce, uuid, new, page, line, session")
)

func isIdentifier(value string) bool {
	const longest = 80
	if len(value) > longest {
		return false
	}
	doc := text.Scan(value)
	return len(doc.Values) == 1 && doc.Values[0].Kind >= text.Identifier && doc.Values[0].Start <= 1 && int(doc.Values[0].End) == len(value)
}

// isInvented reports whether an argument is an id or an amount that caller was not given and could not have worked out.
func (c *Case) isInvented(a flow.Argument, caller *run.Step) bool {
	const longest = 80
	isAmount := a.Is(amountNames)
	if caller.Input == nil || c.Run.LacksHistory() || len(a.Value) > longest || (!isAmount && !a.Is(identifierNames)) || freshNames.In(text.NameWords(a.Name)) {
		return false
	}
	values := text.Scan(a.Value).Values
	if len(values) != 1 || !flow.Telling(values[0]) {
		return false
	}
	if _, supplied := c.Source(values[0], caller); supplied || (isAmount && c.Computed(values[0], caller)) {
		return false
	}
	if isAmount {
		return !c.userSpelledOut(values[0], caller)
	}
	// People space and prefix ids as they like, so the bare digits count too.
	_, respaced := c.Respaced(a.Value, caller)
	return !respaced && !c.suppliedDigits(a.Value, caller)
}

var largeNumberWords = text.NewLexicon("twenty, thirty, forty, fifty, sixty, seventy, eighty, ninety, hundred, thousand, million, a grand")

// userSpelledOut reports whether the user may have given the amount in words, or in thousands as with 2.5k.
func (c *Case) userSpelledOut(amount text.Value, caller *run.Step) bool {
	const recent = 32
	read := 0
	for p := range c.Supplied(caller) {
		if read++; read > recent {
			break
		}
		if !fromUser(p) {
			continue
		}
		doc := c.Doc(p.Text)
		if largeNumberWords.In(doc.Words) || slices.ContainsFunc(doc.Values, func(v text.Value) bool {
			return text.FigureKey(v.Number*1000) == amount.Key && int(v.End) < len(doc.Raw) && doc.Raw[v.End]|0x20 == 'k'
		}) {
			return true
		}
	}
	return false
}

func fromUser(p flow.Passage) bool {
	return p.Step.Kind == run.UserTurn || (p.Context && p.Role == run.RoleUser)
}

func (c *Case) suppliedDigits(value string, caller *run.Step) bool {
	const shortest = 4
	start := len(value)
	for start > 0 && value[start-1]-'0' <= 9 {
		start--
	}
	for _, written := range [...]string{value, value[start:]} {
		if origin, found := c.Trace(written, caller); found && origin.Supplied() && len(written) >= shortest {
			return true
		}
	}
	return false
}

var (
	momentNames = text.NewLexicon("date, time, datetime, day, start, end, from, until, at")
	countNames  = text.NewLexicon("count, quantity, qty, amount, limit, size, days, nights, hours, minutes, seats, guests, people, units, " +
		"passengers, copies, tickets, rooms, adults, children, num")
	hedges      = text.NewLexicon("or so, about, around, roughly, approximately, approx, ish")
	numberWords = text.Union(cue.NumberWords, text.NewLexicon("dozen, a few, several"))
	dayWords    = text.NewLexicon("monday, tuesday, wednesday, thursday, friday, saturday, sunday, today, tomorrow, tonight, next week, noon, am, pm")
)

// oddArgument finds, in a call that failed for no stated reason, an argument that would explain it.
func (c *Case) oddArgument(f *cue.Failure) (odd *flow.Argument, how string) {
	const longest = 40
	arguments := c.Arguments(f.Step.Arguments)
	if c.Failures.Of(f.Step) == nil {
		return nil, ""
	}
	for i, a := range arguments {
		if c.isInvented(a, f.Step.Caller) && f.Reason != cue.NotFound {
			return &arguments[i], "nobody had supplied that value"
		}
		if a.Type != gjson.String || len(a.Value) > longest || a.Value == "" {
			continue
		}
		value := text.Scan(a.Value)
		spoken := dayWords.In(value.Words) || strings.HasSuffix(a.Value, "pm") || (strings.HasSuffix(a.Value, "am") && len(value.Values) > 0)
		switch {
		case a.Is(momentNames) && spoken && f.Reason != cue.NotFound:
			return &arguments[i], "that is how people say it, not a format that programs read"
		case (f.Reason == cue.WrongType || f.Reason == cue.Invalid) && isWordsForNumber(a, value):
			return &arguments[i], "those are words where a number seems to belong"
		}
	}
	return nil, ""
}

func isWordsForNumber(a flow.Argument, value *text.Doc) bool {
	const longestGuess = 3
	if len(value.Values) > 0 {
		return len(value.Words) <= longestGuess && hedges.In(value.Words)
	}
	return a.Is(countNames) || numberWords.At(value.Words) == len(value.Words)
}
