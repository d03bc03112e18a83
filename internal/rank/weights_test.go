package rank

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func readWeights(t *testing.T, content string) (*Weights, error) {
	path := filepath.Join(t.TempDir(), "weights.yaml")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return ReadWeights(path)
}

func TestTheShippedFileIsAsFitWritesIt(t *testing.T) {
	assert.Equal(t, string(shippedFile), string(Shipped().YAML()))
}

func TestWeightsAsWindowsSavesThem(t *testing.T) {
	weights, err := readWeights(t, "\ufeff"+strings.ReplaceAll(string(shippedFile), "\n", "\r\n"))
	require.NoError(t, err)
	assert.Equal(t, Shipped(), weights)
}

func TestBadWeights(t *testing.T) {
	zero := string(new(Weights).YAML())
	for content, want := range map[string]string{
		"":                                       "the file is empty",
		"weights: {}":                            "version must be 1",
		"version: 1":                             "finding needs a weight",
		zero + "  lait: 1":                       `"lait" is no feature`,
		zero + "  failure: 1":                    "already defined",
		zero + "colour: red":                     "field colour not found",
		zero + "---\n" + zero:                    "more than one YAML document",
		strings.Replace(zero, "0.00", ".nan", 1): "finding needs a weight from -100 to 100",
		strings.Replace(zero, "0.00", "", 1):     "finding needs a weight",
		strings.Replace(zero, "0.00", "1,5", 1):  "line 4",
	} {
		_, err := readWeights(t, content)
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "weights.yaml")
	}
}
