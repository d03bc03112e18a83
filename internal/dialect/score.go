package dialect

import (
	"math"
	"strconv"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/culprit/culprit/internal/verdict"
)

const maxScores = 64

// addScore keeps the lowest number given under each name, so that the order of arrival does not matter.
func (t *Trace) addScore(evaluation pcommon.Map) {
	value, given := evaluation.Get("gen_ai.evaluation.score.value")
	if !given {
		return
	}
	score, err := strconv.ParseFloat(value.AsString(), 64)
	if err != nil || math.IsNaN(score) || math.IsInf(score, 0) {
		return
	}
	name := t.store.Name(get(evaluation, verdict.AttrEvaluationName))
	if t.scores == nil {
		t.scores = map[string]float64{}
	}
	if earlier, known := t.scores[name]; known {
		t.scores[name] = min(earlier, score)
	} else if len(t.scores) < maxScores {
		t.scores[name], t.size = score, t.size+spanBytes
	}
}
