package payload

import (
	"hash/maphash"
	"strings"
	"sync/atomic"

	"github.com/culprit/culprit/internal/run"
)

// Common lets stores share what every run of an agent repeats, its instructions, tools and names, so that they are
// parsed and kept once. It holds at most about 8 MiB. The zero value is ready, and it is safe for concurrent use.
type Common struct {
	instructions recent[*run.Text]
	toolsets     recent[*run.Toolset]
	names        [nameSlots]atomic.Pointer[string]
}

const (
	recentSlots        = 32
	maxSharedBytes     = 128 << 10
	nameSlots          = 1024
	maxSharedNameBytes = 64
)

// recent remembers the last value for each slot.
type recent[T any] [recentSlots]atomic.Pointer[remembered[T]]

type remembered[T any] struct {
	hash  uint64
	value T
}

// Tenants share the slots, so none may be able to work out a hash.
var recentSeed = maphash.MakeSeed()

// get returns what read makes of raws in a store of its own.
func (r *recent[T]) get(common *Common, read func(*Store) T, raws ...string) T {
	var hash uint64
	size := 0
	for _, raw := range raws {
		hash, size = hash*31+maphash.String(recentSeed, raw), size+len(raw)
	}
	slot := &r[hash%recentSlots]
	if known := slot.Load(); known != nil && known.hash == hash {
		return known.value
	}
	value := read(&Store{Common: common})
	if size <= maxSharedBytes {
		slot.Store(&remembered[T]{hash, value})
	}
	return value
}

func (c *Common) name(name string) string {
	slot := &c.names[maphash.String(recentSeed, name)%nameSlots]
	if known := slot.Load(); known != nil && *known == name {
		return *known
	}
	own := strings.Clone(name)
	slot.Store(&own)
	return own
}

func (s *Store) common() *Common {
	if s.Common == nil {
		s.Common = new(Common)
	}
	return s.Common
}

// adopt returns this store's text for one of another's. Only the bytes are shared, so that no result can depend on
// which runs were read before.
func (s *Store) adopt(t *run.Text) *run.Text {
	if t == nil {
		return nil
	}
	if known := s.texts.get(t.Hash); known != nil {
		return known
	}
	return s.keep(*t)
}

func (s *Store) adoptTools(other *run.Toolset) *run.Toolset {
	tools, copies := make([]*run.Tool, len(other.Tools)), make([]run.Tool, len(other.Tools))
	for i, tool := range other.Tools {
		own := &copies[i]
		*own = *tool
		own.Description, own.Schema = s.adopt(tool.Description), s.adopt(tool.Schema)
		tools[i], s.size = own, s.size+len(tool.Name)
	}
	return run.NewToolset(tools, other.Incomplete)
}
