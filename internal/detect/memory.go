package detect

import (
	"fmt"
	"slices"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// memory finds a read of the agent's memory that disagrees with an earlier write, in this turn or an earlier one.
var memory = &Detector{Name: "memory", needs: []need{needRecords}, check: func(c *Case, _ float64) {
	const recentWrites = 16
	var writes []*run.Step
	if !slices.ContainsFunc(c.Run.Steps, usesMemory) {
		return
	}
	for _, turn := range c.Run.Earlier {
		for _, step := range turn.Steps {
			if usesMemory(step) && cue.Writes(step) && step.Error == nil {
				writes = append(writes, step)
			}
		}
	}
	for _, step := range c.Run.Steps {
		switch {
		case !usesMemory(step) || !c.Failures.Worked(step):
		case c.Writes(step):
			writes = append(writes, step)
		case step.Output != nil:
			c.checkRead(step, writes[max(0, len(writes)-recentWrites):])
		}
	}
}}

var (
	memoryNames = text.NewLexicon("memory, memories, remember, recall")
	forgetting  = text.NewLexicon("delete, forget, remove, clear")
	keyNames    = text.NewLexicon("key, name, topic, field, slot")
	valueNames  = text.NewLexicon("value, content, text, fact, memory")
)

func usesMemory(step *run.Step) bool {
	return step.Kind == run.MemoryRead || step.Kind == run.MemoryWrite || (step.Kind == run.ToolCall && memoryNames.In(text.NameWords(step.Tool)))
}

func (c *Case) checkRead(read *run.Step, writes []*run.Step) {
	for _, write := range slices.Backward(writes) {
		// By the conventions, a write's records are where other steps have their result.
		stored := write.Arguments
		if write.Kind == run.MemoryWrite && (stored == nil || (write.Output != nil && len(write.Output.Value) > len(stored.Value))) {
			stored = write.Output
		}
		related, agrees := c.compareMemory(stored, read)
		if !related {
			continue
		}
		if !agrees && !forgetting.In(text.NameWords(write.Name)) {
			c.report(Finding{
				Step: read, Symptom: c.Run.AnswerStep, Weight: Soft, Fault: verdict.FaultTool, Problem: read.Tool,
				Summary: Title(read) + " disagrees with what was stored before",
				Evidence: []string{
					fmt.Sprintf("%s stored %s", c.tool(write), c.quote(stored.String())),
					fmt.Sprintf("step %d read back %s", read.Number, c.quote(read.Output.Value)),
				},
			})
		}
		return // Only the latest write on a subject counts.
	}
}

// compareMemory tells whether a read is about what was stored, by key or by wording, and if so whether it agrees.
func (c *Case) compareMemory(stored *run.Text, read *run.Step) (related, agrees bool) {
	got := c.Doc(read.Output)
	field := func(t *run.Text, names *text.Lexicon) string {
		fields := c.Arguments(t)
		if i := slices.IndexFunc(fields, func(a flow.Argument) bool { return a.Is(names) }); i >= 0 {
			return fields[i].Value
		}
		return ""
	}
	value := field(stored, valueNames)
	if key := field(stored, keyNames); key != "" && value != "" && key == field(read.Arguments, keyNames) {
		return true, text.Phrase(value).In(got.Words)
	}
	if value == "" {
		value = stored.String()
	}
	const fewestWords, longest = 3, 400
	wrote, shared, subject := text.Scan(value[:min(len(value), longest)]), 0, 0
	for _, w := range wrote.Words {
		if w.Shape&text.Digit == 0 {
			if subject++; slices.ContainsFunc(got.Words, func(other text.Word) bool { return other.Hash == w.Hash }) {
				shared++
			}
		}
	}
	if replacesName(wrote, got) {
		return true, false
	}
	if shared < fewestWords || 4*shared < 3*subject {
		return false, false
	}
	for _, v := range wrote.Values {
		if !slices.ContainsFunc(got.Values, v.Same) && slices.ContainsFunc(got.Values, func(other text.Value) bool { return other.Kind == v.Kind }) {
			return true, false
		}
	}
	return true, true
}

// singular phrases are followed by something that a subject has only one of.
var singular = text.NewLexicon("name is, lives in, based in, works at, works for, born in")

// replacesName reports whether got has the stored sentence, up to such a phrase, only with another ending.
func replacesName(wrote, got *text.Doc) bool {
	match, found := singular.Find(wrote.Words)
	next := match.First + match.Count
	if !found || next == len(wrote.Words) {
		return false
	}
	return text.Phrase(wrote.Raw[:match.End]).In(got.Words) && !text.Phrase(wrote.Raw[match.End:]).In(got.Words) &&
		!text.Phrase(wrote.Raw[:wrote.Words[next].End()]).In(got.Words)
}
