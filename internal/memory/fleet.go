package memory

import (
	"context"
	"strings"
	"time"

	"github.com/culprit/culprit/internal/landscape/show"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/ledger"
	"github.com/culprit/culprit/internal/memory/store"
)

// Fleet is all the agents of one tenant. Its errors are of the kinds that package entity lists.
// Wherever a method takes an agent, an id will do, or a label or name that only one agent has.
type Fleet struct {
	m      *Memory
	tenant string
}

// Fleet takes the tenant as the processor encodes it. Without tenants it is empty.
func (m *Memory) Fleet(tenant string) Fleet { return Fleet{m, tenant} }

// Now is the memory's clock.
func (f Fleet) Now() time.Time { return f.m.now() }

// Read lets other packages run queries of their own on this tenant's rows, with store.Rows.
func (f Fleet) Read(ctx context.Context, work func(store.Scope) error) error {
	return f.m.db.Read(ctx, func(tx *store.Tx) error { return work(tx.Tenant(f.tenant)) })
}

func (f Fleet) write(ctx context.Context, work func(*ledger.Ledger) error) error {
	if len(f.tenant) > maxTenantBytes {
		return entity.Errorf(entity.ErrInvalid, "the tenant's name may have %d bytes", maxTenantBytes)
	}
	return f.m.db.Write(ctx, func(tx *store.Tx) error {
		l := ledger.New(tx.Tenant(f.tenant), f.m.now())
		if err := work(l); err != nil {
			return err
		}
		l.Close()
		l.Advance()
		return nil
	})
}

// Agents lists the fleet by name.
func (f Fleet) Agents(ctx context.Context) (agents []entity.Agent, err error) {
	err = f.Read(ctx, func(s store.Scope) error { agents = s.Agents(); return nil })
	return agents, err
}

// AgentLabels maps the agents' ids to their labels.
func (f Fleet) AgentLabels(ctx context.Context) (map[string]string, error) {
	agents, err := f.Agents(ctx)
	return labelsOf(agents), err
}

func labelsOf(agents []entity.Agent) map[string]string {
	labels := map[string]string{}
	for _, agent := range agents {
		labels[agent.ID] = agent.Label()
	}
	return labels
}

// AgentDetail is an agent and its latest incidents.
type AgentDetail struct {
	entity.Agent
	Incidents []entity.Incident `json:"incidents"`
}

// Agent describes one agent.
func (f Fleet) Agent(ctx context.Context, agent string) (detail AgentDetail, err error) {
	err = f.Read(ctx, func(s store.Scope) (err error) {
		detail.Agent, err = findAgent(s, agent)
		detail.Incidents = s.IncidentsOn(detail.ID, MaxPage)
		return err
	})
	return detail, err
}

func findAgent(s store.Scope, name string) (entity.Agent, error) {
	if agent, found := s.Agent(name); found {
		return agent, nil
	}
	var matches []entity.Agent
	var labels []string
	for _, a := range s.Agents() {
		if a.Label() == name {
			return a, nil
		}
		if name != "" && (a.Name == name || a.Service == name || a.Service+"/"+a.Name == name) {
			matches, labels = append(matches, a), append(labels, a.Label())
		}
	}
	switch len(matches) {
	case 0:
		return entity.Agent{}, entity.Errorf(entity.ErrNotFound, "there is no agent %.80q", name)
	case 1:
		return matches[0], nil
	}
	return entity.Agent{}, entity.Errorf(entity.ErrInvalid, "agent %.80q could be any of %.500s", name, strings.Join(labels, ", "))
}

// optionalAgent returns entity.AnyAgent for the empty name.
func optionalAgent(s store.Scope, name string) (id string, err error) {
	if name == "" {
		return entity.AnyAgent, nil
	}
	agent, err := findAgent(s, name)
	return agent.ID, err
}

// Landscapes returns the tenant's landscapes as of the last rebuild.
func (f Fleet) Landscapes() *show.Report { return f.m.atlas.Report(f.tenant) }
