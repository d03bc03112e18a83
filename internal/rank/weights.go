package rank

import (
	_ "embed" // for the shipped weights
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/culprit/culprit/internal/yamlfile"
)

// Vector holds one number for each feature.
type Vector [featureCount]float64

// Weights say how much each feature counts against a step.
type Weights Vector

// Score is how strongly the features speak against a step.
func (w *Weights) Score(features *Vector) (score float64) {
	for i := range features {
		score += w[i] * features[i]
	}
	return score
}

const (
	weightsVersion = 1
	maxWeight      = 100
)

type weightsFile struct {
	Version int                 `yaml:"version"`
	Weights map[string]*float64 `yaml:"weights"`
}

//go:embed weights.yaml
var shippedFile []byte

// Shipped returns the weights that are used when the user sets none.
var Shipped = sync.OnceValue(func() *Weights {
	var file weightsFile
	if err := yamlfile.Decode(shippedFile, &file); err != nil {
		panic(err)
	}
	weights, err := file.weights()
	if err != nil {
		panic(err)
	}
	return weights
})

// ReadWeights reads a file of the kind that Weights.YAML writes.
func ReadWeights(path string) (*Weights, error) {
	var file weightsFile
	if err := yamlfile.Read(path, &file); err != nil {
		return nil, err
	}
	weights, err := file.weights()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return weights, nil
}

func (file *weightsFile) weights() (*Weights, error) {
	if file.Version != weightsVersion {
		return nil, fmt.Errorf("version must be %d, as in a file that culprit eval --fit writes", weightsVersion)
	}
	var weights Weights
	var names []string
	for _, f := range features {
		names = append(names, f.name)
	}
	for _, name := range slices.Sorted(maps.Keys(file.Weights)) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("%q is no feature; the features are %s", name, strings.Join(names, ", "))
		}
	}
	for i, name := range names {
		weight := file.Weights[name]
		if weight == nil || !(math.Abs(*weight) <= maxWeight) {
			return nil, fmt.Errorf("%s needs a weight from %d to %d; 0 switches it off", name, -maxWeight, maxWeight)
		}
		weights[i] = *weight
	}
	return &weights, nil
}

// YAML is the weights as a file, each beside what its feature means.
func (w *Weights) YAML() []byte {
	out := fmt.Appendf(nil, "# Written by culprit eval --fit. A step's score is the sum of its features, each from 0 to 1, times these weights.\n"+
		"version: %d\nweights:\n", weightsVersion)
	for i, f := range features {
		out = fmt.Appendf(out, "  %-20s %5.2f # %s\n", f.name+":", w[i], f.meaning)
	}
	return out
}
