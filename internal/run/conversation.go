package run

import (
	"bytes"
	"cmp"
	"slices"
)

// MaxEarlierTurns is how far back a conversation is followed.
const MaxEarlierTurns = 20

// LacksHistory reports whether the models were shown earlier turns of which none was seen.
func (r *Run) LacksHistory() bool { return r.Continues && len(r.Earlier) == 0 }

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
