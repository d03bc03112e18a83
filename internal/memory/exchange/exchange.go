// Package exchange is all that passes between the processor and the memory. It links no database.
package exchange

import (
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// Extension is what a processor looks for when it starts.
type Extension interface {
	// Join returns an error unless the memory tells tenants apart as the processor does.
	Join(Processor) (Memory, error)
}

// Processor is what the memory needs to know of one that feeds it.
type Processor struct {
	ID           string
	MetadataKeys []string
	// Settings are those with which the memory diagnoses an upload, and masks what people type.
	Settings engine.Config
	// Revise sends a verdict down the pipeline without waiting, and reports whether there was room for it.
	Revise func(Revision) bool
}

// Revision is the verdict that follows from a person's word on a run.
type Revision struct {
	Tenant   string
	Resource pcommon.Resource
	Verdict  verdict.Verdict
}

// Memory is safe for concurrent use, and none of its methods waits for the database.
type Memory interface {
	// Advise returns what the latest snapshot knows of the run's problem.
	Advise(*Finished) Advice
	// Remember queues masked copies of what is kept of the run. If the queue is full, the run is dropped and counted.
	Remember(Finished)
}

// Finished is one revision of a run's verdict. All of its text is masked, except what Run holds.
type Finished struct {
	// Tenant is the values of the processor's metadata keys, as a URL query.
	Tenant  string
	Verdict verdict.Verdict
	diagnose.Detail
	Environment, Version string
	// Conversation is the Key of the run's conversation.
	Conversation string
	// Run may be nil. No reference to it outlasts the call that it is given to.
	Run *run.Run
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
