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

// Ledger keeps the spending through a restart. The zero value keeps nothing.
type Ledger struct {
	// Opening is what had been spent at the start.
	Opening Spending
	// Write is told of each change in turn, and of a call's estimate before the call is made.
	Write func(Spending)
}

// budget has a call reserve its estimate first, so that calls under way cannot overspend together.
type budget struct {
	perDay int
	write  func(Spending)

	mu    sync.Mutex
	spent Spending
}

// reserve returns nil if too little is left, and otherwise the function that settles what the call cost.
func (b *budget) reserve(estimate int) (settle func(cost int)) {
	b.mu.Lock()
	defer b.mu.Unlock()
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
	if b.spent.Tokens += tokens; b.write != nil {
		b.write(b.spent)
	}
}
