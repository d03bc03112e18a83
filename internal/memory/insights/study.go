package insights

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/recommend"
	"github.com/culprit/culprit/internal/memory/store"
)

// listed is the length of each ranking.
const listed = 8

// Study is what a whole history says. It counts only attempts in production whose outcome is known.
type Study struct {
	At time.Time
	// Sequence is the database's from before the study began.
	Sequence int64
	Coverage Coverage
	// MostReliable has the best fix first, and LeastReliable the worst. No fix is in both.
	MostReliable, LeastReliable []*Fix
	Recurring                   []*Problem
	Agents                      []*Agent
	// Reuse counts the attempts with a fix that had already worked on another agent. Reused lists such fixes.
	Reuse  recommend.Counts
	Reused []*Fix
	Months []*Month
	// Matched, Differed and Unadvised split the attempts by the advice of their day.
	Matched, Differed, Unadvised Arm
	// Changes lists the latest changes of a recommendation's confidence.
	Changes []entity.Event
	// Comparable lists incidents whose problem has a fix that worked, the open and latest first.
	Comparable []entity.Incident
	// Graph lists the problems with the most incidents.
	Graph []*Problem
	// Replayed counts the attempts of culprit replay, which count nowhere else.
	Replayed recommend.Counts
	// Summaries holds those of all the problems named above.
	Summaries map[string]string
}

// Coverage says how much of what went wrong the memory can help with.
type Coverage struct {
	// Tried counts the problems with an outcome, and Solved those with a success.
	Problems, Tried, Solved int
	Incidents, WithOutcome  int
	Attempts                int
}

// Problem is the record of one problem.
type Problem struct {
	ID string
	// Returns counts the follow-up incidents, and the times that one was reopened.
	Incidents, Returns int
	// Agents counts the incidents of each agent.
	Agents map[string]int
	// Fixes holds the outcomes of each fix on this problem.
	Fixes map[*Fix]recommend.Counts

	solved bool
	advice recommend.Running
	// foremost is the first of its incidents by openAndLatestFirst.
	foremost entity.Incident
}

// Agent is the record of one agent.
type Agent struct {
	ID string
	// Proven counts the different fixes that have worked on it, and First those that worked there before anywhere else.
	Proven, First int
	recommend.Counts
}

// Month is one month's growth.
type Month struct {
	Start               time.Time
	Incidents, Attempts int
	// Proven counts the fixes that had worked by the month's end.
	Proven            int
	Matched, Differed recommend.Counts
}

type history struct {
	Study
	problems map[string]*Problem
	agents   map[string]*Agent
	fixes    map[string]*Fix
	months   map[time.Time]*Month
}

// entry returns the value for a key, and makes it if there is none.
func entry[K comparable, V any](m map[K]*V, key K, create func() V) *V {
	v := m[key]
	if v == nil {
		v = new(create())
		m[key] = v
	}
	return v
}

func (h *history) problem(id string) *Problem {
	return entry(h.problems, id, func() Problem { return Problem{ID: id, Agents: map[string]int{}, Fixes: map[*Fix]recommend.Counts{}} })
}

func (h *history) month(t time.Time) *Month {
	start := time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, time.UTC)
	return entry(h.months, start, func() Month { return Month{Start: start} })
}

