package tracefile

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACutLineCostsOnlyThatLine(t *testing.T) {
	a, b, c := request("a"), request("b"), request("c")
	for cut := 1; cut < len(b); cut++ {
		for text, want := range map[string][]string{
			a + "\n" + b[:cut]:                                      {"a"},
			a + "\n" + b[:cut] + "\n" + c:                           {"a", "c"},
			a + "\r\n" + b[:cut] + "\r\n" + c + "\r\n" + a + "\r\n": {"a", "c", "a"},
		} {
			names, messages := decodeText(t, text)
			assert.Equal(t, want, names, text)
			assert.Equal(t, []string{"f:2: " + errCut.Error()}, messages, text)
		}
	}
}
