package dialect

import (
	"cmp"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/run"
)

// Frameworks throw these to steer a run, and instrumentation marks them as errors all the same.
var (
	pauses = []string{"GraphInterrupt", "NodeInterrupt", "Interrupt(value=", "CallDeferred", "ApprovalRequired"}
	jumps  = []string{"ParentCommand", "GeneratorExit"}
)

// The status "true" is that of a flag such as tool.is_error.
var failedStatuses = []string{"error", "failed", "failure", "true"}

// statesError reports whether a key that holds nothing but errors has one.
func (f *fields) statesError() bool {
	return !slices.Contains([]string{"", "none", "null", "false", "{}", "[]"}, strings.ToLower(f.name(fieldErrorMessage)))
}

// failure reads how a span failed, if it did. A pause for a person is no failure.
func (t *Trace) failure(span ptrace.Span, f *fields) (failure *run.Error, paused bool) {
	status, kind := f.name(fieldStatus), f.name(fieldErrorType)
	if span.Status().Code() != ptrace.StatusCodeError && kind == "" && !slices.Contains(failedStatuses, strings.ToLower(status)) && !f.statesError() {
		return nil, false
	}
	message, stack := "", ""
	for _, event := range span.Events().All() {
		if attrs := event.Attributes(); event.Name() == "exception" {
			kind, message, stack = cmp.Or(get(attrs, "exception.type"), kind), get(attrs, "exception.message"), get(attrs, "exception.stacktrace")
		}
	}
	message = cmp.Or(message, f.name(fieldErrorMessage), f.name(fieldStatusMessage), span.Status().Message())
	headline, _, _ := strings.Cut(stack, "\n")
	mentions := func(names []string) bool {
		for _, name := range names {
			if strings.Contains(kind, name) || strings.Contains(message, name) || strings.Contains(headline, name) {
				return true
			}
		}
		return false
	}
	if paused = mentions(pauses); paused || mentions(jumps) {
		return nil, paused
	}
	return &run.Error{Type: t.store.Name(kind), Message: t.store.Words(withoutStack(message))}, false
}

// dropStampedErrors undoes a span processor that writes a trace's first error on every span that ends after it. A model call
// gives that away: it finished, and yet has the words of a tool's earlier exception, with no exception of its own.
func (t *Trace) dropStampedErrors() {
	thrown := map[*run.Text]bool{}
	for _, rec := range t.records {
		switch failure := rec.failure; {
		case failure == nil || failure.Message == nil:
		case failure.Type != "":
			thrown[failure.Message] = thrown[failure.Message] || rec.role == roleTool
		case rec.role == roleModel && thrown[failure.Message] && rec.step.Finish != run.FinishUnknown:
			t.stamp = failure.Message
		}
	}
	for _, rec := range t.records {
		if t.stamp != nil && rec.failure != nil && *rec.failure == (run.Error{Message: t.stamp}) {
			if rec.failure = nil; rec.step != nil {
				rec.step.Error = nil
			}
		}
	}
}

// onlyReportsFailure reports whether a span's output is its error, put in the place of a reply or a result.
func (rec *record) onlyReportsFailure(output *run.Text) bool {
	const longestPrefix = 256
	if rec.failure == nil || rec.failure.Message == nil || output == nil {
		return false
	}
	at := strings.Index(output.Value, rec.failure.Message.Value)
	return at >= 0 && at <= longestPrefix
}

// withoutStack cuts off the stack trace that some instrumentation appends to a message.
func withoutStack(message string) string {
	const longest = 16 << 10
	message = message[:min(len(message), longest)]
	for _, marker := range [...]string{"Traceback (most recent call last)", "\n    at "} {
		if before, _, found := strings.Cut(message, marker); found && strings.TrimSpace(before) != "" {
			message = before
		}
	}
	// A JavaScript stack begins by repeating the message.
	if first, rest, found := strings.Cut(message, "\n\n"); found && strings.HasSuffix(strings.TrimSpace(rest), first) {
		return first
	}
	return strings.TrimSpace(message)
}
