package payload

// slab hands out items in small blocks. The garbage collector marks every open run on each cycle, and its work goes by
// the number of objects and pointers, not by bytes.
type slab[T any] struct {
	blocks []*[blockItems]T
	count  uint32
}

const blockItems = 4

func (s *slab[T]) add(item T) *T {
	if s.count%blockItems == 0 {
		s.blocks = append(s.blocks, new([blockItems]T))
	}
	added := s.at(s.count)
	*added = item
	s.count++
	return added
}

func (s *slab[T]) at(i uint32) *T { return &s.blocks[i/blockItems][i%blockItems] }

// table is a slab whose items are found by hash. Its map holds no pointer, so the collector passes over it.
type table[T any] struct {
	items  slab[T]
	places map[uint64]uint32
}

// get returns nil for a hash that was not put.
func (t *table[T]) get(hash uint64) *T {
	if i, ok := t.places[hash]; ok {
		return t.items.at(i)
	}
	return nil
}

func (t *table[T]) put(hash uint64, item T) *T {
	put(&t.places, hash, t.items.count)
	return t.items.add(item)
}

// put makes the map on first use, since most traces leave most maps empty.
func put[K comparable, V any](m *map[K]V, key K, value V) V {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
	return value
}