// NewStudy reads every incident and attempt once.
func NewStudy(s store.Scope, now time.Time) *Study {
	h := &history{
		Study: Study{At: now, Sequence: s.Sequence()}, problems: map[string]*Problem{}, agents: map[string]*Agent{}, fixes: map[string]*Fix{}, months: map[time.Time]*Month{},
	}
	for incident := range store.Each(s, func(i *entity.Incident) []any {
		return []any{&i.Problem, &i.Agent, &i.FirstSeen, &i.LastSeen, &i.ResolvedAt, &i.Reopened, &i.Follows, &i.OutcomeAt}
	}, `SELECT problem, agent, first_seen, last_seen, resolved_at, reopened, follows, outcome_at FROM incidents WHERE tenant = $1`) {
		h.addIncident(incident)
	}
	h.replay(s)
	h.rankFixes()
	h.rankProblems()
	h.chooseComparable()
	h.fillMonths()
	h.Agents = top(slices.Collect(maps.Values(h.agents)), listed, func(a, b *Agent) int { return moreThen(a.Proven, b.Proven, a.ID, b.ID) })
	h.Changes = store.Rows(s, store.EventFields, `SELECT `+store.EventColumns+` FROM events
		WHERE tenant = $1 AND kind = $2 AND was <> became ORDER BY at DESC LIMIT $3`, entity.AdviceChanged, listed)
	for _, outcome := range store.Rows(s, store.Value[entity.Outcome], `SELECT outcome FROM replays WHERE tenant = $1`) {
		h.Replayed.Add(outcome)
	}
	h.summarize(s)
	return new(h.Study)
}

func (h *history) addIncident(incident *entity.Incident) {
	p := h.problem(incident.Problem)
	if p.Incidents++; p.Incidents == 1 || openAndLatestFirst(incident, &p.foremost) < 0 {
		p.foremost = *incident
	}
	p.Agents[incident.Agent]++
	if p.Returns += incident.Reopened; incident.Follows != "" {
		p.Returns++
	}
	h.month(incident.FirstSeen).Incidents++
	if h.Coverage.Incidents++; !incident.OutcomeAt.IsZero() {
		h.Coverage.WithOutcome++
	}
}

func (h *history) rankProblems() {
	problems := slices.Collect(maps.Values(h.problems))
	for _, p := range problems {
		if h.Coverage.Problems++; len(p.Fixes) > 0 {
			h.Coverage.Tried++
		}
		if p.solved {
			h.Coverage.Solved++
		}
	}
	h.Graph = top(problems, listed, func(a, b *Problem) int { return moreThen(a.Incidents, b.Incidents, a.ID, b.ID) })
	problems = slices.DeleteFunc(problems, func(p *Problem) bool { return p.Returns == 0 })
	h.Recurring = top(problems, listed, func(a, b *Problem) int { return moreThen(a.Returns, b.Returns, a.ID, b.ID) })
}

func openAndLatestFirst(a, b *entity.Incident) int {
	switch {
	case a.ResolvedAt.IsZero() == b.ResolvedAt.IsZero():
		return cmp.Or(b.LastSeen.Compare(a.LastSeen), cmp.Compare(a.Problem, b.Problem), cmp.Compare(a.Agent, b.Agent))
	case a.ResolvedAt.IsZero():
		return -1
	}
	return 1
}

func (h *history) chooseComparable() {
	var incidents []*entity.Incident
	for _, p := range h.problems {
		if p.solved {
			incidents = append(incidents, &p.foremost)
		}
	}
	for _, incident := range top(incidents, listed, openAndLatestFirst) {
		h.Comparable = append(h.Comparable, *incident)
	}
}

// fillMonths lists the last two years, with the months in which nothing happened.
func (h *history) fillMonths() {
	const most = 24
	if len(h.months) == 0 {
		return
	}
	last, proven := h.month(h.At).Start, 0
	for start := slices.MinFunc(slices.Collect(maps.Keys(h.months)), time.Time.Compare); !start.After(last); start = start.AddDate(0, 1, 0) {
		m := h.month(start)
		proven += m.Proven
		m.Proven, h.Months = proven, append(h.Months, m)
	}
	h.Months = h.Months[max(0, len(h.Months)-most):]
}

func (h *history) summarize(s store.Scope) {
	var ids []string
	for _, p := range slices.Concat(h.Recurring, h.Graph) {
		ids = append(ids, p.ID)
	}
	for _, e := range h.Changes {
		ids = append(ids, e.Problem)
	}
	for _, incident := range h.Comparable {
		ids = append(ids, incident.Problem)
	}
	h.Summaries = map[string]string{}
	for id, p := range s.ProblemsByID(ids) {
		h.Summaries[id] = p.Summary
	}
}
