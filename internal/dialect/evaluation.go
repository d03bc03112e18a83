package dialect

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

const maxScores = 64

func hasEvaluation(span ptrace.Span) bool {
	for _, event := range span.Events().All() {
		if event.Name() == verdict.EventEvaluation {
			return true
		}
	}
	return false
}

var (
	passLabels = []string{"pass", "passed", "success", "successful", "succeeded", "correct", "ok", "good", "thumbs_up", "resolved"}
	failLabels = []string{"fail", "failed", "failure", "unsuccessful", "incorrect", "wrong", "error", "bad", "thumbs_down", "unresolved"}
)

// addSignals takes in what a span states of the run's outcome.
func (t *Trace) addSignals(s Span) {
	id := run.SpanID(s.Span.SpanID())
	if t.reader.failedWhen != nil && t.reader.failedWhen(s) {
		t.signals = append(t.signals, run.Signal{Failed: true, Name: "failed_when", SpanID: id})
	}
	for _, event := range s.Span.Events().All() {
		if event.Name() == verdict.EventEvaluation {
			t.addEvaluation(event.Attributes(), id)
		}
	}
}

// addEvaluation reads a GenAI evaluation event. One with an error tells of the evaluator, not of the run.
func (t *Trace) addEvaluation(attrs pcommon.Map, span run.SpanID) {
	if name := get(attrs, verdict.AttrEvaluationName); name != verdict.ClaimCheck && get(attrs, "error.type") == "" {
		t.addLabel(name, get(attrs, verdict.AttrEvaluationLabel), span)
		t.addScore(name, get(attrs, "gen_ai.evaluation.score.value"))
	}
}

func (t *Trace) addListedEvaluations(f *fields, span run.SpanID) {
	for element := range elements(f.lists[listEvaluations]) {
		t.addLabel(member(element, "name"), member(element, "label"), span)
		t.addScore(member(element, "name"), member(element, "score"))
	}
}

var labelSpelling = strings.NewReplacer(" ", "_", "-", "_")

func (t *Trace) addLabel(name, label string, span run.SpanID) {
	label = labelSpelling.Replace(strings.ToLower(strings.TrimSpace(label)))
	if failed := slices.Contains(failLabels, label); failed || slices.Contains(passLabels, label) {
		t.signals = append(t.signals, run.Signal{Failed: failed, Name: t.store.Name(cmp.Or(name, "evaluation")), SpanID: span})
		t.size += spanBytes
	}
}

// addScore keeps the lowest number given under each name, so that the order of arrival does not matter.
func (t *Trace) addScore(name, value string) {
	score, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsNaN(score) || math.IsInf(score, 0) {
		return
	}
	if t.scores == nil {
		t.scores = map[string]float64{}
	}
	if earlier, known := t.scores[name]; known {
		t.scores[t.store.Name(name)] = min(earlier, score)
	} else if len(t.scores) < maxScores {
		t.scores[t.store.Name(name)], t.size = score, t.size+spanBytes
	}
}
