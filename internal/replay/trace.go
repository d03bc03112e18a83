package replay

import (
	"cmp"
	"context"
	"fmt"

	"github.com/culprit/culprit/internal/fix"
	"github.com/culprit/culprit/internal/llm"
)

// tryTrace plays the agent's part itself, for as long as the recording has the results that the model asks for.
func (r *Replayer) tryTrace(ctx context.Context, rec *Recording, f fix.Fix) (try Try) {
	messages, _ := conversation(f.At) // Checked as an obstacle.
	if f.Message != "" {
		messages = append(messages, llm.Message{Role: llm.User, Text: f.Message})
	}
	d, cleaner := newDraft(rec, f), rec.cleaner(f)
	for try.Calls < rec.budget(f.At) {
		request := rec.request(d.like, f.Note, messages, cleaner)
		if !cleaner.dropped {
			try.end(Broken, nothingDropped)
			return try
		}
		request.Temperature, request.MaxTokens = cmp.Or(f.Temperature, request.Temperature), max(f.MaxTokens, request.MaxTokens)
		reply, err := r.Model.Complete(ctx, request)
		if f.Temperature == nil && request.Temperature != nil && llm.Refuses(err, "temperature") {
			// A reasoning model takes none, whatever the framework recorded.
			request.Temperature = nil
			reply, err = r.Model.Complete(ctx, request)
		}
		try.Calls, try.Tokens = try.Calls+1, try.Tokens+reply.Usage.Total()
		if err != nil {
			try.end(Broken, "%v", err)
			return try
		}
		for i := range reply.Calls {
			reply.Calls[i].ID = cmp.Or(reply.Calls[i].ID, llm.CallID(uint32(len(messages)<<8+i)))
		}
		messages = append(messages, llm.Message{Role: llm.Assistant, Text: reply.Text, Calls: reply.Calls})

		calls, stop := d.add(reply), ""
		if d.finished {
			d.conclude(&try, "")
			return try
		}
		for _, call := range calls {
			if recorded := rec.match(call, d.position); recorded != nil {
				d.adopt(call, recorded)
				messages = append(messages, llm.Message{Role: llm.ToolResult, CallID: call.CallID, Text: rec.seen(recorded).Value})
			} else if stop == "" {
				stop = fmt.Sprintf("the model called %s with %s, for which the recording has no result", rec.quote(call.Tool), rec.quote(call.Arguments.String()))
			}
		}
		if stop != "" {
			d.conclude(&try, stop)
			return try
		}
		if d.conclude(&try, "more was to come"); try.Outcome == Recurred {
			return try
		}
	}
	try.end(NewProblem, "the run had not finished after %d model calls", try.Calls)
	return try
}
