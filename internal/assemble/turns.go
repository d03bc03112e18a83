package assemble

import (
	"slices"

	"github.com/culprit/culprit/internal/assemble/deliver"
	"github.com/culprit/culprit/internal/run"
)

// maxTurns bounds the work for each run when an application gives all of its traffic one conversation id.
const maxTurns = 256

// conversation keys the turns that belong together. The zero value is none.
type conversation struct {
	tenant      deliver.Tenant
	service, id string
}

func conversationOf(tenant deliver.Tenant, r *run.Run) conversation {
	if r == nil || r.Thread() == "" {
		return conversation{}
	}
	return conversation{tenant: tenant, service: r.Service, id: r.Thread()}
}

func (b *buffer) indexTurn(e *entry) {
	c := e.summary.conversation
	if c == e.conversation {
		return
	}
	b.dropTurn(e)
	if c == (conversation{}) {
		return
	}
	turns := b.turns[c]
	if len(turns) == maxTurns {
		b.monitor.LimitHit(LimitTurns)
		turns = slices.Delete(turns, 0, 1)
	}
	e.conversation, b.turns[c] = c, append(turns, e)
}

func (b *buffer) dropTurn(e *entry) {
	turns := slices.DeleteFunc(b.turns[e.conversation], func(turn *entry) bool { return turn == e })
	if len(turns) == 0 {
		delete(b.turns, e.conversation)
	} else {
		b.turns[e.conversation] = turns
	}
	e.conversation = conversation{}
}

func (b *buffer) turnsOf(c conversation) []*entry {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.turns[c])
}

// otherTurns returns the runs of r's conversation that have ended and are still remembered, without e's own.
func (a *Assembler) otherTurns(e *entry, r *run.Run) []*run.Run {
	find := func(thread string) []*run.Run { return a.turnsUnder(conversation{e.key.tenant, r.Service, thread}, e) }
	if r.Conversation == "" {
		return r.Chain(find)
	}
	return find(r.Conversation)
}

func (a *Assembler) turnsUnder(c conversation, e *entry) (turns []*run.Run) {
	for _, other := range a.buffer.turnsOf(c) {
		if other == e {
			continue
		}
		if turn := a.asTurn(other); conversationOf(other.key.tenant, turn) == c {
			turns = append(turns, turn)
		}
	}
	return turns
}
