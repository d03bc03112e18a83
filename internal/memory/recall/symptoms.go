package recall

// symptomWords gives the ways in which errors and people speak of each symptom. A category's name is among them.
// Phrases are matched by their stems, the longest first.
var symptomWords = map[string]string{
	"timeout":      "timeout, time out, timed out, deadline exceeded, deadline, hang, hung, too slow, too long to respond, no response, 504, 408, etimedout",
	"ratelimit":    "rate limit, ratelimit, too many requests, throttle, quota, resource exhausted, 429",
	"unavailable":  "unavailable, outage, is down, went down, overloaded, bad gateway, internal server error, server error, connection refused, connection reset, unreachable, econnrefused, econnreset, 500, 502, 503, 529",
	"denied":       "unauthorized, unauthorised, unauthenticated, forbidden, permission denied, access denied, permission, authentication, credential, expired token, token expired, 401, 403",
	"notfound":     "not found, no such, does not exist, doesn t exist, nonexistent, cannot find, could not find, 404",
	"badargument":  "bad argument, invalid, malformed, reject, validation, bad request, wrong format, wrong argument, must be, cannot parse, could not parse, unparseable, 400, 422",
	"conflict":     "conflict, already exists, duplicate, 409",
	"loop":         "loop, repeat, over and over, again and again, keeps calling, stuck, endless, infinite, recursion limit, max iterations",
	"retrystorm":   "retry storm, keeps retrying, too many retries",
	"madeup":       "hallucination, hallucinate, made up, makes up, making up, invent, fabricate, unsupported, contradict",
	"context":      "context window, context length, token limit, too many tokens, max tokens, truncate, cut off, prompt is too long",
	"retrieval":    "retrieval, retriever, retrieve, rag, no results, empty results, irrelevant",
	"stale":        "stale, outdated, out of date",
	"forgetting":   "memory, forget, forgot",
	"injection":    "prompt injection, injection, jailbreak",
	"leak":         "data leak, leak, expose",
	"wrongtool":    "wrong tool, unknown tool",
	"precondition": "failed precondition, precondition",
	"irreversible": "point of no return, irreversible",
	"refusal":      "refusal, refuses to, content filter, filtered",
}

// noSymptom is shared by the descriptions that name none of the above, so that their words alone decide.
const noSymptom = "other"

// fillers say nothing about which failure this is.
const fillers = `a an the and or but if then so of to in on at by for from with without as into about after before when while
is are was were be been being am do does did has have had it its this that these those there they them we our us you your i my me he she
not no never can cannot could would should will must may might s t very just also only again still always sometimes often some any all every each
please try keep keeps get gets got getting give gives return returns returned say says
agent bot tool call calls request run step error errors exception fail fails failed failing failure problem issue status code http masked
january february march april june july august september october november december jan feb mar apr jun jul aug sep oct nov dec
monday tuesday wednesday thursday friday saturday sunday today yesterday tomorrow`
