package cue

import "github.com/culprit/culprit/internal/text"

// Reason is the sort of an error, as its type and its message give it away.
type Reason uint8

// The sorts, in the order in which they are tried.
const (
	Unexplained Reason = iota
	StepLimit
	ContextLimit
	OutputLimit
	UnknownTool
	Timeout
	Transient
	Denied
	NotFound
	WrongType
	Invalid
)

// Passing reports whether the same call might work later.
func (r Reason) Passing() bool { return r == Timeout || r == Transient }

const absences = "not found, does not exist, doesn't exist"

var reasons = [...]*text.Lexicon{
	StepLimit: text.NewLexicon("recursion limit, graph recursion, max turns, max steps, max iterations, max iter, maximum iterations, maximum steps, " +
		"maximum turns, maximum number of steps, maximum number of iterations, maximum number of turns, step limit, turn limit, iteration limit, " +
		"call limit, request limit of, usage limit exceeded, too many steps, too many iterations, llm calls limit, max number of llm calls"),
	ContextLimit: text.NewLexicon("context length, context window, context limit, prompt is too long, input is too long, prompt too long, " +
		"too many tokens, input token count, too many input tokens"),
	OutputLimit: text.NewLexicon("max tokens, maximum token limit, token limit, output tokens, length limit"),
	UnknownTool: text.NewLexicon("no such tool, unknown tool, unavailable tool, tool not found, not a valid tool, unknown function, " +
		"no such function, no tool named, tool does not exist, available tools, allowed tools, function not found, is not a tool, no tool with, no tool called"),
	Timeout: text.NewLexicon("timeout, timed out, time out, deadline exceeded, etimedout, did not respond, no response, 504, 408"),
	Transient: text.NewLexicon("429, 500, 502, 503, 529, rate limit, rate limited, too many requests, service unavailable, status code unavailable, offline, temporarily, overloaded, " +
		"try again later, bad gateway, internal server error, connection refused, connection reset, connection error, connection lost, econnrefused, econnreset, " +
		"max retries, unreachable, is down, maintenance, throttled, throttling, upstream, resource exhausted, quota"),
	Denied:   text.NewLexicon("401, 403, unauthorized, unauthorised, forbidden, permission denied, access denied, authentication, api key, credentials, captcha"),
	NotFound: text.NewLexicon(absences, "404, no such, unknown, could not find, couldn't find, cannot find, no record, no match"),
	// The tool's own code tripped over a value, which may or may not be an argument.
	WrongType: text.NewLexicon("type error, attribute error, unsupported operand, invalid literal, nan, is not a function, class cast, number format, " +
		"cannot read properties, cannot read property, is not iterable, null pointer, multiply sequence, can only concatenate, " +
		"not supported between instances, cannot be interpreted as"),
	Invalid: text.NewLexicon("400, 422, invalid, not a valid, not valid, malformed, validation, must, should be, expected, expects, required, missing, " +
		"format, isoformat, parse, parsing, unparseable, convert, unrecognized, unrecognised, unsupported, not supported, not allowed, out of range, " +
		"unexpected, bad, illegal, incorrect, wrong, value error, syntax error, is not a, is not an, does not match, yyyy, iso"),
}

// ReasonOf reads an error's message and the name of its type.
func ReasonOf(message *text.Doc, kind string) Reason {
	const longest = 120
	words, typeWords := message.Words[:min(len(message.Words), longest)], text.NameWords(kind)
	for _, w := range words {
		// Messages often begin with the class of the error.
		if w.Shape == text.Upper|text.Lower && w.Len > uint16(len("ValueError"))-1 {
			typeWords = append(typeWords, text.NameWords(message.Spelling(w))...)
		}
	}
	for reason := StepLimit; reason <= Invalid; reason++ {
		// "timeout must be a number" is about an argument.
		if reason == Timeout && argumentRules.In(words) {
			return Invalid
		}
		if mentions(reasons[reason], message, words) || reasons[reason].In(typeWords) {
			return reason
		}
	}
	// "No room is called …"
	const longestSubject = 3
	if no, found := none.Find(words); found && naming.In(words[no.First:min(len(words), no.First+longestSubject+2)]) {
		return NotFound
	}
	return Unexplained
}

var naming = text.NewLexicon("called, named, exists, matches, with id, with that, by that")

var argumentRules = text.NewLexicon("must be a, must be an, should be a, should be an, validation error, invalid argument, invalid arguments, " +
	"invalid input, invalid params, invalid parameter")

// mentions passes over a status code that is part of an identifier or an amount.
func mentions(lexicon *text.Lexicon, message *text.Doc, words []text.Word) bool {
	for match := range lexicon.All(words) {
		if words[match.First].Shape != text.Digit || match.Start == 0 {
			return true
		}
		if before := message.Raw[match.Start-1]; before == ' ' || before == '(' || before == '[' || before == ':' || before == '=' {
			return true
		}
	}
	return false
}
