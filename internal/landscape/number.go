package landscape

import (
	"encoding/json"
	"math"
)

// Number is a figure that the data may leave undefined. It is then NaN, and null in JSON.
type Number float64

// Undefined is the figure of too little data.
func Undefined() Number { return Number(math.NaN()) }

// Defined reports whether there is a figure.
func (n Number) Defined() bool { return !math.IsNaN(float64(n)) && !math.IsInf(float64(n), 0) }

// MarshalJSON rounds to six decimals.
func (n Number) MarshalJSON() ([]byte, error) {
	if !n.Defined() {
		return []byte("null"), nil
	}
	// Adding zero turns -0 into 0.
	return json.Marshal(math.Round(float64(n)*1e6)/1e6 + 0)
}
