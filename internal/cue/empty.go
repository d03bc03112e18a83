package cue

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/run"
)

// IsEmpty reports whether a step's result was recorded, and holds nothing.
func IsEmpty(step *run.Step) bool {
	if step.Documents != nil {
		return len(step.Documents) == 0
	}
	return step.Output != nil && slices.Contains([]string{"", "[]", "{}", "null", "None", `""`}, strings.TrimSpace(step.Output.Value))
}
