package cue

import (
	"strings"

	"github.com/culprit/culprit/internal/text"
)

const errorsAbroad = "fehler, erreur, errore, erro, fout, hata, błąd, ошибка, 错误, エラー, 오류"

var (
	errorWords = text.NewLexicon("error, errors, exception, traceback, failed, failure, fatal, panic, " + errorsAbroad)
	// errorOpenings make a short result an error by themselves.
	errorOpenings = text.NewLexicon("errno, invalid, unable to, could not, couldn't, cannot, can't, failed to, unknown tool, unknown function, no such, " +
		"permission denied, access denied, unauthorized, forbidden, timed out, timeout, service unavailable, bad request, bad gateway, " +
		"internal server error, too many requests, rate limit, connection refused, an error occurred, an exception occurred, something went wrong")
	notAnError = text.NewLexicon("no, not, 0, zero, without, none, null, false, fixed, resolved, free, rate, margin, standard")
	// What people cannot do is a rule, not an error.
	people     = text.NewLexicon("we, you, they, customers, guests, users, members")
	exitCodes  = text.NewLexicon("exitcode, exit code, exit status, return code, returncode, exited with, exited with code, exited with status")
	httpStatus = text.NewLexicon("http, http error, status, status code, statuscode, http status")
)

// IsError reports whether a tool's result is an error report, though nothing marks it as one.
func IsError(result *text.Doc) bool {
	if len(result.Words) == 0 {
		return false
	}
	if isStructured(result) {
		return (errorKeys.In(result.Words) && isErrorObject(objectOf(result))) || isGatewayReply(result)
	}
	if strings.HasPrefix(result.Raw, "<") && isErrorPage(result) {
		return true
	}
	const longestRefusal = 30
	if noneFound.At(result.Words) > 0 {
		return false
	}
	return statusLines.At(result.Words) > 0 || isErrorText(result) || (len(result.Words) <= longestRefusal && notRun.In(result.Words))
}

var messageKeys = text.NewLexicon("message, detail")

// isGatewayReply knows an error that is a message and nothing else, as {"message": "Forbidden"} is.
func isGatewayReply(result *text.Doc) bool {
	const longest = 4
	words := result.Words
	return len(words) <= longest && messageKeys.At(words) > 0 && len(words) > 1 && errorOpenings.At(words[1:]) == len(words)-1
}

var noneFound = text.NewLexicon("could not find any, couldn't find any, unable to find any, cannot find any")

var errorPages = text.NewLexicon("title 401, title 403, title 429, title 500, title 502, title 503, title 504, faultcode")

// isErrorPage knows a proxy's short page of HTML, and a SOAP fault.
func isErrorPage(result *text.Doc) bool {
	const longest = 120
	return len(result.Words) <= longest && errorPages.In(result.Words)
}

var (
	missing = text.NewLexicon(absences)
	nothing = text.NewLexicon(absences, "no results, no result, 0 results, no matches, no match, no matching, no documents, no relevant, no hits, "+
		"nothing found, found nothing, could not find, did not match")
	// lacks follows the name of what is not there.
	lacks = text.NewLexicon(absences, "is not found, was not found, is not defined, is unknown")
	// statusLines open a result written as lines of key: value.
	statusLines = text.NewLexicon("status failed, status failure, status error, result failed, result error, success false, ok false")
	notRun      = text.NewLexicon("not executed, was not run, call limit reached")
	searching   = text.NewLexicon("search, find, query, list, retrieve")
)

// isReportedStatus reports whether "failed" is the very status that the tool was asked for.
func isReportedStatus(tool string, result *text.Doc) bool {
	return failedStatus.In(result.Words) && statusWords.In(text.NameWords(tool))
}

var (
	failedStatus = text.NewLexicon("status failed, status failure")
	statusWords  = text.NewLexicon("status, state, poll")
)

// isMiss reports whether a result says no more than that the thing asked for is not there. From a search, that is an answer.
func isMiss(tool string, result *text.Doc) bool {
	const longest, longestAdvice = 8, 60
	if len(result.Words) > longestAdvice || !missing.In(result.Words) {
		return false
	}
	return SaysMissing(result, tool) || (len(result.Words) <= longest && (!searching.In(text.NameWords(tool)) || reasons[UnknownTool].In(result.Words)))
}

// SaysMissing reports whether a message says that the thing of this name is not there.
func SaysMissing(message *text.Doc, name string) bool {
	at, found := text.Phrase(name).Find(message.Words)
	return found && lacks.At(message.Words[at.First+at.Count:]) > 0
}

// FoundNothing reports whether a search's result is a few words to that effect, or an empty list.
func FoundNothing(result *text.Doc) bool {
	const brief = 30
	return len(result.Words) <= brief && (nothing.In(result.Words) || (result.JSON && strings.Contains(result.Raw, "[]")))
}

