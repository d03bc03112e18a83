package memory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/ledger"
	"github.com/culprit/culprit/internal/memory/recall"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/verdict"
)

// ProblemFilter selects problems. Empty fields select all.
type ProblemFilter struct {
	Agent, Category string
	// Since leaves out the problems last seen before it.
	Since time.Time
	Page
}

// ProblemList is a page of problems, the latest first.
type ProblemList struct {
	Problems []entity.Problem `json:"problems"`
	// Next is the offset of the next page, or 0 if this is the last.
	Next int `json:"next_offset,omitempty"`
}

// IDs lists those of the problems.
func (l ProblemList) IDs() (ids []string) {
	for _, p := range l.Problems {
		ids = append(ids, p.ID)
	}
	return ids
}

// Problems lists problems.
func (f Fleet) Problems(ctx context.Context, filter ProblemFilter) (list ProblemList, err error) {
	page, err := filter.checked()
	if err != nil {
		return list, err
	}
	err = f.Read(ctx, func(s store.Scope) error {
		agent, err := optionalAgent(s, filter.Agent)
		if err != nil {
			return err
		}
		list.Problems, list.Next = cut(s.Problems(store.ProblemFilter{
			Agent: agent, Category: filter.Category, Since: filter.Since, Limit: page.Limit + 1, Offset: page.Offset,
		}), page)
		agents := s.AgentsWithEach(list.IDs()...)
		for i, p := range list.Problems {
			list.Problems[i].Agents = append([]string{}, agents[p.ID]...)
		}
		return nil
	})
	return list, err
}

// ExampleTraces lists the trace ids of each problem's examples, on one agent if that is set.
func (f Fleet) ExampleTraces(ctx context.Context, problems []string, agent string) (traceIDs map[string][]string, err error) {
	err = f.Read(ctx, func(s store.Scope) error {
		agent, err := optionalAgent(s, agent)
		traceIDs = s.ExampleTraces(problems, agent, ledger.MaxExamples)
		return err
	})
	return traceIDs, err
}

// ProblemDetail is a problem with its latest incidents and examples.
type ProblemDetail struct {
	entity.Problem
	Incidents []entity.Incident `json:"incidents"`
	Examples  []entity.Example  `json:"examples"`
	// Replays are the attempts that were made only in replays, the latest first.
	Replays []entity.Attempt `json:"replays,omitempty"`
}

// Problem describes one problem. If agent is set, the examples are that agent's.
func (f Fleet) Problem(ctx context.Context, id, agent string) (detail ProblemDetail, err error) {
	err = f.Read(ctx, func(s store.Scope) (err error) {
		if detail.Problem, err = findProblem(s, id); err != nil {
			return err
		}
		agent, err := optionalAgent(s, agent)
		detail.Agents, detail.Incidents, detail.Examples = s.AgentsWith(id), s.IncidentsOf(id, MaxPage), s.Examples(id, agent, ledger.MaxExamples)
		detail.Replays = s.Replays(id, MaxPage)
		return err
	})
	return detail, err
}

func findProblem(s store.Scope, id string) (entity.Problem, error) {
	p, found := s.Problem(id)
	if !found {
		return p, entity.Errorf(entity.ErrNotFound, "there is no problem %.80q", id)
	}
	return p, nil
}

// withProblem runs work, and again if it found nothing while runs were still queued. So a person who acts on a
// verdict at once is not told that its problem is unknown.
func (f Fleet) withProblem(ctx context.Context, work func() error) error {
	queued := f.m.queue.length() > 0
	err := work()
	if queued && errors.Is(err, entity.ErrNotFound) {
		if err = f.m.Flush(ctx); err == nil {
			err = work()
		}
	}
	return err
}

// Mute keeps a problem out of Slack and Alertmanager until a time. The zero time ends the mute.
func (f Fleet) Mute(ctx context.Context, id string, until time.Time) (p entity.Problem, err error) {
	if !until.IsZero() && !until.After(f.Now()) {
		return p, entity.Errorf(entity.ErrInvalid, "until must lie in the future, and %s does not", until.Format(time.RFC3339))
	}
	err = f.withProblem(ctx, func() error {
		return f.write(ctx, func(l *ledger.Ledger) (err error) {
			if p, err = findProblem(l.Scope, id); err != nil {
				return err
			}
			p.MutedUntil, p.Agents = until.UTC().Truncate(time.Millisecond), l.AgentsWith(id)
			l.PutProblem(&p)
			l.Publish(id, l.Advice(id))
			return nil
		})
	})
	if err == nil {
		f.m.attempt(ctx, "snapshot", f.m.loadSnapshot)
	}
	return p, err
}

// Describe turns a person's words into a problem, which is not stored yet. The same words with another date or id
// give the same problem. The category is optional.
func (f Fleet) Describe(ctx context.Context, description, category string) (entity.Problem, error) {
	c, err := f.cleaner(ctx)
	if err != nil && !errors.Is(err, errLacksMask) {
		return entity.Problem{}, err
	}
	return c.describe(description, category)
}

func (c cleaner) describe(description, category string) (entity.Problem, error) {
	if err := errors.Join(c.text("description", &description, MaxTextBytes), c.tag("category", &category)); err != nil {
		return entity.Problem{}, err
	}
	if description == "" {
		return entity.Problem{}, entity.Errorf(entity.ErrInvalid, "description is required: say what goes wrong")
	}
	identity := recall.TermsOf(category, description)
	if len(identity.Words()) == 0 && len(identity.SymptomNames()) == 0 {
		identity = []string{strings.ToLower(description)}
	}
	return entity.Problem{
		ID: entity.Fingerprint(identity...), Category: category, Wording: description,
		Summary: display.Cap(strings.Join(strings.Fields(description), " "), verdict.MaxSummaryBytes),
	}, nil
}

// Report stores a problem that a person describes, with an incident on an agent, so that attempts can be recorded.
// An agent that is not known is created as a service of that name. It comes first among the problem's agents.
func (f Fleet) Report(ctx context.Context, described entity.Problem, typed string) (p entity.Problem, err error) {
	agentName := typed
	c, err := f.cleaner(ctx)
	if err == nil {
		err = c.line("agent", &agentName, 3*verdict.MaxNameBytes)
	}
	if err != nil {
		return p, err
	}
	err = f.write(ctx, func(l *ledger.Ledger) error {
		agent, err := findAgent(l.Scope, cmp.Or(typed, entity.Agent{}.Label()))
		if errors.Is(err, entity.ErrNotFound) {
			agent, err = findAgent(l.Scope, agentName)
		}
		if errors.Is(err, entity.ErrNotFound) {
			agent, err = entity.NewAgent(agentName, "", ""), nil
		}
		if err != nil {
			return err
		}
		p = l.Report(described, agent)
		p.Agents = slices.Insert(slices.DeleteFunc(l.AgentsWith(p.ID), func(id string) bool { return id == agent.ID }), 0, agent.ID)
		return nil
	})
	return p, err
}
