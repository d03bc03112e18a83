package pages

import (
	"fmt"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/memory/insights"
	"github.com/culprit/culprit/internal/verdict"
)

// chart is columns of stacked bars. Its lengths are percentages, so it takes any size.
type chart struct {
	// Alt says in words what the chart shows.
	Alt     string
	Most    int
	Columns []column
}

type column struct {
	Title, X, Width string
	Bars            []bar
}

type bar struct{ Class, Y, Height string }

// stack draws values[column][i] with classes[i], the first at the bottom.
func stack(alt string, classes []string, values [][]int, title func(column int) string) chart {
	c := chart{Alt: alt}
	for _, parts := range values {
		total := 0
		for _, part := range parts {
			total += part
		}
		c.Most = max(c.Most, total)
	}
	width := 1 / float64(len(values))
	for i, parts := range values {
		col, top := column{Title: title(i), X: length((float64(i) + 0.12) * width), Width: length(0.76 * width)}, 1.0
		for j, part := range parts {
			if part > 0 {
				height := float64(part) / float64(c.Most)
				top -= height
				col.Bars = append(col.Bars, bar{classes[j], length(top), length(height)})
			}
		}
		if len(col.Bars) > 0 {
			c.Columns = append(c.Columns, col)
		}
	}
	return c
}

const shortDate = "2 Jan"

func trafficChart(t *insights.Traffic) chart {
	var values [][]int
	for _, mix := range t.ByDay {
		failed, suspect, recovered, ok := mix[verdict.OutcomeFailed], mix[verdict.OutcomeSuspect], mix[verdict.OutcomeRecovered], mix[verdict.OutcomeOK]
		values = append(values, []int{failed, suspect, recovered, ok, mix.Runs() - failed - suspect - recovered - ok})
	}
	return stack(fmt.Sprintf("Runs by day and outcome: %d of %d failed or are suspect. A table follows.", t.Total.Troubled(), t.Total.Runs()),
		[]string{"of-failed", "of-suspect", "of-recovered", "of-ok", "of-other"}, values,
		func(i int) string {
			return fmt.Sprintf("%s: %d of %d failed or suspect", t.Day(i).Format(shortDate), t.ByDay[i].Troubled(), t.ByDay[i].Runs())
		})
}

func trendChart(w insights.Window, runs []int) chart {
	const spoken = 7
	alt := "Troubled runs on each of the last days, ending today: " + strings.Trim(fmt.Sprint(runs[max(0, len(runs)-spoken):]), "[]")
	return stack(alt, []string{"of-failed"}, slices.Collect(slices.Chunk(runs, 1)),
		func(i int) string { return fmt.Sprintf("%s: %d", w.Day(i).Format(shortDate), runs[i]) })
}

func troubleChart(t *insights.Traffic) chart {
	var runs []int
	for _, mix := range t.ByDay {
		runs = append(runs, mix.Troubled())
	}
	return trendChart(t.Window, runs)
}
