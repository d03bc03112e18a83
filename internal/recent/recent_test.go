package recent

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSetKeepsBetweenOneAndTwoHalves(t *testing.T) {
	s := Set{Half: 10}
	for hash := range uint64(31) {
		assert.Equal(t, hash == 20 || hash == 30, s.Add(hash), hash)
	}
	assert.True(t, s.Has(20))
	assert.False(t, s.Has(19))
}
