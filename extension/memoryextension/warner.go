package memoryextension

import (
	"github.com/culprit/culprit/internal/landscape/warn"
	"github.com/culprit/culprit/internal/memory/link"
)

var _ link.Warner = (*memoryExtension)(nil)

func (e *memoryExtension) Traps(tenant, service string) *warn.Traps {
	return e.memory.Traps(tenant, service)
}

func (e *memoryExtension) Warn(w link.Warned) { e.memory.Warn(w) }
