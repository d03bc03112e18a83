// Package fit finds the ranker's weights from labelled runs. Only the command links it.
package fit

import (
	"math"

	"github.com/culprit/culprit/internal/rank"
)

// Example is one failed run: the features of its candidates, and which of them are right to blame.
type Example struct {
	Set      string
	Features []rank.Vector
	Right    []bool
}

const (
	// penalty pulls each weight towards its prior, with the force of this many runs.
	penalty = 4.0

	rounds   = 300
	stride   = 1.0
	momentum = 0.9
)

// Weights maximises the likelihood that a softmax over each run's scores picks a right candidate.
// The same examples in the same order give the same weights.
func Weights(examples []Example) *rank.Weights {
	shares := shares(examples)
	prior := rank.Prior()
	weights, velocity := prior, rank.Weights{}
	for range rounds {
		var gradient rank.Vector
		for i, example := range examples {
			example.addGradient(&gradient, &weights, shares[i])
		}
		for f := range weights {
			velocity[f] = momentum*velocity[f] + stride*(gradient[f]-penalty*(weights[f]-prior[f]))/(float64(len(examples))+penalty)
			weights[f] += velocity[f]
		}
	}
	// Rounded as in the file, so that what is measured is what is written.
	for f, weight := range weights {
		weights[f] = float64(int(math.Round(weight*100))) / 100
	}
	return &weights
}

// shares lets a set count by the square root of its size, so that a large one does not drown the others. Their mean is 1.
func shares(examples []Example) []float64 {
	sizes := map[string]float64{}
	for _, example := range examples {
		sizes[example.Set]++
	}
	shares, total := make([]float64, len(examples)), 0.0
	for i, example := range examples {
		shares[i] = 1 / math.Sqrt(sizes[example.Set])
		total += shares[i]
	}
	for i := range shares {
		shares[i] *= float64(len(examples)) / total
	}
	return shares
}

func (e Example) addGradient(gradient *rank.Vector, weights *rank.Weights, share float64) {
	odds := make([]float64, len(e.Features))
	var all, right float64
	for i := range e.Features {
		odds[i] = math.Exp(weights.Score(&e.Features[i]))
		if all += odds[i]; e.Right[i] {
			right += odds[i]
		}
	}
	for i := range e.Features {
		pull := -odds[i] / all
		if e.Right[i] {
			pull += odds[i] / right
		}
		for f, value := range &e.Features[i] {
			gradient[f] += share * pull * value
		}
	}
}
