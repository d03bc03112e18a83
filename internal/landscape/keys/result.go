package keys

import (
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// Values of OBS that other packages ask about.
const (
	Error      = "error"
	Success    = "success"
	Empty      = "empty"
	TestPassed = "test_passed"
	TestFailed = "test_failed"
)

var reasonNames = map[cue.Reason]string{
	cue.UnknownTool: "unknown_tool", cue.Timeout: "timeout", cue.Transient: "unavailable", cue.Denied: "permission",
	cue.NotFound: "not_found", cue.WrongType: "invalid_argument", cue.Invalid: "invalid_argument",
}

var (
	patterns = map[string]*text.Lexicon{
		"traceback":    text.NewLexicon("traceback, stack trace, panic"),
		"syntax":       text.NewLexicon("syntaxerror, syntax error, indentationerror"),
		"import":       text.NewLexicon("importerror, modulenotfounderror, no module named, cannot find module"),
		"missing_file": text.NewLexicon("no such file, filenotfounderror, enoent"),
		"rate_limited": text.NewLexicon("rate limit, rate limited, too many requests, throttled"),
	}
	testsPassed = text.NewLexicon("passed, passing")
	testsFailed = text.NewLexicon("failed, failing")
)

// observe adds what came of a step, as far as the start of its result tells.
func (e *encoder) observe(step *run.Step, action string) {
	if step.Unanswered {
		return
	}
	alone := *step
	alone.Number, alone.Output = 1, shortened(step.Output)
	if step.Error != nil {
		alone.Error = &run.Error{Type: step.Error.Type, Message: shortened(step.Error.Message)}
		e.add(Observed, prefixed("type=", e.name(step.Error.Type)))
	}
	result := e.library.Doc(alone.Output)
	failure := cue.FindFailures(&run.Run{Steps: []*run.Step{&alone}}, e.library)[0]
	switch {
	case failure != nil:
		result = e.library.Doc(failure.Message)
		e.add(Observed, Error)
		e.add(Observed, reasonNames[failure.Reason])
		e.add(Observed, prefixed("code=", code(result)))
	case cue.IsEmpty(step):
		e.add(Observed, Empty)
	default:
		e.add(Observed, Success)
	}
	// A page or a file that was read may mention any of these.
	if failure == nil && action != Exec {
		return
	}
	for value, pattern := range patterns {
		if pattern.In(result.Words) {
			e.add(Observed, value)
		}
	}
	if counts(result, testsFailed) {
		e.add(Observed, TestFailed)
	} else if counts(result, testsPassed) {
		e.add(Observed, TestPassed)
	}
}

func shortened(t *run.Text) *run.Text {
	if len(t.String()) <= head {
		return t
	}
	return &run.Text{Value: t.Value[:head]}
}

func prefixed(prefix, value string) string {
	if value == "" {
		return ""
	}
	return prefix + value
}

var codeNames = text.NewLexicon("http, status, code, exitcode, returncode, error")

// code is the status or exit code that an error opens with.
func code(message *text.Doc) string {
	const opening = 12
	words := message.Words[:min(len(message.Words), opening)]
	for i, w := range words {
		if w.Shape == text.Digit && w.Len <= 3 && ((i == 0 && w.Len == 3) || (i > 0 && codeNames.At(words[i-1:]) > 0)) {
			return message.Spelling(w)
		}
	}
	return ""
}

// counts reports whether a result says that some number of things, above zero, did what the lexicon says.
func counts(result *text.Doc, did *text.Lexicon) bool {
	for match := range did.All(result.Words) {
		if match.First > 0 && result.Words[match.First-1].Shape == text.Digit && result.Spelling(result.Words[match.First-1]) != "0" {
			return true
		}
	}
	return false
}

// novelty compares a query with the run's latest ones.
func (e *encoder) novelty(query string) string {
	const shortestWord, remembered, repeat, refine = 3, 64, 0.6, 0.2
	words := map[uint32]bool{}
	for _, w := range text.Scan(query).Words {
		if w.Len >= shortestWord {
			words[w.Hash] = true
		}
	}
	best := 0.0
	for _, earlier := range e.queries {
		shared := 0
		for word := range words {
			if earlier[word] {
				shared++
			}
		}
		best = max(best, float64(shared)/float64(max(1, len(words)+len(earlier)-shared)))
	}
	e.queries = append(e.queries[max(0, len(e.queries)+1-remembered):], words)
	switch {
	case best >= repeat:
		return "repeat"
	case best >= refine:
		return "refine"
	}
	return "new"
}

// addSources adds the documents or sites that a search found, and how many the run has seen by now.
func (e *encoder) addSources(step *run.Step) {
	const read, few, many = 5000, 3, 8
	var found []string
	for _, document := range step.Documents {
		if document.ID != "" {
			found = append(found, "document="+hash(document.ID))
		}
	}
	result := step.Output.String()
	for rest, more := result[:min(len(result), read)], true; more; {
		if _, rest, more = strings.Cut(rest, "://"); more {
			end := strings.IndexAny(rest+" ", "/?#\"'\\<>)], \n")
			host := hostOf("//" + rest[:end])
			if domain, err := publicsuffix.EffectiveTLDPlusOne(strings.ToLower(host)); err == nil {
				found = append(found, strings.ToLower(e.name(host[max(0, len(host)-len(domain)):])))
			}
		}
	}
	if e.sources == nil {
		e.sources = map[string]bool{}
	}
	for i, source := range NewSet(found...) {
		if e.sources[source] = true; i < maxTargets {
			e.add(Source, source)
		}
	}
	switch seen := len(e.sources); {
	case seen < few:
		e.add(Evidence, "low")
	case seen < many:
		e.add(Evidence, "mid")
	default:
		e.add(Evidence, "high")
	}
}
