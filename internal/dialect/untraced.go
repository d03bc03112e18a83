package dialect

import (
	"slices"
	"sort"
	"strings"

	"github.com/culprit/culprit/internal/run"
)

// placeOtherSpans lets spans that are no steps speak for the tool calls that have no span of their own.
func (w *weaver) placeOtherSpans(t *Trace) {
	unspanned := map[request][]*run.Step{}
	for _, step := range w.run.Steps {
		if step.Caller != nil && !w.spanned[step] {
			key := request{model: step.Caller, tool: toolKey(step.Tool)}
			unspanned[key] = append(unspanned[key], step)
		}
	}
	if len(unspanned) == 0 {
		return
	}
	records := slices.Clone(t.records)
	for _, span := range t.plain {
		records = append(records, &record{id: span.id, start: span.start, end: span.end, name: span.name})
	}
	slices.SortFunc(records, inOrder)
	var failed []*record
	for _, rec := range records {
		if rec.step != nil || rec.isRoot {
			continue
		}
		if step := w.requestNamed(rec, unspanned); step != nil {
			w.attach(step, &run.Step{
				Kind: run.ToolCall, SpanID: rec.id, Name: rec.name, Agent: step.Agent,
				Start: rec.start.AsTime(), End: rec.end.AsTime(), Error: rec.failure,
			})
		} else if rec.failure != nil && rec.role == roleContainer {
			failed = append(failed, rec)
		}
	}
	// A turn of the agent's loop that failed, though its model call and tools did not, failed to run what was asked.
	tried := map[*run.Step]bool{}
	for _, rec := range slices.Backward(failed) {
		model := w.modelBefore(int64(rec.end))
		if model == nil || tried[model] || model.Start.Before(rec.start.AsTime()) || model.Error != nil {
			continue
		}
		tried[model] = true
		if slices.ContainsFunc(model.Callees, func(s *run.Step) bool { return s.Error != nil }) {
			continue
		}
		var suspects []*run.Step
		for _, step := range model.Callees {
			if !w.spanned[step] {
				suspects = append(suspects, step)
			}
		}
		// Among calls made side by side, only the error's own words can tell which one it is about.
		for _, step := range suspects {
			if message := rec.failure.Message.String(); namesTool(message, step.Tool) || (len(suspects) == 1 && (len(model.Calls) == 0 || strings.Contains(strings.ToLower(message), "tool"))) {
				step.Error = rec.failure
			}
		}
	}
}

func namesTool(message, tool string) bool {
	const window = 512
	return tool != "" && strings.Contains(message[:min(len(message), window)], tool)
}

// modelBefore is the last model call that began before the given time.
func (w *weaver) modelBefore(nanos int64) *run.Step {
	i := sort.Search(len(w.models), func(i int) bool { return w.models[i].Start.UnixNano() >= nanos })
	if i == 0 {
		return nil
	}
	return w.models[i-1]
}

// requestNamed finds the call with no span that a span of no known kind is named after.
func (w *weaver) requestNamed(rec *record, unspanned map[request][]*run.Step) *run.Step {
	model := w.modelBefore(int64(rec.start))
	if model == nil || rec.role == roleAgent {
		return nil
	}
	for _, name := range [...]string{rec.name, rec.name[strings.LastIndexAny(rec.name, " .:/")+1:]} {
		key := request{model: model, tool: toolKey(name)}
		if queue := unspanned[key]; len(queue) > 0 {
			unspanned[key] = queue[1:]
			return queue[0]
		}
	}
	return nil
}
