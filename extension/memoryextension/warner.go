package memoryextension

import (
	"github.com/culprit/culprit/internal/landscape/warn"
	"github.com/culprit/culprit/internal/memory/exchange"
)

var _ exchange.Warner = (*memoryExtension)(nil)

func (e *memoryExtension) Traps(tenant, service string) *warn.Traps {
	return e.memory.Traps(tenant, service)
}

func (e *memoryExtension) Warn(w exchange.Warned) { e.memory.Warn(w) }
