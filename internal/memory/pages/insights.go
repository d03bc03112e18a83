package pages

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/api"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/insights"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/verdict"
)

// A study reads the whole history, so that of a large one is kept until the history changes, or for studyLife.
const largeHistory, studyLife = 5000, 5 * time.Minute

type studies struct {
	mu     sync.Mutex
	latest map[memory.Fleet]*insights.Study
}

func (s *studies) of(r *http.Request) (study *insights.Study, err error) {
	fleet := api.FleetOf(r)
	err = fleet.Read(r.Context(), func(scope store.Scope) error {
		if study = s.kept(fleet, scope.Sequence()); study == nil {
			study = insights.NewStudy(scope, fleet.Now())
		}
		return nil
	})
	if err == nil && study.Coverage.Attempts+study.Coverage.Incidents >= largeHistory {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.latest[fleet] = study
	}
	return study, err
}

func (s *studies) kept(fleet memory.Fleet, sequence int64) *insights.Study {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.latest, func(_ memory.Fleet, old *insights.Study) bool {
		return old.Sequence != sequence || fleet.Now().Sub(old.At) > studyLife
	})
	return s.latest[fleet]
}

type insightsData struct {
	*insights.Study
	Growth   []growth
	Network  graph
	Compared *comparison
}

type growth struct {
	Title string
	Chart chart
}

// comparison is one incident as its verdict tells it, and as the memory does.
type comparison struct {
	Problem  entity.Problem
	Verdict  *verdict.Verdict
	Analysis memory.Analysis
}

func (s *site) insights(r *http.Request) (page, error) {
	study, err := s.studies.of(r)
	if err != nil {
		return page{}, err
	}
	data := insightsData{Study: study, Network: newGraph(study), Growth: []growth{
		growthOf(study, "New incidents", "of-suspect", func(m *insights.Month) int { return m.Incidents }),
		growthOf(study, "Attempts with an outcome", "of-attempts", func(m *insights.Month) int { return m.Attempts }),
		growthOf(study, "Proven fixes so far", "of-proven", func(m *insights.Month) int { return m.Proven }),
	}}
	if len(study.Comparable) > 0 {
		first, query := study.Comparable[0], r.URL.Query()
		data.Compared, err = compare(r, cmp.Or(query.Get("problem"), first.Problem), cmp.Or(query.Get("agent"), first.Agent))
	}
	return page{Template: "insights", Section: "insights", Title: "Insights", Data: data}, err
}

func growthOf(study *insights.Study, title, class string, value func(*insights.Month) int) growth {
	var values [][]int
	for _, m := range study.Months {
		values = append(values, []int{value(m)})
	}
	return growth{title, stack(title+" by month. A table follows.", []string{class}, values,
		func(i int) string {
			return fmt.Sprint(study.Months[i].Start.Format("January 2006"), ": ", values[i][0])
		})}
}

func compare(r *http.Request, problem, agent string) (*comparison, error) {
	detail, notFound := api.FleetOf(r).Problem(r.Context(), problem, agent)
	analysis, err := api.FleetOf(r).Recommend(r.Context(), problem, agent)
	c := &comparison{Problem: detail.Problem, Analysis: analysis}
	if len(detail.Examples) > 0 {
		c.Verdict = &detail.Examples[0].Verdict
	}
	return c, cmp.Or(notFound, err)
}
