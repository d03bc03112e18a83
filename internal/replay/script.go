package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
)

// script is the recorded model calls that an agent has yet to make, up to the fork.
type script struct {
	rec  *Recording
	fork *run.Step
	// earlier are the calls of the conversation's earlier turns, which the agent may or may not go through again.
	earlier, left []scripted
	instructions  *run.Text
}

// scripted is a recorded call, and the messages that were new to it.
type scripted struct {
	step *run.Step
	news []llm.Message
}

func newScript(rec *Recording, fork *run.Step) *script {
	calls := func(steps []*run.Step) (calls []scripted) {
		for _, step := range steps {
			if step == fork || step.Kind == run.ModelCall && step.Error == nil {
				messages, _ := conversation(step) // What is there is enough to compare.
				calls = append(calls, scripted{step, slices.Clone(news(messages))})
			}
		}
		return calls
	}
	s := &script{rec: rec, fork: fork, left: calls(rec.Run.Steps[:fork.Number])}
	for _, turn := range rec.Run.Earlier {
		s.earlier = append(s.earlier, calls(turn.Steps)...)
	}
	return s
}

// next returns the recorded call that answers a request, or nil from the fork on. Calls are known by their messages,
// since parallel ones come in any order. A request like none of them gets the next in line.
func (s *script) next(request llm.Request) (recorded *run.Step, departures []string) {
	if len(s.left) == 0 {
		return nil, nil
	}
	sent := news(request.Messages)
	alike := func(c scripted) bool { return slices.EqualFunc(c.news, sent, sameContent) }
	if i := slices.IndexFunc(s.earlier, alike); i >= 0 && !alike(s.left[0]) {
		recorded, s.earlier = s.earlier[i].step, s.earlier[i+1:]
		return recorded, nil
	}
	i := max(0, slices.IndexFunc(s.left, alike))
	taken := s.left[i]
	departures = s.compare(taken, request, sent)
	if s.left, s.earlier = slices.Delete(s.left, i, i+1), nil; taken.step != s.fork {
		return taken.step, departures
	}
	for _, skipped := range s.left {
		departures = append(departures, fmt.Sprintf("step %d: the agent did not make this call", skipped.step.Number))
	}
	s.left = nil
	return nil, departures
}

func (s *script) compare(c scripted, request llm.Request, sent []llm.Message) (departures []string) {
	differs := func(what, was, is string) {
		// Both are shown from shortly before the first difference.
		const lead, longest = 20, 100
		same := 0
		for same < min(len(was), len(is)) && was[same] == is[same] {
			same++
		}
		excerpt := func(text string) string { return s.rec.masker.Excerpt(text, max(0, same-lead), len(text), longest) }
		departures = append(departures, fmt.Sprintf("step %d: %s was %q, and is now %q", c.step.Number, what, excerpt(was), excerpt(is)))
	}
	if was := c.step.Instructions; was != nil && was != s.instructions {
		var is string
		for _, m := range request.Messages {
			if m.Role == llm.System {
				is = paragraphs(is, m.Text)
			}
		}
		if s.instructions = was; !strings.Contains(squeeze(is), squeeze(was.Value)) {
			differs("the system prompt", was.Value, is)
		}
	}
	for i := 0; c.step.Input != nil && i < max(len(c.news), len(sent)); i++ {
		was, is := at(c.news, i), at(sent, i)
		if !sameContent(was, is) {
			differs(map[bool]string{true: "a tool's result", false: "a message"}[cmp.Or(was.Role, is.Role) == llm.ToolResult], was.Text, is.Text)
			break
		}
	}
	return departures
}

// news is what follows the model's own last message, without instructions.
func news(messages []llm.Message) (fresh []llm.Message) {
	for _, m := range messages {
		if m.Role == llm.Assistant {
			fresh = nil
		} else if m.Role != llm.System {
			fresh = append(fresh, m)
		}
	}
	return fresh
}

func at(messages []llm.Message, i int) llm.Message {
	if i < len(messages) {
		return messages[i]
	}
	return llm.Message{}
}

func sameContent(a, b llm.Message) bool {
	return squeeze(a.Text) == squeeze(b.Text) || payload.Digest(&run.Text{Value: a.Text}) == payload.Digest(&run.Text{Value: b.Text})
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

// replyOf is not masked: it goes back to the agent that recorded it, whose tools need the real values.
func replyOf(step *run.Step) llm.Reply {
	reply := llm.Reply{
		Text: step.Output.String(), Truncated: step.Finish == run.FinishLength, Refused: step.Finish == run.FinishFiltered,
		Usage: llm.Usage{InputTokens: step.InputTokens, OutputTokens: step.OutputTokens},
	}
	for _, call := range step.Calls {
		reply.Calls = append(reply.Calls, llm.Call{ID: call.ID, Tool: call.Tool, Arguments: cmp.Or(call.Arguments.String(), "{}")})
	}
	return reply
}
