// Package exchange is all that passes between the processor and the memory. It links no database.
package exchange

import (
	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// Memory is safe for concurrent use, and none of its methods waits for the database.
type Memory interface {
	// CheckTenancy returns an error unless the memory tells tenants apart by the same client metadata keys.
	CheckTenancy(metadataKeys []string) error
	// Advise returns what the latest snapshot knows of the run's problem.
	Advise(*Finished) Advice
	// Remember queues the run. If the queue is full, the run is dropped and counted.
	Remember(Finished)
}

// Finished is one revision of a run's verdict. All of its text is masked, except what Run holds.
type Finished struct {
	// Tenant is the values of the processor's metadata keys, as a URL query.
	Tenant  string
	Verdict verdict.Verdict
	diagnose.Detail
	Environment, Version, Task string
	// Conversation is the ConversationKey of the run's conversation.
	Conversation string

	// Run is the immutable run, so that the memory can derive masked views of its steps on its own goroutine.
	// It must never be stored as it is. The queue lets go of it first when it is short of room, so it may be nil.
	Run *run.Run
	// RunBytes is about how much memory Run keeps alive.
	RunBytes int
}

// Advice is what a verdict gains from the memory.
type Advice struct {
	Fixes, Avoid []verdict.Fix
	URL          string
	Muted        bool
}

// AddTo puts the advice on a verdict. A verdict's digest leaves advice out, so this never makes a revision.
func (a Advice) AddTo(v *verdict.Verdict) {
	v.Fixes, v.Avoid, v.URL, v.Muted = append(append([]verdict.Fix{}, a.Fixes...), v.Fixes...), a.Avoid, a.URL, a.Muted
}
