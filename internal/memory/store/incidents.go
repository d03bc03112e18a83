package store

import (
	"github.com/culprit/culprit/internal/memory/entity"
)

// IncidentColumns are the columns that IncidentFields scans.
const IncidentColumns = "id, problem, agent, source, runs, first_seen, last_seen, resolved_at, fixed_in, reopened, follows, outcome_at"

// IncidentFields is for Rows.
func IncidentFields(i *entity.Incident) []any {
	return []any{&i.ID, &i.Problem, &i.Agent, &i.Source, &i.Runs, &i.FirstSeen, &i.LastSeen, &i.ResolvedAt, &i.FixedIn, &i.Reopened, &i.Follows, &i.OutcomeAt}
}

const selectIncidents = `SELECT ` + IncidentColumns + ` FROM incidents WHERE tenant = $1 `

var putIncident = upsert("incidents", IncidentColumns)

// PutIncident writes an incident.
func (s Scope) PutIncident(i *entity.Incident) { s.exec(putIncident, IncidentFields(i)...) }

// Incident finds an incident by its id.
func (s Scope) Incident(id string) (entity.Incident, bool) {
	return Row(s, IncidentFields, selectIncidents+`AND id = $2`, id)
}

// IncidentsByID finds those of the incidents that are stored.
func (s Scope) IncidentsByID(ids []string) []entity.Incident {
	return Rows(s, IncidentFields, selectIncidents+`AND id `+s.In(2), ids)
}

// LatestIncident is the current episode of a problem on an agent.
func (s Scope) LatestIncident(problem, agent string) (entity.Incident, bool) {
	return Row(s, IncidentFields, selectIncidents+`AND problem = $2 AND agent = $3 ORDER BY first_seen DESC, id LIMIT 1`, problem, agent)
}

// IncidentsOf lists the incidents of a problem, the latest first.
func (s Scope) IncidentsOf(problem string, limit int) []entity.Incident {
	return Rows(s, IncidentFields, selectIncidents+`AND problem = $2 ORDER BY last_seen DESC, id LIMIT $3`, problem, limit)
}

// IncidentsOn lists the incidents of an agent, the latest first.
func (s Scope) IncidentsOn(agent string, limit int) []entity.Incident {
	return Rows(s, IncidentFields, selectIncidents+`AND agent = $2 ORDER BY last_seen DESC, id LIMIT $3`, agent, limit)
}

// AllIncidents lists every incident, the oldest first.
func (s Scope) AllIncidents() []entity.Incident {
	return Rows(s, IncidentFields, selectIncidents+`ORDER BY first_seen, id`)
}

// WithOutcomes lists, for each of the problems, the latest few incidents on which something was tried with a known
// outcome. If agent is set, it lists only that agent's.
func (s Scope) WithOutcomes(problems []string, agent string, each int) []entity.Incident {
	args, onAgent := []any{problems, each}, ""
	if agent != "" {
		args, onAgent = append(args, agent), " AND agent = $4"
	}
	return Rows(s, IncidentFields, `SELECT `+IncidentColumns+` FROM (
		SELECT *, ROW_NUMBER() OVER (PARTITION BY problem ORDER BY outcome_at DESC, id) AS place FROM incidents
		WHERE tenant = $1 AND problem `+s.In(2)+` AND outcome_at > 0`+onAgent+`) AS ranked WHERE place <= $3`, args...)
}

// EventColumns are the columns that EventFields scans.
const EventColumns = "at, kind, problem, agent, incident, fix, was, became"

// EventFields is for Rows.
func EventFields(e *entity.Event) []any {
	return []any{&e.At, &e.Kind, &e.Problem, &e.Agent, &e.Incident, &e.Fix, &e.Before, &e.After}
}

// AddEvent appends to the log of events.
func (s Scope) AddEvent(e entity.Event) {
	s.exec(`INSERT INTO events (tenant, `+EventColumns+`) VALUES (`+placeholders(1, 9)+`)`, EventFields(&e)...)
}
