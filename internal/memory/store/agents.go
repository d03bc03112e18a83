package store

import (
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
)

const agentColumns = "id, service, name, environment"

func agentFields(a *entity.Agent) []any { return []any{&a.ID, &a.Service, &a.Name, &a.Environment} }

// AddAgent does nothing if the agent is known.
func (s Scope) AddAgent(a entity.Agent) {
	s.exec(`INSERT INTO agents (tenant, `+agentColumns+`) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`, agentFields(&a)...)
}

// Agent finds an agent by its id.
func (s Scope) Agent(id string) (entity.Agent, bool) {
	return Row(s, agentFields, `SELECT `+agentColumns+` FROM agents WHERE tenant = $1 AND id = $2`, id)
}

// Agents lists the fleet by name.
func (s Scope) Agents() []entity.Agent {
	return Rows(s, agentFields, `SELECT `+agentColumns+` FROM agents WHERE tenant = $1 ORDER BY service, name, environment`)
}

// SeeVersion notes that the agent ran a version at that time.
func (s Scope) SeeVersion(agent, version string, at time.Time) {
	s.exec(`INSERT INTO versions (tenant, agent, version, first_seen) VALUES ($1, $2, $3, $4)
		ON CONFLICT (tenant, agent, version) DO UPDATE SET first_seen = excluded.first_seen WHERE excluded.first_seen < versions.first_seen`,
		agent, version, at)
}

// FirstSeen is when the agent first ran a version.
func (s Scope) FirstSeen(agent, version string) (time.Time, bool) {
	return Row(s, Value[time.Time], `SELECT first_seen FROM versions WHERE tenant = $1 AND agent = $2 AND version = $3`, agent, version)
}
