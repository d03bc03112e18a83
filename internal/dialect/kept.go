package dialect

import (
	"cmp"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
)

// keptHistory is what a trace tells of messages that the provider keeps, and that no span shows.
type keptHistory struct {
	// first is the earliest mention of a response or conversation to go on from, and last the latest response.
	first, last   mention
	providerTools bool
}

type mention struct {
	at pcommon.Timestamp
	id string
}

func (m mention) before(other mention) bool {
	return cmp.Or(cmp.Compare(m.at, other.at), cmp.Compare(m.id, other.id)) < 0
}

func (h *keptHistory) goesOnFrom(m mention) {
	if m.id != "" && (h.first.id == "" || m.before(h.first)) {
		h.first = m
	}
}

// previousResponse allows for frameworks that give the last response's id as the conversation's.
func (f *fields) previousResponse() string {
	if conversation := f.name(fieldConversation); payload.IsKeptResponse(conversation) {
		return conversation
	}
	return f.name(fieldPreviousResponse)
}

func (h *keptHistory) addCall(rec *record, f *fields, kept string, store *payload.Store) {
	h.goesOnFrom(mention{rec.start, kept})
	reply, _ := f.text(fieldOutput)
	h.providerTools = h.providerTools || payload.UsedProviderTools(reply)
	if own := (mention{rec.start, cmp.Or(rec.responseID, payload.ResponseID(reply))}); payload.IsKeptResponse(own.id) && h.last.before(own) {
		h.last = mention{own.at, store.Name(own.id)}
	}
}

func (h *keptHistory) describe(r *run.Run) {
	r.Response, r.ProviderTools = h.last.id, h.providerTools || mayHideTools(r)
	// Later calls go on from the run's own responses.
	i := slices.IndexFunc(r.Steps, func(s *run.Step) bool { return s.Kind == run.ModelCall })
	if r.Continues = h.first.id != "" && i >= 0 && !h.first.at.AsTime().After(r.Steps[i].Start); !r.Continues {
		return
	}
	if payload.IsKeptConversation(h.first.id) {
		r.Conversation = cmp.Or(r.Conversation, h.first.id)
	} else {
		r.Previous = h.first.id
	}
}

// mayHideTools reports whether an SDK may have run tools unseen. Handed functions in place of definitions, Google's
// calls them itself, and some instrumentation then records their names and nothing more.
func mayHideTools(r *run.Run) bool {
	last := r.Last(run.ModelCall)
	return last != nil && last.Offered != nil && strings.HasPrefix(last.Name, "generate_content") && r.Last(run.ToolCall) == nil &&
		!slices.ContainsFunc(last.Offered.Tools, func(tool *run.Tool) bool { return tool.Schema != nil || tool.Description != nil })
}
