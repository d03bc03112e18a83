package eval

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/culprit/culprit/internal/yamlfile"
)

// Floors are the bounds that figures must keep, by set and then by column.
type Floors struct {
	AtLeast map[string]map[string]float64 `yaml:"at_least"`
	AtMost  map[string]map[string]float64 `yaml:"at_most"`
}

// ReadFloors reads a YAML file.
func ReadFloors(path string) (floors Floors, err error) {
	if err = yamlfile.Read(path, &floors); err == nil && len(floors.AtLeast)+len(floors.AtMost) == 0 {
		err = fmt.Errorf("%s sets no bound under at_least or at_most", path)
	}
	return floors, err
}

// Breaches says which figures are out of bounds. One that was not measured is too.
func (f Floors) Breaches(tables []Table) (breaches []string) {
	measured := map[[2]string]float64{}
	for _, table := range tables {
		for _, row := range table.Rows {
			for _, figure := range row.Figures {
				measured[[2]string{row.Name, figure.Name}] = math.Round(figure.Value*10) / 10
			}
		}
	}
	check := func(bounds map[string]map[string]float64, side string, sign float64) {
		for _, set := range slices.Sorted(maps.Keys(bounds)) {
			for _, column := range slices.Sorted(maps.Keys(bounds[set])) {
				value, found := measured[[2]string{set, column}]
				if bound := bounds[set][column]; !found || math.IsNaN(value) {
					breaches = append(breaches, fmt.Sprintf("%s: %s has a bound, but was not measured", set, column))
				} else if !(sign*value >= sign*bound) {
					breaches = append(breaches, fmt.Sprintf("%s: %s is %.1f, and must be at %s %v", set, column, value, side, bound))
				}
			}
		}
	}
	check(f.AtLeast, "least", 1)
	check(f.AtMost, "most", -1)
	return breaches
}
