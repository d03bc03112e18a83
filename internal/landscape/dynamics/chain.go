package dynamics

import (
	"slices"

	"gonum.org/v1/gonum/mat"
)

// The two ends are the first states of every chain.
const (
	success = iota
	failure
	ends
)

func endOf(good bool) int {
	if good {
		return success
	}
	return failure
}

func countMoves(states int, paths [][]int) *mat.Dense {
	counts := mat.NewDense(states, states, nil)
	for _, path := range paths {
		for i := 1; i < len(path); i++ {
			counts.Set(path[i-1], path[i], counts.At(path[i-1], path[i])+1)
		}
	}
	return counts
}

// kernel turns counts into chances, after adding smoothing to each. Nothing leaves an end.
func kernel(counts *mat.Dense, smoothing float64) *mat.Dense {
	states, _ := counts.Dims()
	k := mat.NewDense(states, states, nil)
	k.Set(success, success, 1)
	k.Set(failure, failure, 1)
	for i := ends; i < states; i++ {
		total := mat.Sum(counts.RowView(i)) + smoothing*float64(states)
		for j := 0; j < states && total > 0; j++ {
			k.Set(i, j, (counts.At(i, j)+smoothing)/total)
		}
	}
	return k
}

// expect returns, for each state, the expected sum of gain over the states visited until one is outside open.
// It is nil if there is no single answer.
func expect(k *mat.Dense, open []int, gain func(state int) float64) []float64 {
	states, _ := k.Dims()
	values := make([]float64, states)
	if len(open) == 0 {
		return values
	}
	system, gains := mat.NewDense(len(open), len(open), nil), mat.NewVecDense(len(open), nil)
	for i, from := range open {
		for j, to := range open {
			system.Set(i, j, -k.At(from, to))
		}
		system.Set(i, i, 1-k.At(from, from))
		gains.SetVec(i, gain(from))
	}
	var solved mat.VecDense
	if solved.SolveVec(system, gains) != nil {
		return nil
	}
	for i, state := range open {
		values[state] = solved.AtVec(i)
	}
	return values
}

// committor is each state's chance of ending in success.
func committor(k *mat.Dense) []float64 {
	return expect(k, inner(k, func(int) bool { return true }), func(state int) float64 { return k.At(state, success) })
}

// inner lists the states that are no end and that match.
func inner(k *mat.Dense, match func(state int) bool) (states []int) {
	count, _ := k.Dims()
	for state := ends; state < count; state++ {
		states = append(states, state)
	}
	return slices.DeleteFunc(states, func(state int) bool { return !match(state) })
}
