package ledger

import (
	"slices"
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
)

// Record adds an attempt, made now, to the agent's current incident, which it opens if need be.
func (l *Ledger) Record(a *entity.Attempt) {
	incident := l.current(a.Problem, a.Agent)
	if incident == nil {
		incident = l.open(newID(), a.Problem, a.Agent, l.now, entity.Reported)
	}
	a.ID, a.Incident, a.At = newID(), incident.ID, l.now
	if fix := entity.AdviceFor(l.Advice(a.Problem), a.Agent).Fix; fix != nil {
		a.Advised = fix.Name
	}
	l.PutAttempt(a)
	l.review(incident, a.ID, l.now)
}

// Replace changes an attempt.
func (l *Ledger) Replace(before, after *entity.Attempt) {
	l.PutAttempt(after)
	if incident := l.incident(after.Incident); incident != nil && after.Outcome != before.Outcome {
		l.review(incident, after.ID, l.now)
	} else if after.Fix != before.Fix {
		l.stale[after.Problem] = true
	}
}

// review works out an incident's state again, after its attempts have changed. Decided is when they did.
func (l *Ledger) review(incident *entity.Incident, changed string, decided time.Time) {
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

// Imported counts what an import did.
type Imported struct {
	Incidents int `json:"incidents"`
	Attempts  int `json:"attempts"`
	// Known counts the rows that were stored already.
	Known int `json:"known"`
}

// PastRow is a row that has been checked, with its ids.
type PastRow struct {
	entity.HistoryRow
	Problem               entity.Problem
	Owner                 entity.Agent
	IncidentID, AttemptID string
}

// Import takes rows in the order of their dates.
func (l *Ledger) Import(rows []PastRow) (done Imported) {
	var attempts, incidents []string
	for _, row := range rows {
		attempts, incidents = append(attempts, row.AttemptID), append(incidents, row.Incident, row.IncidentID)
	}
	known, stored := map[string]bool{}, l.IncidentsByID(slices.Compact(slices.Sorted(slices.Values(incidents))))
	for _, id := range l.KnownAttempts(attempts) {
		known[id] = true
	}
	for i := range stored {
		l.incidents[stored[i].ID] = &stored[i]
	}
	decisive := map[*entity.Incident]*entity.Attempt{}
	for _, row := range rows {
		// An export names its incidents by their ids, which count only for the same problem on the same agent.
		incident := l.incidents[row.Incident]
		if incident == nil || incident.Problem != row.Problem.ID || incident.Agent != row.Owner.ID {
			incident = l.incidents[row.IncidentID]
		}
		if known[row.AttemptID] || incident != nil && row.Fix == "" {
			done.Known++
			continue
		}
		l.addAgent(row.Owner)
		p := l.problem(row.Problem, row.Date)
		if incident == nil {
			incident = l.open(row.IncidentID, p.ID, row.Owner.ID, row.Date, row.Source)
			done.Incidents++
		}
		if sight(p, incident, row.Date); row.Fix == "" {
			continue
		}
		a := &entity.Attempt{
			ID: row.AttemptID, Incident: incident.ID, Problem: p.ID, Agent: row.Owner.ID, Report: row.Report, At: row.Date.Truncate(time.Millisecond),
			Observed: row.Observed && row.Outcome != entity.Unknown,
		}
		l.PutAttempt(a)
		known[a.ID] = true
		done.Attempts++
		if last := decisive[incident]; last == nil || last.Outcome == entity.Unknown || decides(a, last) {
			decisive[incident] = a
		}
	}
	for incident, a := range decisive {
		l.review(incident, a.ID, a.At)
	}
	return done
}
