// Package insights sums up one tenant's memory for the pages. It only reads, in SQL that both databases take.
package insights

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/verdict"
)

const day = 24 * time.Hour

// Window is so many whole days in UTC, the last of which is today.
type Window struct {
	First time.Time
	Days  int
}

// Last returns the window that ends with the day of now.
func Last(days int, now time.Time) Window {
	return Window{store.Day(now).Add(-time.Duration(days-1) * day), days}
}

// Day is the beginning of the window's ith day.
func (w Window) Day(i int) time.Time { return w.First.Add(time.Duration(i) * day) }

// index puts a day that another Collector's clock has already reached with today.
func (w Window) index(t time.Time) int { return min(int(t.Sub(w.First)/day), w.Days-1) }

// Mix counts runs by outcome.
type Mix map[verdict.Outcome]int

// Runs is the number of all runs.
func (m Mix) Runs() (runs int) {
	for _, n := range m {
		runs += n
	}
	return runs
}

// Troubled is the number of runs that failed or are suspect.
func (m Mix) Troubled() int { return m[verdict.OutcomeFailed] + m[verdict.OutcomeSuspect] }

// Traffic is the runs in a window, of the fleet or of one agent.
type Traffic struct {
	Window
	Agent string
	Total Mix
	ByDay []Mix
}

func newTraffic(w Window, agent string) *Traffic {
	return &Traffic{Window: w, Agent: agent, Total: Mix{}, ByDay: make([]Mix, w.Days)}
}

func (t *Traffic) add(at time.Time, outcome verdict.Outcome, runs int) {
	i := t.index(at)
	if t.ByDay[i] == nil {
		t.ByDay[i] = Mix{}
	}
	t.Total[outcome] += runs
	t.ByDay[i][outcome] += runs
}

// Runs counts the runs of all agents, or of one if that is set, and those of each, the most troubled first.
func Runs(s store.Scope, w Window, agent string) (all *Traffic, each []*Traffic) {
	type cell struct {
		store.Cell
		runs int
	}
	filter, args := onAgent(agent, w.First)
	all, byAgent := newTraffic(w, agent), map[string]*Traffic{}
	// The groups follow the primary key, so nothing is sorted.
	for _, c := range store.Rows(s, func(c *cell) []any { return []any{&c.Day, &c.Agent, &c.Outcome, &c.runs} },
		`SELECT day, agent, outcome, SUM(runs) FROM run_counts WHERE tenant = $1 AND day >= $2`+filter+` GROUP BY day, agent, version, outcome`, args...) {
		if byAgent[c.Agent] == nil {
			byAgent[c.Agent] = newTraffic(w, c.Agent)
		}
		all.add(c.Day, c.Outcome, c.runs)
		byAgent[c.Agent].add(c.Day, c.Outcome, c.runs)
	}
	return all, slices.SortedFunc(maps.Values(byAgent), func(a, b *Traffic) int {
		return cmp.Or(b.Total.Troubled()-a.Total.Troubled(), cmp.Compare(a.Agent, b.Agent))
	})
}

// onAgent adds a condition only when there is an agent, so that its index can be used.
func onAgent(agent string, args ...any) (condition string, all []any) {
	if agent == "" {
		return "", args
	}
	return " AND agent = $" + strconv.Itoa(len(args)+2), append(args, agent)
}

// Trends counts the runs that had each of some problems on each day, on one agent if that is set.
func Trends(s store.Scope, w Window, agent string, problems ...string) map[string][]int {
	trends := map[string][]int{}
	if len(problems) == 0 {
		return trends
	}
	filter, args := onAgent(agent, w.First, problems)
	for _, problem := range problems {
		trends[problem] = make([]int, w.Days)
	}
	type cell struct {
		problem string
		day     time.Time
		runs    int
	}
	for _, c := range store.Rows(s, func(c *cell) []any { return []any{&c.problem, &c.day, &c.runs} },
		`SELECT problem, day, runs FROM run_counts WHERE tenant = $1 AND day >= $2`+filter+` AND problem <> '' AND problem `+s.In(3), args...) {
		trends[c.problem][w.index(c.day)] += c.runs
	}
	return trends
}

// Failing is a problem that runs have had in a window.
type Failing struct {
	entity.Problem
	// Lately counts the runs of today and yesterday.
	Lately, InWindow int
	Trend            []int
	// Affected lists the agents whose latest incident of it reaches into the window, the worst hit first.
	// Open is set if one is unresolved.
	Affected []string
	Open     bool
	// Fix is what verdicts on the first of those agents recommend, or nil.
	Fix *verdict.Fix
}

// FailingNow lists the problems with the most runs since yesterday, and then with the most in the window.
func FailingNow(s store.Scope, w Window, limit int) []Failing {
	// Grouped by the bare column, SQLite would read all days through the index that is in that order.
	failing := store.Rows(s, func(f *Failing) []any { return []any{&f.ID, &f.Lately, &f.InWindow} },
		`SELECT problem || '' AS id, SUM(CASE WHEN day >= $3 THEN runs ELSE 0 END) AS lately, SUM(runs) AS total FROM run_counts
		WHERE tenant = $1 AND day >= $2 AND problem <> '' GROUP BY id ORDER BY lately DESC, total DESC, id LIMIT $4`,
		w.First, w.Day(w.Days-2), limit)
	var ids []string
	for _, f := range failing {
		ids = append(ids, f.ID)
	}
	problems, trends := s.ProblemsByID(ids), Trends(s, w, "", ids...)
	for i, id := range ids {
		f := &failing[i]
		f.Problem, f.Trend = problems[id], trends[id]
		latest := map[string]entity.Incident{}
		for _, incident := range store.Rows(s, store.IncidentFields, `SELECT `+store.IncidentColumns+` FROM incidents
			WHERE tenant = $1 AND problem = $2 AND last_seen >= $3 ORDER BY last_seen, id`, id, w.First) {
			latest[incident.Agent] = incident
		}
		for _, incident := range slices.SortedFunc(maps.Values(latest), worstHitFirst) {
			f.Affected, f.Open = append(f.Affected, incident.Agent), f.Open || incident.ResolvedAt.IsZero()
		}
		if len(f.Affected) > 0 {
			f.Fix = entity.AdviceFor(s.Advice(id), f.Affected[0]).Fix
		}
	}
	return failing
}

// worstHitFirst puts open incidents first, then those of the latest day, then those with the most runs.
func worstHitFirst(a, b entity.Incident) int {
	if isOpen := a.ResolvedAt.IsZero(); isOpen != b.ResolvedAt.IsZero() {
		return a.ResolvedAt.Compare(b.ResolvedAt)
	}
	return cmp.Or(store.Day(b.LastSeen).Compare(store.Day(a.LastSeen)), moreThen(a.Runs, b.Runs, a.Agent, b.Agent))
}

// HasSynthetic reports whether any incident was generated.
func HasSynthetic(s store.Scope) bool {
	_, found := store.Row(s, store.Value[string], `SELECT id FROM incidents WHERE tenant = $1 AND source = 'synthetic' LIMIT 1`)
	return found
}
