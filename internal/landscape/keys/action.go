package keys

import (
	"fmt"
	"maps"
	"slices"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// The values of ACTION.
const (
	Read   = "read"
	Search = "search"
	Write  = "write"
	Exec   = "exec"
	Submit = "submit"
	Other  = "other"
)

// Actions sets the action of tools whose names do not give it away.
type Actions map[string]string

// Check names the first tool whose action is unknown.
func (a Actions) Check() error {
	known := []string{Read, Search, Write, Exec, Submit, Other}
	for _, tool := range slices.Sorted(maps.Keys(a)) {
		if !slices.Contains(known, a[tool]) {
			return fmt.Errorf("%s is %q; use one of %v", tool, a[tool], known)
		}
	}
	return nil
}

var (
	submitVerbs = text.NewLexicon("submit, finish, final answer, complete task")
	execVerbs   = text.NewLexicon("bash, shell, sh, terminal, exec, execute, run, python, interpreter, command, powershell")
	searchVerbs = text.NewLexicon("search, find, query, grep, glob, retrieve")
	readVerbs   = text.NewLexicon("get, list, read, fetch, lookup, look, check, view, show, describe, browse, open, load, inspect, recall, cat, visit")
	editNouns   = text.NewLexicon("editor, replace")
)

// Of says what sort of thing the step does.
func (a Actions) Of(step *run.Step) string {
	switch step.Kind {
	case run.Retrieval:
		return Search
	case run.MemoryRead:
		return Read
	case run.MemoryWrite:
		return Write
	case run.ToolCall:
	default:
		return Other
	}
	tool := ToolName(step)
	for _, spelling := range [...]string{step.Tool, tool} {
		if action, set := a[spelling]; set {
			return action
		}
	}
	words := text.NameWords(tool)
	switch readOnly := step.Definition != nil && step.Definition.ReadOnly; {
	case readOnly && searchVerbs.In(words):
		return Search
	case readOnly:
		return Read
	case step.IsAnswer, submitVerbs.At(words) > 0:
		return Submit
	case cue.Writes(step):
		return Write
	}
	for i := range words {
		switch {
		case searchVerbs.At(words[i:]) > 0:
			return Search
		case readVerbs.At(words[i:]) > 0:
			return Read
		case execVerbs.At(words[i:]) > 0:
			return Exec
		case editNouns.At(words[i:]) > 0:
			return Write
		}
	}
	return Other
}
