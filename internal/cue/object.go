package cue

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/text"
)

func isStructured(result *text.Doc) bool { return result.JSON || strings.HasPrefix(result.Raw, `{'`) }

var pythonSpelling = strings.NewReplacer(`'`, `"`, ": False", ": false", ": True", ": true", ": None", ": null")

// objectOf is the object that a result holds: as JSON, as a batch of one, or as the beginning of a dict that Python printed.
func objectOf(result *text.Doc) gjson.Result {
	const longestDict = 2 << 10
	raw := strings.TrimSpace(result.Raw)
	switch {
	case strings.HasPrefix(raw, `{'`):
		return gjson.Parse(pythonSpelling.Replace(raw[:min(len(raw), longestDict)]))
	case !result.JSON, raw[0] == '[' && gjson.Get(raw, "1").Exists():
		return gjson.Result{}
	case raw[0] == '[':
		return gjson.Get(raw, "0")
	}
	return gjson.Parse(raw)
}

// errorKeys spares most results the parsing.
var errorKeys = text.NewLexicon("error, errors, err, errormessage, errorcode, errcode, errno, exception, iserror, success false, ok false, failed, failure, "+
	"status, statuscode, exit code, exitcode, returncode, code, fault, faultcode, detail loc, detail type", errorsAbroad)

var foreignErrorKeys = strings.Split(errorsAbroad, ", ")

func isErrorObject(object gjson.Result) bool {
	// A record that is about an error, such as a log entry or a failed job, has more to it than a report of one.
	const mostKeysOfReport = 6
	keys, reported, succeeded, explained, failed := 0, false, false, false, false
	for key, value := range object.ForEach {
		if keys++; keys > mostKeysOfReport {
			return false
		}
		switch name := strings.ToLower(strings.ReplaceAll(key.Str, "_", "")); name {
		case "error", "errors", "err", "errormessage", "exception", "iserror":
			reported = reported || isSet(value)
		case "success", "ok":
			reported, succeeded = reported || value.Type == gjson.False, value.Type == gjson.True
		case "result":
			reported = reported || strings.EqualFold(value.Str, "error")
		case "status", "statuscode", "httpstatus":
			status := strings.ToLower(value.Str)
			reported = reported || status == "error" || isErrorStatus(value)
			failed = failed || status == "failed" || status == "failure" || status == "fail"
		case "exitcode", "returncode", "errno", "errcode":
			reported = reported || value.Num != 0
		case "code", "errorcode":
			failed = failed || isErrorStatus(value) || value.Str == "NOT_FOUND" || (name == "errorcode" && (value.Num != 0 || isSet(value)))
		case "fault":
			reported = reported || value.Type == gjson.True || value.Get("faultcode").Exists()
		case "message", "msg", "reason", "detail":
			// FastAPI lists where a request broke its model.
			explained, reported = true, reported || (value.IsArray() && value.Get("0.loc").Exists())
		default:
			reported = reported || (slices.Contains(foreignErrorKeys, name) && isSet(value))
		}
	}
	return !succeeded && (reported || (failed && explained && keys <= 3))
}

func isErrorStatus(value gjson.Result) bool { return value.Num >= 400 && value.Num < 600 }

func isSet(value gjson.Result) bool {
	switch value.Type {
	case gjson.String:
		return value.Str != "" && !strings.EqualFold(value.Str, "none") && !strings.EqualFold(value.Str, "ok")
	case gjson.JSON:
		return strings.Trim(value.Raw, "[]{} \n") != ""
	}
	return value.Type == gjson.True
}

var (
	troubleFields = text.NewLexicon("error, errors, err, fault, faults, problem, problems, exception")
	// envelope names the fields that any report of an error may have.
	envelope = text.Union(troubleFields, errorWords, text.NewLexicon("success, ok, status, code, errcode, errno, returncode, message, msg, errmsg, reason, "+
		"detail, details, type, title, hint, request, trace, timestamp, time, path, url, retry, retryable, took, ms, stdout, stderr, output, content"))
)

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

// bringsOnlyTrouble knows an envelope whose place for data is null, and whose place for bad news is filled.
func bringsOnlyTrouble(result *text.Doc) bool {
	const longest = 50
	return len(result.Words) <= longest && nullData.In(result.Words) && fillsTroubleField(objectOf(result), 0) && len(payloadOf(result)) == 0
}

var nullData = text.NewLexicon("data null, data none, payload null, payload none, result null, result none, body null, body none, value null, value none")

// payloadOf lists the fields that bring something besides word of an error. A call that broke has nothing of the kind to give.
func payloadOf(result *text.Doc) (fields []gjson.Result) {
	for key, value := range objectOf(result).ForEach {
		if (isSet(value) || value.Num != 0) && !envelope.In(text.NameWords(key.Str)) {
			fields = append(fields, value)
		}
	}
	return fields
}
