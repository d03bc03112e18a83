// Package recent remembers the latest hashes in a fixed amount of memory.
package recent

// Set holds at least the last Half hashes, and at most twice as many. When its newer half is full the older is
// dropped, which costs nothing for each hash. It is not safe for concurrent use.
type Set struct {
	Half         int
	newer, older map[uint64]struct{}
}

// Add reports whether hashes were dropped to make room.
func (s *Set) Add(hash uint64) (dropped bool) {
	if s.newer == nil || len(s.newer) == s.Half {
		dropped = len(s.older) > 0
		s.newer, s.older = map[uint64]struct{}{}, s.newer
	}
	s.newer[hash] = struct{}{}
	return dropped
}

// Has reports whether hash is still remembered.
func (s *Set) Has(hash uint64) bool {
	_, inNewer := s.newer[hash]
	_, inOlder := s.older[hash]
	return inNewer || inOlder
}
