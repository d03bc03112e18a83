package memory

import (
	"time"

	"github.com/google/uuid"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/recall"
	"github.com/culprit/culprit/internal/memory/store"
)

// episodeGap is the quiet after which a problem that returns is a new incident.
const episodeGap = 7 * 24 * time.Hour

// ledger keeps the problems, incidents and counts of one tenant in step with its runs and attempts.
// It gathers the changes of one transaction, so that each row is written once, by close.
type ledger struct {
	store.Scope
	now time.Time

	problems  map[string]*entity.Problem
	incidents map[string]*entity.Incident
	latest    map[episodeKey]*entity.Incident
	counts    map[store.Cell]int
	versions  map[versionKey]time.Time
	agents    map[string]bool
	examples  map[string][]entity.Kept
	// stale holds the problems whose advice is out of date, and whether their evidence has changed.
	stale map[string]bool
}

type (
	episodeKey struct{ problem, agent string }
	versionKey struct{ agent, version string }
)

func newLedger(scope store.Scope, now time.Time) *ledger {
	return &ledger{
		Scope: scope, now: now, problems: map[string]*entity.Problem{}, incidents: map[string]*entity.Incident{},
		latest: map[episodeKey]*entity.Incident{}, counts: map[store.Cell]int{}, versions: map[versionKey]time.Time{},
		agents: map[string]bool{}, examples: map[string][]entity.Kept{}, stale: map[string]bool{},
	}
}

func (l *ledger) close() {
	for cell, runs := range l.counts {
		if runs != 0 {
			l.Count(cell, runs)
		}
	}
	for _, p := range l.problems {
		l.PutProblem(p)
	}
	for _, incident := range l.incidents {
		l.PutIncident(incident)
	}
	for problem, spreads := range l.stale {
		l.MarkStale(problem, spreads)
	}
	for _, incident := range l.incidents {
		if incident.Runs == 0 && incident.Source == entity.FromTraffic {
			l.DropIfEmpty(incident)
		}
	}
}

// newID gives ids that sort by time, which breaks ties between attempts and keeps indexes compact.
func newID() string { return uuid.Must(uuid.NewV7()).String() }

func (l *ledger) addAgent(agent entity.Agent) {
	if !l.agents[agent.ID] {
		l.agents[agent.ID] = true
		l.AddAgent(agent)
	}
}

func (l *ledger) see(agent entity.Agent, version string, at time.Time) {
	l.addAgent(agent)
	key := versionKey{agent.ID, version}
	if first, seen := l.versions[key]; !seen || at.Before(first) {
		l.versions[key] = at
		l.SeeVersion(agent.ID, version, at)
	}
}

// problem returns the stored problem with p's id, and stores p if there is none.
func (l *ledger) problem(p entity.Problem, at time.Time) *entity.Problem {
	if l.problems[p.ID] == nil {
		if stored, found := l.Problem(p.ID); found {
			p = stored
		} else {
			p.FirstSeen, p.LastSeen = at, at
			l.Index(p.ID, recall.TermsOf(p.Category, p.Wording))
		}
		l.problems[p.ID] = &p
	}
	return l.problems[p.ID]
}

// incident returns nil if there is none with that id.
func (l *ledger) incident(id string) *entity.Incident {
	if l.incidents[id] == nil {
		if stored, found := l.Incident(id); found {
			l.incidents[id] = &stored
		}
	}
	return l.incidents[id]
}

// current returns nil if the agent has never had the problem.
func (l *ledger) current(problem, agent string) *entity.Incident {
	key := episodeKey{problem, agent}
	if l.latest[key] == nil {
		if stored, found := l.LatestIncident(problem, agent); found {
			if l.incidents[stored.ID] == nil {
				l.incidents[stored.ID] = &stored
			}
			l.latest[key] = l.incidents[stored.ID]
		}
	}
	return l.latest[key]
}

// episode returns the incident to which a sighting at that time belongs.
func (l *ledger) episode(problem, agent string, at time.Time, source entity.Source) *entity.Incident {
	incident := l.current(problem, agent)
	if incident == nil || at.Sub(later(incident.LastSeen, incident.ResolvedAt)) > episodeGap {
		incident = l.open(newID(), problem, agent, at, source)
	}
	return incident
}

