package replay

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/fix"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/llm/wire"
	"github.com/culprit/culprit/internal/secret"
)

// proxy is the agent's model for one try: the recording until the fork, and from there the real model with the fix.
// A reply is read whole before any of it is passed on, since its end may ask for a tool that must be withheld.
type proxy struct {
	*Replayer
	rec *Recording
	fix fix.Fix
	// stopAgent ends the agent's process.
	stopAgent func()
	// probe ends the try at the first model call.
	probe bool

	// mu takes an agent's parallel calls in turn.
	mu     sync.Mutex
	script *script
	edit   *edit
	draft  *draft
	try    Try
	// requests counts all model calls, and replies the live ones that were answered.
	requests, replies int
	// turnedAway is the last other host that the agent asked for.
	turnedAway string
}

func newProxy(r *Replayer, rec *Recording, f fix.Fix, stopAgent func()) *proxy {
	return &proxy{
		Replayer: r, rec: rec, fix: f, stopAgent: stopAgent,
		script: newScript(rec, f.At), edit: &edit{Fix: f, cleaner: rec.cleaner(f), model: r.Model.Model()}, draft: newDraft(rec, f),
	}
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := readBody(w, r)
	if err != nil || !gjson.ValidBytes(body) {
		wire.Refuse(w, http.StatusBadRequest, "invalid_request_error", "the request is not JSON")
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	format := wire.Find(r.URL.Path)
	var reply []byte
	switch {
	case p.try.Outcome != "":
	case format != nil && p.probe:
		p.try.Outcome = Passed
	case format != nil:
		reply = p.answer(r, format, body)
	case strings.HasSuffix(r.URL.Path, "/embeddings") && p.Model.Provider() == llm.OpenAI:
		// They are a part of the agent's tools, so no fix applies.
		if reply, err = p.Model.Relay(r.Context(), "embeddings", r.Header, []byte(p.rec.cleaner(fix.Fix{}).cleanRequest(gjson.ParseBytes(body)))); err != nil {
			p.try.end(Broken, "the agent's embeddings failed: %v", err)
		}
		format = wire.Chat
	default:
		wire.Refuse(w, http.StatusNotFound, "not_found_error", "a replay serves only chat completions, responses, messages and embeddings")
		return
	}
	if p.try.Outcome == "" {
		format.Answer(w, body, reply)
		return
	}
	p.stopAgent()
	wire.Refuse(w, http.StatusForbidden, "permission_error", "culprit replay has ended this try")
}

// answer returns the reply, or else ends the try.
func (p *proxy) answer(r *http.Request, format *wire.Format, body []byte) []byte {
	p.requests++
	request := format.ReadRequest(body)
	recorded, departures := p.script.next(request)
	p.try.Departures = append(p.try.Departures, departures...)
	if recorded != nil {
		reply := replyOf(recorded)
		if tool, found := p.forbidden(p.rec, reply.Calls, request.Tools); found {
			p.try.Withheld = tool
			p.try.end(Broken, "before the fork, %s", withheld(tool))
		}
		return format.Render(request.Model, reply)
	}

	if p.replies > 0 {
		p.draft.observe(request.Messages)
	}
	body = p.edit.apply(format, body)
	switch hosted := p.hostedTool(body); {
	case p.try.Calls == p.rec.budget(p.fix.At):
		if p.draft.conclude(&p.try, "more was to come"); p.try.Outcome != Recurred {
			p.try.end(NewProblem, "the run had not finished after %d model calls", p.try.Calls)
		}
	case !p.edit.dropped:
		p.try.end(Broken, nothingDropped)
	case hosted != "":
		p.try.Withheld = p.rec.quote(hosted)
		p.try.end(Broken, "the provider could act on the request by itself: %s", askToAllow(p.try.Withheld))
	case gjson.GetBytes(body, "previous_response_id").Str != "" && p.requests > p.replies+1:
		p.try.end(Broken, "the agent keeps its conversation at the provider, which never saw the recorded replies")
	default:
		return p.live(r, format, body, request.Tools)
	}
	return nil
}

func (p *proxy) live(r *http.Request, format *wire.Format, body []byte, offered []llm.Tool) []byte {
	p.try.Calls++
	raw, err := p.call(r, format, body)
	if r.Context().Err() != nil {
		p.try.end(Broken, "the agent did not wait for the model's reply")
		return nil
	} else if err != nil {
		p.try.end(Broken, "%v", err)
		return nil
	}
	reply := format.ReadReply(raw)
	p.replies, p.try.Tokens = p.replies+1, p.try.Tokens+reply.Usage.Total()
	p.draft.add(reply)
	if tool, found := p.forbidden(p.rec, reply.Calls, offered); found {
		p.try.Withheld = tool
		p.draft.conclude(&p.try, withheld(tool))
	}
	for _, call := range reply.Calls {
		if strings.Contains(call.Arguments, secret.Masked) {
			p.try.end(Inconclusive, "masking removed a value that the call of %s needs", p.rec.quote(call.Tool))
		}
	}
	return raw
}

// call passes the agent's request on whole, or translates it for an endpoint that speaks the other provider's API.
func (p *proxy) call(r *http.Request, format *wire.Format, body []byte) ([]byte, error) {
	if format.Provider == p.Model.Provider() {
		raw, err := p.Model.Relay(r.Context(), format.Path, r.Header, body)
		if err == nil && !wire.IsReply(raw) {
			err = fmt.Errorf("the model's endpoint gave no reply of this API: %s", p.rec.quote(cmp.Or(gjson.GetBytes(raw, "error.message").Str, "check --model-url")))
		}
		return raw, err
	}
	request := format.ReadRequest(body)
	reply, err := p.Model.Complete(r.Context(), request)
	return format.Render(request.Model, reply), err
}

func withheld(tool string) string {
	return "a call of a real tool was withheld: " + askToAllow(tool)
}
