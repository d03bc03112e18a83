package pages

import (
	"crypto/rand"
	"fmt"
	"html/template"
	"net/url"
	"strconv"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/verdict"
)

func (s *site) functions(styleVersion string) template.FuncMap {
	return template.FuncMap{
		"base":            func() string { return s.Base },
		"styleVersion":    func() string { return styleVersion },
		"problemURL":      func(id, agent string) string { return s.Base + problemPath(id, agent, "") },
		"nonce":           rand.Text,
		"cut":             display.Cap,
		"number":          number,
		"percent":         percent,
		"share":           share,
		"ago":             display.Ago,
		"minutes":         minutes,
		"date":            func(t time.Time) string { return t.UTC().Format(time.DateOnly) },
		"list":            func(items ...any) []any { return items },
		"same":            func(a, b any) bool { return fmt.Sprint(a) == fmt.Sprint(b) },
		"attemptOutcomes": func() []entity.Outcome { return entity.Outcomes },
		"runOutcomes":     func() []verdict.Outcome { return verdict.Outcomes },
		"trafficChart":    trafficChart,
		"trendChart":      trendChart,
		"troubleChart":    troubleChart,
	}
}

// problemPath is also where a verdict's URL leads. Agent and done may be empty.
func problemPath(id, agent, done string) string {
	path, query := "/problems/"+url.PathEscape(id), url.Values{}
	for key, value := range map[string]string{"agent": agent, "done": done} {
		if value != "" {
			query.Set(key, value)
		}
	}
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	return path
}

var english = message.NewPrinter(language.English)

func number(n int) string { return english.Sprint(n) }

// percent never rounds to none or all.
func percent(part, whole int) string {
	switch exact := 100 * float64(part) / float64(max(1, whole)); {
	case whole == 0:
		return "–"
	case part > 0 && exact < 1:
		return "<1%"
	case part < whole && exact > 99:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", exact)
	}
}

// share is a length in a chart.
func share(part, whole int) string { return length(float64(part) / float64(max(1, whole))) }

func length(fraction float64) string { return strconv.FormatFloat(100*fraction, 'f', 1, 64) + "%" }

func minutes(n float64) string {
	if n >= 120 {
		return fmt.Sprintf("%.1f h", n/60)
	}
	return fmt.Sprintf("%.3g min", n)
}
