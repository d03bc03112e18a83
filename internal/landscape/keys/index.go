package keys

import "slices"

// Index finds how alike one set is to each of many, by weighted Jaccard similarity. It is safe for concurrent use.
type Index struct {
	weights Weights
	holders map[string][]int32
	totals  []float64
}

// NewIndex indexes sets by their keys.
func NewIndex(sets []Set, weights Weights) *Index {
	x := &Index{weights: weights, holders: map[string][]int32{}, totals: make([]float64, len(sets))}
	for i, set := range sets {
		for _, key := range set {
			x.totals[i] += weights.Of(key)
			x.holders[key] = append(x.holders[key], int32(i))
		}
	}
	return x
}

// Similarities returns, for each indexed set, the weight of the keys that it shares with set over the weight of the
// keys of either. It reuses buffer if that is large enough.
func (x *Index) Similarities(set Set, buffer []float64) []float64 {
	shared := slices.Grow(buffer[:0], len(x.totals))[:len(x.totals)]
	clear(shared)
	total := 0.0
	// Sums go in key order, so that a to b and b to a agree to the last bit.
	for _, key := range set {
		weight := x.weights.Of(key)
		total += weight
		for _, i := range x.holders[key] {
			shared[i] += weight
		}
	}
	if total > 0 {
		for i, both := range shared {
			shared[i] = both / (total + x.totals[i] - both)
		}
	}
	return shared
}