var complaints = text.NewLexicon("error, fatal, command not found")

// endsInComplaint reports whether one of the last lines of a command's output is an error of the shell or of the program.
func endsInComplaint(output *text.Doc) bool {
	const lastWords = 40
	for match := range complaints.All(output.Words[max(0, len(output.Words)-lastWords):]) {
		opensLine := match.Start > 0 && output.Raw[match.Start-1] == '\n'
		if match.Count > 1 || (opensLine && strings.HasPrefix(output.Raw[match.End:], ": ")) {
			return true
		}
	}
	return false
}

var (
	trouble = text.NewLexicon("failed, failure, unable, cannot, could not, unavailable, offline, is down, denied, refused, rejected, declined, " +
		"invalid, must be, must look, must have, not allowed, not permitted, timed out, timeout, exceeded, exhausted, not executed, " +
		"success false, ok false, status error, status ko, try again, retry after, retry later")
	// A server says these of itself, where a record would not.
	barriers = text.NewLexicon("service unavailable, service is unavailable, service is temporarily unavailable, try again later, rate limit, " +
		"too many requests, access denied, unauthorized, bad credentials, invalid token, token expired, token has expired, session expired, " +
		"session has expired, captcha, you are human, log in to continue, sign in to continue")
	// A client says these of a server, but so may a record.
	dropouts = text.NewLexicon("timed out, deadline exceeded, " +
		"connection refused, connection reset, too many connections, socket hang up, econnrefused, econnreset, etimedout, bad gateway")
	asksApproval = text.NewLexicon("requires confirmation, requires approval, needs approval, needs confirmation, approval required, " +
		"confirmation required, awaiting approval, pending approval, waiting for approval")
)

// hintsAtTrouble reports whether a short result has a word of failure anywhere. That proves nothing, unless the answer bears it out.
func hintsAtTrouble(result *text.Doc) bool {
	const longest = 50
	return len(result.Words) <= longest && (trouble.In(result.Words) || fillsTroubleField(objectOf(result), 0))
}

// AsksApproval reports whether a result, often dressed as an error, says that the call waits for a person.
func AsksApproval(result *text.Doc) bool {
	const longest = 40
	return len(result.Words) <= longest && asksApproval.In(result.Words)
}

func isErrorText(result *text.Doc) bool {
	const shortResult, opening = 60, 8
	words := result.Words
	short := len(words) <= shortResult
	if n := exitCodes.At(words); n > 0 && n < len(words) && words[n].Shape == text.Digit {
		return result.Spelling(words[n]) != "0"
	}
	if n := httpStatus.At(words); n > 0 && n < len(words) && words[n].Shape == text.Digit && words[n].Len == 3 {
		return result.Raw[words[n].Start] >= '4' && result.Raw[words[n].Start] <= '5'
	}
	for i, w := range words[:min(len(words), opening)] {
		spelling, after := result.Spelling(w), result.Raw[w.End():]
		if strings.Contains(result.Raw[words[0].Start:w.Start], "\n") && i > 1 {
			break
		}
		if notAnError.At(words[i:]) > 0 && errorWords.At(words[i+1:]) > 0 {
			return false
		}
		isClass := len(spelling) > len("Error") && (strings.HasSuffix(spelling, "Error") || strings.HasSuffix(spelling, "Exception"))
		switch {
		case i <= 1 && errorOpenings.At(words[i:]) > 0 && (short || errorOpenings.At(words) > 2) && people.At(words) == 0:
			return true
		case !isClass && errorWords.At(words[i:]) == 0:
		case notAnError.At(words[i+1:]) > 0 && !strings.HasPrefix(after, ":"), strings.HasPrefix(after, ": 0"), strings.HasPrefix(after, ": none"):
			return false
		case (short || i <= 2) && (strings.HasPrefix(after, ":") || strings.HasPrefix(after, "(") || strings.HasPrefix(after, "]")):
			return true
		case i == 0 && (strings.EqualFold(spelling, "traceback") || reportOpenings.At(words[1:]) > 0 || (len(words) > 1 && words[1].Shape == text.Digit)):
			return true
		case short && (i == 0 || isClass || errorIsSubject.At(words[i-1:]) > 0) && !strings.EqualFold(spelling, "errors") && len(words) <= shortResult/2:
			return true
		}
	}
	return false
}

var (
	// "Error executing tool …" reports one; "Error handling in Go" does not.
	reportOpenings = text.NewLexicon("executing, calling, running, invoking, occurred, while, when, during, fetching, parsing, in call, in tool, code")
	errorIsSubject = text.NewLexicon("an error, validation error, server error, tool error, api error, internal error, unexpected error, " +
		"request failed, call failed, tool failed, execution failed, validation failed, lookup failed, search failed, query failed, operation failed")
)
