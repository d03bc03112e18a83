package queue

import (
	"sync"
	"time"
)

// Spending is the tokens of one day.
type Spending struct {
	// Day is its midnight, UTC.
	Day    time.Time `json:"day"`
	Tokens int       `json:"tokens"`
}

// Ledger keeps the spending through a restart. Its methods are called one at a time.
type Ledger interface {
	// Read is called once, before the first call.
	Read() Spending
	// Write is told of each change, and of a call's estimate before the call is made.
	Write(Spending)
}

// budget has a call reserve its estimate first, so that calls under way cannot overspend together.
type budget struct {
	perDay int
	// ledger may be nil.
	ledger Ledger

	mu    sync.Mutex
	spent Spending
}

// reserve returns nil if too little is left, and otherwise the function that settles what the call cost.
func (b *budget) reserve(estimate int) (settle func(cost int)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.spent.Day.IsZero() && b.ledger != nil {
		b.spent = b.ledger.Read()
	}
	day := time.Now().UTC().Truncate(24 * time.Hour)
	if !day.Equal(b.spent.Day) {
		b.spent = Spending{Day: day}
	}
	if estimate > b.perDay-b.spent.Tokens {
		return nil
	}
	b.charge(estimate)
	return func(cost int) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if day.Equal(b.spent.Day) {
			b.charge(min(cost, b.perDay) - estimate)
		}
	}
}

func (b *budget) charge(tokens int) {
	if b.spent.Tokens += tokens; b.ledger != nil {
		b.ledger.Write(b.spent)
	}
}