func (l *ledger) open(id, problem, agent string, at time.Time, source entity.Source) *entity.Incident {
	incident := &entity.Incident{ID: id, Problem: problem, Agent: agent, Source: source, FirstSeen: at, LastSeen: at}
	if previous := l.current(problem, agent); previous == nil {
		l.latest[episodeKey{problem, agent}] = incident
	} else if at.After(previous.FirstSeen) {
		l.latest[episodeKey{problem, agent}], incident.Follows = incident, previous.ID
	}
	if _, marked := l.stale[problem]; !marked {
		l.stale[problem] = false
	}
	l.incidents[id] = incident
	return incident
}

// sight widens the spans of time of a problem and its incident.
func sight(p *entity.Problem, incident *entity.Incident, at time.Time) {
	p.FirstSeen, p.LastSeen = earlier(p.FirstSeen, at), later(p.LastSeen, at)
	incident.LastSeen = later(incident.LastSeen, at)
	if incident.Follows == "" { // Otherwise a straggler could put it before the episode that it follows.
		incident.FirstSeen = earlier(incident.FirstSeen, at)
	}
}

// count adds a run to the totals, and gives it its problem and incident if it has trouble.
func (l *ledger) count(r *entity.Run) {
	r.Problem, r.Incident = "", ""
	if d := r.Diagnosis; d != nil && isTrouble(r.Outcome) {
		p := l.problem(entity.Problem{ID: d.Problem, Category: d.Category, Summary: d.Summary, Wording: d.Wording}, r.Time)
		incident := l.episode(p.ID, r.Agent, r.Time, entity.FromTraffic)
		sight(p, incident, r.Time)
		p.Runs++
		incident.Runs++
		r.Problem, r.Incident = p.ID, incident.ID
		if l.cameBack(incident, r) {
			incident.ResolvedAt, incident.FixedIn = time.Time{}, ""
			incident.Reopened++
			l.AddEvent(entity.Event{At: r.Time, Kind: entity.Reopened, Problem: p.ID, Agent: r.Agent, Incident: incident.ID})
		}
	}
	l.counts[cellOf(r)]++
}

// uncount undoes count.
func (l *ledger) uncount(r *entity.Run) {
	l.counts[cellOf(r)]--
	if r.Incident == "" {
		return
	}
	if incident := l.incident(r.Incident); incident != nil {
		incident.Runs--
		l.problem(entity.Problem{ID: r.Problem}, r.Time).Runs--
	}
	l.DropExample(r.TraceID)
	delete(l.examples, r.Incident)
}

// cameBack does not hold against a fix the runs of the versions before the one that ships it.
func (l *ledger) cameBack(incident *entity.Incident, r *entity.Run) bool {
	if incident.ResolvedAt.IsZero() || !r.Time.After(incident.ResolvedAt) {
		return false
	}
	if incident.FixedIn == "" || r.Version == "" {
		return true
	}
	shipped, hasShipped := l.FirstSeen(r.Agent, incident.FixedIn)
	began, _ := l.FirstSeen(r.Agent, r.Version)
	return hasShipped && !began.Before(shipped) || began.After(incident.ResolvedAt)
}

// review works out an incident's state again, after its attempts have changed. Decided is when they did.
func (l *ledger) review(incident *entity.Incident, changed string, decided time.Time) {
	var last entity.Attempt
	for _, a := range l.AttemptsOn(incident.ID) {
		if decides(&a, &last) {
			last = a
		}
	}
	incident.OutcomeAt = last.At
	switch {
	case last.Outcome != entity.Success:
		incident.ResolvedAt, incident.FixedIn = time.Time{}, ""
	case last.ID == changed:
		incident.ResolvedAt, incident.FixedIn = decided, last.Version
	}
	l.stale[incident.Problem] = true
}

// decides reports whether a has an outcome, and a later one than last.
func decides(a, last *entity.Attempt) bool {
	return a.Outcome != entity.Unknown && (a.At.After(last.At) || a.At.Equal(last.At) && a.ID > last.ID)
}

func cellOf(r *entity.Run) store.Cell {
	return store.Cell{Day: store.Day(r.Time), Agent: r.Agent, Version: r.Version, Outcome: r.Outcome, Problem: r.Problem}
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
