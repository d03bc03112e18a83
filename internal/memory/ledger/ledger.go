// Package ledger keeps the problems, incidents and counts of a tenant in step with its runs and attempts.
package ledger

import (
	"time"

	"github.com/google/uuid"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/recall"
	"github.com/culprit/culprit/internal/memory/store"
)

// EpisodeGap is the quiet after which a problem that returns is a new incident.
const EpisodeGap = 7 * 24 * time.Hour

// Ledger gathers the changes of one transaction, so that each row is written once, by Close.
type Ledger struct {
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

// New takes the scope of a write.
func New(scope store.Scope, now time.Time) *Ledger {
	return &Ledger{
		Scope: scope, now: now, problems: map[string]*entity.Problem{}, incidents: map[string]*entity.Incident{},
		latest: map[episodeKey]*entity.Incident{}, counts: map[store.Cell]int{}, versions: map[versionKey]time.Time{},
		agents: map[string]bool{}, examples: map[string][]entity.Kept{}, stale: map[string]bool{},
	}
}

// Now is the time of the transaction.
func (l *Ledger) Now() time.Time { return l.now }

// Close writes what has been gathered.
func (l *Ledger) Close() {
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
	if len(l.stale) > 0 {
		l.Advance()
	}
	for _, incident := range l.incidents {
		if incident.Runs == 0 && incident.Source == entity.FromTraffic {
			l.DropIfEmpty(incident)
		}
	}
}

// newID gives ids that sort by time, which breaks ties between attempts and keeps indexes compact.
func newID() string { return uuid.Must(uuid.NewV7()).String() }

func (l *Ledger) addAgent(agent entity.Agent) {
	if !l.agents[agent.ID] {
		l.agents[agent.ID] = true
		l.AddAgent(agent)
	}
}

func (l *Ledger) see(agent entity.Agent, version string, at time.Time) {
	l.addAgent(agent)
	key := versionKey{agent.ID, version}
	if first, seen := l.versions[key]; !seen || at.Before(first) {
		l.versions[key] = at
		l.SeeVersion(agent.ID, version, at)
	}
}

// problem returns the stored problem with p's id, and stores p if there is none.
func (l *Ledger) problem(p entity.Problem, at time.Time) *entity.Problem {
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
func (l *Ledger) incident(id string) *entity.Incident {
	if l.incidents[id] == nil {
		if stored, found := l.Incident(id); found {
			l.incidents[id] = &stored
		}
	}
	return l.incidents[id]
}

// current returns nil if the agent has never had the problem.
func (l *Ledger) current(problem, agent string) *entity.Incident {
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
func (l *Ledger) episode(problem, agent string, at time.Time, source entity.Source) *entity.Incident {
	incident := l.current(problem, agent)
	if incident == nil || at.Sub(entity.Later(incident.LastSeen, incident.ResolvedAt)) > EpisodeGap {
		incident = l.open(newID(), problem, agent, at, source)
	}
	return incident
}

func (l *Ledger) open(id, problem, agent string, at time.Time, source entity.Source) *entity.Incident {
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

// Report stores a problem that a person has seen on an agent just now. Either may be new.
func (l *Ledger) Report(described entity.Problem, agent entity.Agent) entity.Problem {
	l.addAgent(agent)
	p := l.problem(described, l.now)
	sight(p, l.episode(p.ID, agent.ID, l.now, entity.Reported), l.now)
	return *p
}

// sight widens the spans of time of a problem and its incident.
func sight(p *entity.Problem, incident *entity.Incident, at time.Time) {
	p.FirstSeen, p.LastSeen = entity.Earlier(p.FirstSeen, at), entity.Later(p.LastSeen, at)
	incident.LastSeen = entity.Later(incident.LastSeen, at)
	if incident.Follows == "" { // Otherwise a straggler could put it before the episode that it follows.
		incident.FirstSeen = entity.Earlier(incident.FirstSeen, at)
	}
}
