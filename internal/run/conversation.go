package run

import (
	"bytes"
	"cmp"
	"slices"
)

// MaxEarlierTurns is how far back a conversation is followed.
const MaxEarlierTurns = 20

// LacksHistory reports whether the models were shown turns or results that were not seen.
func (r *Run) LacksHistory() bool {
	if len(r.Earlier) > 0 {
		return r.ProviderTools || r.LostResults || (r.Conversation == "" && r.Earlier[0].Continues)
	}
	return r.ProviderTools || r.LostResults || r.Continues
}

// Thread is the name under which later turns look for the run. It is empty if none can.
func (r *Run) Thread() string { return cmp.Or(r.Conversation, r.Response) }

// Chain returns the turns that led to a run of no conversation. Each names the response of the one before,
// which find looks up as a Thread.
func (r *Run) Chain(find func(thread string) []*Run) (turns []*Run) {
	for r.Previous != "" && len(turns) < MaxEarlierTurns {
		found := find(r.Previous)
		if len(found) == 0 || !found[0].Start.Before(r.Start) {
			break
		}
		r = found[0]
		turns = append(turns, r)
	}
	return turns
}

// Following returns a copy of r whose Earlier holds the latest of the turns that began before it.
func (r *Run) Following(turns []*Run) *Run {
	joined := *r
	joined.Earlier = nil
	for _, turn := range turns {
		if turn.Start.Before(r.Start) && turn.TraceID != r.TraceID {
			joined.Earlier = append(joined.Earlier, turn)
		}
	}
	slices.SortFunc(joined.Earlier, func(a, b *Run) int {
		return cmp.Or(a.Start.Compare(b.Start), bytes.Compare(a.TraceID[:], b.TraceID[:]))
	})
	joined.Earlier = joined.Earlier[max(0, len(joined.Earlier)-MaxEarlierTurns):]
	return &joined
}
