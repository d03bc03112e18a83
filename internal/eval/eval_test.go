package eval

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/story"
)

func sample(s *story.Story, task string, causes ...int) *Sample {
	r, failed := s.Run(), len(causes) > 0
	label := Label{Failed: &failed, TaskID: task}
	for _, step := range causes {
		label.Causes = append(label.Causes, r.Steps[step-1].SpanID.String())
	}
	return &Sample{label, r}
}

func cells(tables []Table, row string) map[string]string {
	texts := map[string]string{}
	for _, table := range tables {
		for _, r := range table.Rows {
			for _, f := range r.Figures {
				if r.Name == row {
					texts[f.Name] = f.Text
				}
			}
		}
	}
	return texts
}

func booked() *story.Story {
	return story.New("Book it.").Call("get_times", `{}`, "noon").Call("book_tour", `{}`, "ok").Say("That is done.")
}

func TestFigures(t *testing.T) {
	outage := story.New("Price?").Throw("get_price", `{}`, "503").Say("Sorry, I cannot tell.")
	tables := Scorer{}.Score([]Set{{"shop", []*Sample{
		sample(outage, "a", 3), sample(booked().Judged("fail"), "b", 4, 5), sample(booked(), "c", 4, 5), sample(booked(), "d", 6),
		sample(booked(), "e"), sample(outage.Judged("pass"), "f"),
	}}})
	assert.Equal(t, map[string]string{
		"n": "4", "top-1": "75.0", "95%": "30-95", "top-3": "100.0",
		"constant": "50.0", "last": "25.0", "first-error": "50.0", "first-write": "50.0",
		"high": "100.0 (1/1)", "medium": "66.7 (2/3)", "low": "-", "high-of-right": "33.3",
		"passing-failed": "50.0 (1/2)", "passing-flagged": "50.0 (1/2)", "failing-failed": "25.0 (1/4)", "failing-flagged": "25.0 (1/4)",
	}, cells(tables, "shop"))

	type bounds = map[string]map[string]float64
	assert.Empty(t, Floors{AtLeast: bounds{"shop": {"top-1": 75}}, AtMost: bounds{"shop": {"passing-failed": 50}}}.Breaches(tables))
	assert.Equal(t, []string{
		"shop: low has a bound, but was not measured", "shop: top-1 is 75.0, and must be at least 76", "shop: passing-failed is 50.0, and must be at most 2",
	}, Floors{AtLeast: bounds{"shop": {"top-1": 76, "low": 0}}, AtMost: bounds{"shop": {"passing-failed": 2}}}.Breaches(tables))
}

func TestClaimFigures(t *testing.T) {
	answer := func(fee string, hallucinated bool) *Sample {
		r := story.New("Fee?").Call("get_fee", `{}`, `{"fee":184.5}`).Say("The fee is " + fee + ".").Run()
		return &Sample{Label{Hallucinated: &hallucinated, TaskType: "qa"}, r}
	}
	tables := Scorer{}.Score([]Set{{"fees", []*Sample{answer("148.50", true), answer("184.50", true), answer("184.50", false)}}})
	want := map[string]string{"n": "3", "precision": "100.0", "recall": "50.0", "f1": "66.7", "balanced": "75.0"}
	assert.Equal(t, want, cells(tables, "fees"))
	assert.Equal(t, want, cells(tables, "fees/qa"))
}

// Two tasks teach opposite lessons, so any run that is blamed rightly has seen its own task, here by way of the other set.
func TestNoRunIsScoredWithWeightsThatSawItsTask(t *testing.T) {
	const enoughToOutweighThePrior = 20
	var sets []Set
	for i := range 2 {
		sets = append(sets, Set{fmt.Sprint("set", i), slices.Repeat([]*Sample{sample(booked(), "a", 4), sample(booked(), "a", 4), sample(booked(), "b", 2)}, enoughToOutweighThePrior)})
	}
	training, err := NewTraining(sets, diagnose.Options{})
	require.NoError(t, err)
	held := cells(Scorer{Training: training}.Score(sets), "set0")
	assert.Equal(t, "0.0", held["top-1"])
	assert.Equal(t, "-", held["set-left-out"])
	assert.Equal(t, "66.7", cells(Scorer{Options: diagnose.Options{Weights: training.Fit()}}.Score(sets), "set0")["top-1"])
}

func TestLabels(t *testing.T) {
	var label Label
	require.NoError(t, label.parse([]byte(`{"trace_id":"0xAB","failed":true,"root_cause_span_ids":["C4"],"task_id":7,"note":"x"}`)))
	assert.Equal(t, strings.Repeat("0", 30)+"ab", label.TraceID)
	assert.True(t, label.accepts("00000000000000c4"))
	assert.False(t, label.accepts(""))

	for line, want := range map[string]string{
		`[`:                                "one JSON object",
		`{"failed":true}`:                  "trace_id must be 32 hex digits",
		`{"trace_id":"ab"}`:                `needs "failed"`,
		`{"trace_id":"ab","failed":"yes"}`: "failed cannot be a JSON string",
		`{"trace_id":"ab","failed":true,"root_cause_span_ids":["step 4"]}`: "16 hex digits",
		`{"trace_id":"ab","failed":false,"root_cause_span_ids":["c4"]}`:    "did not fail",
	} {
		assert.ErrorContains(t, new(Label).parse([]byte(line)), want)
	}
}
