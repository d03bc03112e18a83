package verdictexporter

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/rank"
)

// The exporter keeps its own list, so that it links no detector.
func TestFilterKnowsEveryCategory(t *testing.T) {
	want := []string{rank.Unexplained}
	for _, detector := range detect.Registry {
		want = append(want, detector.Name)
	}
	assert.ElementsMatch(t, want, categories, "update categories in filter.go")
}
