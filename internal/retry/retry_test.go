package retry

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-5": 0, "30": 30 * time.Second, "4000000000": Longest,
		"Sun, 06 Nov 1994 08:49:37 GMT": 0, "Fri, 01 Jan 2200 00:00:00 GMT": Longest,
	} {
		assert.Equal(t, want, After(http.Header{"Retry-After": {value}}), value)
	}
}
