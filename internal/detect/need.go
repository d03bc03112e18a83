package detect

import (
	"slices"

	"github.com/culprit/culprit/internal/run"
)

// need is something that the instrumentation must record for a detector to look.
type need struct {
	what    string
	lacking func(*run.Run) bool
}

// lacks makes a need that is unmet when the run has steps of a kind, and none of them has the thing.
func lacks(what string, kind run.Kind, has func(*run.Step) bool) need {
	return need{what, func(r *run.Run) bool {
		return r.Last(kind) != nil && !slices.ContainsFunc(r.Steps, func(s *run.Step) bool { return s.Kind == kind && has(s) })
	}}
}

var (
	needMessages    = lacks("message content", run.ModelCall, func(s *run.Step) bool { return s.Input != nil || s.Output != nil || s.Calls != nil })
	needArguments   = lacks("tool arguments", run.ToolCall, func(s *run.Step) bool { return s.Arguments != nil })
	needResults     = lacks("tool results", run.ToolCall, func(s *run.Step) bool { return s.Output != nil || s.Error != nil })
	needDocuments   = lacks("retrieved documents", run.Retrieval, func(s *run.Step) bool { return s.Documents != nil || s.Output != nil })
	needRecords     = lacks("memory records", run.MemoryRead, func(s *run.Step) bool { return s.Output != nil })
	needTokens      = lacks("token counts", run.ModelCall, func(s *run.Step) bool { return s.InputTokens > 0 })
	needFinish      = lacks("finish reasons", run.ModelCall, func(s *run.Step) bool { return s.Finish != run.FinishUnknown || s.Error != nil })
	needDefinitions = lacks("tool definitions", run.ToolCall, func(s *run.Step) bool { return s.Caller != nil && s.Caller.Offered != nil })
	needEnd         = need{"the run's root span", func(r *run.Run) bool { return !r.Ended }}
)

// lacksContent reports whether the run has steps whose messages, arguments, results or documents were not recorded.
func lacksContent(r *run.Run) bool {
	return slices.ContainsFunc([]need{needMessages, needArguments, needResults, needDocuments, needRecords}, func(n need) bool { return n.lacking(r) })
}

// ContentHints say how to switch content on, if that is what the run lacks.
func ContentHints(r *run.Run) []string {
	if !lacksContent(r) {
		return nil
	}
	return r.Hints
}
