package cue

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/text"
)

var (
	errorWords = text.NewLexicon("error, errors, exception, traceback, failed, failure, fatal, panic, fehler, erreur, errore, erro")
	// errorOpenings make a short result an error by themselves.
	errorOpenings = text.NewLexicon("invalid, unable to, could not, couldn't, cannot, can't, failed to, unknown tool, unknown function, no such, " +
		"permission denied, access denied, unauthorized, forbidden, timed out, timeout, service unavailable, bad request, bad gateway, " +
		"internal server error, too many requests, rate limit, connection refused, an error occurred, an exception occurred, something went wrong")
	notAnError = text.NewLexicon("no, not, 0, zero, without, none, null, false, fixed, resolved, free, rate, margin, standard")
	// What people cannot do is a rule, not an error.
	people     = text.NewLexicon("we, you, they, customers, guests, users, members")
	exitCodes  = text.NewLexicon("exitcode, exit code, exit status, return code, returncode, exited with, exited with code, exited with status")
	httpStatus = text.NewLexicon("http, http error, status, status code, http status")
)

// IsError reports whether a tool's result is an error report, though nothing marks it as one.
func IsError(result *text.Doc) bool {
	if len(result.Words) == 0 {
		return false
	}
	if raw := strings.TrimSpace(result.Raw); strings.HasPrefix(raw, `{'`) {
		return isErrorObject(asJSON(raw))
	} else if result.JSON {
		if !jsonErrorKeys.In(result.Words) {
			return false
		}
		if raw[0] == '[' { // A batch of one.
			return gjson.Get(raw, "#").Num == 1 && isErrorObject(gjson.Get(raw, "0").Raw)
		}
		return isErrorObject(raw)
	}
	if strings.HasPrefix(result.Raw, "<") && isErrorPage(result) {
		return true
	}
	const longestRefusal = 30
	return statusLines.At(result.Words) > 0 || isErrorText(result) || (len(result.Words) <= longestRefusal && notRun.In(result.Words))
}

var errorPages = text.NewLexicon("title 401, title 403, title 429, title 500, title 502, title 503, title 504, faultcode")

// isErrorPage knows a proxy's short page of HTML, and a SOAP fault.
func isErrorPage(result *text.Doc) bool {
	const longest = 120
	return len(result.Words) <= longest && errorPages.In(result.Words)
}

var pythonSpelling = strings.NewReplacer(`'`, `"`, ": False", ": false", ": True", ": true", ": None", ": null")

// asJSON respells the beginning of a dict that Python printed.
func asJSON(raw string) string {
	const longest = 2 << 10
	if !strings.HasPrefix(raw, `{'`) {
		return raw
	}
	return pythonSpelling.Replace(raw[:min(len(raw), longest)])
}

var (
	missing = text.NewLexicon("not found, does not exist, doesn't exist")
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
	if name, found := text.Phrase(tool).Find(result.Words); found && missing.At(result.Words[name.First+name.Count:]) > 0 {
		return true
	}
	return len(result.Words) <= longest && (!searching.In(text.NameWords(tool)) || reasons[UnknownTool].In(result.Words))
}

var (
	trouble = text.NewLexicon("failed, failure, unable, cannot, could not, unavailable, offline, is down, denied, refused, rejected, declined, " +
		"invalid, must be, must look, must have, not allowed, not permitted, timed out, timeout, exceeded, exhausted, not executed, " +
		"success false, ok false, status error, status ko, try again, retry after, retry later")
	outage       = text.NewLexicon("service unavailable, service is unavailable, service is temporarily unavailable, try again later, rate limit, too many requests")
	asksApproval = text.NewLexicon("requires confirmation, requires approval, needs approval, needs confirmation, approval required, " +
		"confirmation required, awaiting approval, pending approval, waiting for approval")
)

// hintsAtTrouble reports whether a short result has a word of failure anywhere. That proves nothing, unless the answer bears it out.
func hintsAtTrouble(result *text.Doc) bool {
	const longest = 50
	return len(result.Words) <= longest && (trouble.In(result.Words) || fillsTroubleField(gjson.Parse(asJSON(result.Raw)), 0))
}

var troubleFields = text.NewLexicon("error, errors, err, fault, faults, problem, problems, exception")

// fillsTroubleField reports whether a field that is there for bad news has any, in the result or in its envelope.
func fillsTroubleField(object gjson.Result, depth int) bool {
	const deepest = 3
	if object.Type != gjson.JSON || depth > deepest {
		return false
	}
	for key, value := range object.ForEach {
		if (isSet(value) && troubleFields.In(text.NameWords(key.Str))) || fillsTroubleField(value, depth+1) {
			return true
		}
	}
	return false
}

// AsksApproval reports whether a result, often dressed as an error, says that the call waits for a person.
func AsksApproval(result *text.Doc) bool {
	const longest = 40
	return len(result.Words) <= longest && asksApproval.In(result.Words)
}

var jsonErrorKeys = text.NewLexicon("error, errors, err, errormessage, exception, iserror, success false, ok false, failed, failure, " +
	"status, statuscode, exit code, exitcode, returncode, code, faultcode, detail loc, detail type")

func isErrorObject(raw string) bool {
	// A record that is about an error, such as a log entry or a failed job, has more to it than a report of one.
	const mostKeysOfReport = 6
	keys, reported, succeeded, explained, failed := 0, false, false, false, false
	for key, value := range gjson.Parse(raw).ForEach {
		if keys++; keys > mostKeysOfReport {
			return false
		}
		switch strings.ToLower(strings.ReplaceAll(key.Str, "_", "")) {
		case "error", "errors", "err", "errormessage", "exception", "iserror":
			reported = reported || isSet(value)
		case "success", "ok":
			reported, succeeded = reported || value.Type == gjson.False, value.Type == gjson.True
		case "status", "statuscode", "httpstatus":
			status := strings.ToLower(value.Str)
			reported = reported || status == "error" || (value.Num >= 400 && value.Num < 600)
			failed = failed || status == "failed" || status == "failure" || status == "fail"
		case "exitcode", "returncode":
			reported = reported || value.Num != 0
		case "code":
			failed = failed || (value.Num >= 400 && value.Num < 600) || value.Str == "NOT_FOUND"
		case "fault":
			reported = reported || value.Get("faultcode").Exists()
		case "message", "reason", "detail":
			// FastAPI lists where a request broke its model.
			explained, reported = true, reported || (value.IsArray() && value.Get("0.loc").Exists())
		}
	}
	return !succeeded && (reported || (failed && explained && keys <= 3))
}

func isSet(value gjson.Result) bool {
	switch value.Type {
	case gjson.String:
		return value.Str != "" && !strings.EqualFold(value.Str, "none") && !strings.EqualFold(value.Str, "ok")
	case gjson.JSON:
		return strings.Trim(value.Raw, "[]{} \n") != ""
	}
	return value.Type == gjson.True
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
