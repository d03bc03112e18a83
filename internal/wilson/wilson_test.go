package wilson

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestInterval(t *testing.T) {
	low, high := Interval(4, 5)
	assert.InDelta(t, 0.3755, low, 1e-4)
	assert.InDelta(t, 0.9638, high, 1e-4)
}
