package exchange

import (
	"github.com/culprit/culprit/internal/landscape/warn"
	"github.com/culprit/culprit/internal/verdict"
)

// Warner is the memory's part in early warning. It is safe for concurrent use, and never waits for the database.
type Warner interface {
	// Traps returns those of the latest snapshot for a service.name, or nil.
	Traps(tenant, service string) *warn.Traps
	// Warn makes a warning available to the run's harness.
	Warn(Warned)
}

// Warned is an early warning, and whose it is.
type Warned struct {
	Tenant string
	// Conversation is a Key.
	Conversation string
	Record       verdict.Verdict
}
