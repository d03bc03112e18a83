package dialect

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryDialectHasAHintAndKeysOfItsOwn(t *testing.T) {
	assert.NotZero(t, dialectSet(1)<<len(registry), "dialectSet needs a bit for each dialect and the user's own")
	taken := map[string]bool{}
	for i, d := range registry {
		assert.NotEmpty(t, d.hint, "dialect %d does not say how to switch content on", i)
		for _, names := range d.keys {
			for _, key := range names {
				assert.False(t, taken[key], "%s is listed twice, and only its first meaning is used", key)
				taken[key] = true
			}
		}
	}
}
