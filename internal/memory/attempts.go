package memory

import (
	"context"
	"fmt"
	"strings"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/store"
)

// ErrWhichAgent is the kind of error for an attempt that needs an agent and names none.
var ErrWhichAgent = fmt.Errorf("%w: which agent?", entity.ErrInvalid)

// NewAttempt is a fix that someone has tried.
type NewAttempt struct {
	// Agent may be left out when only one has had the problem.
	Agent string `json:"agent"`
	entity.Report
	// Replay marks an attempt that was made in a replay, not in production. It needs Agent.
	Replay bool `json:"replay"`
	// Key makes a repeat of the request return the first attempt.
	Key string `json:"idempotency_key"`
}

// Record adds an attempt to the agent's current incident. It is durable when Record returns, and the next verdict
// takes it into account. Created is false when the key had been used for the same request.
func (f Fleet) Record(ctx context.Context, problem string, n NewAttempt) (a entity.Attempt, created bool, err error) {
	c, err := f.cleaner(ctx)
	if err == nil {
		err = c.report(&n.Report)
	}
	if err != nil {
		return a, false, err
	}
	if n.Replay {
		a, err = f.recordReplay(ctx, problem, n)
		return a, err == nil, err
	}
	if len(n.Key) > maxKeyBytes {
		return a, false, entity.Errorf(entity.ErrInvalid, "the idempotency key may have %d bytes", maxKeyBytes)
	}
	n.Key = exchange.Key(n.Key)
	digest := entity.Fingerprint(problem, n.Agent, fmt.Sprintf("%#v", n.Report))
	err = f.withProblem(ctx, func() error {
		return f.write(ctx, func(l *ledger) error {
			if first, repeated := l.AttemptWithKey(n.Key); repeated {
				if a = first; a.Digest != digest {
					return entity.Errorf(entity.ErrConflict, "this idempotency key was used for another request, which made attempt %s", a.ID)
				}
				return nil
			}
			incident, err := l.incidentFor(problem, n.Agent)
			if err != nil {
				return err
			}
			a = entity.Attempt{
				ID: newID(), Incident: incident.ID, Problem: problem, Agent: incident.Agent, Report: n.Report, At: l.now, Key: n.Key, Digest: digest,
			}
			if fix := entity.AdviceFor(l.Advice(problem), a.Agent).Fix; fix != nil {
				a.Advised = fix.Name
			}
			l.PutAttempt(&a)
			l.review(incident, a.ID, l.now)
			created = true
			return nil
		})
	})
	if err != nil {
		return entity.Attempt{}, false, err
	}
	f.m.refreshProblem(ctx, f.tenant, problem)
	return a, created, nil
}

func (l *ledger) incidentFor(problem, agentName string) (*entity.Incident, error) {
	if _, err := findProblem(l.Scope, problem); err != nil {
		return nil, err
	}
	if agentName == "" {
		agents := l.AgentsWith(problem)
		if len(agents) != 1 {
			labels := labelsOf(l.Agents())
			for i, id := range agents {
				agents[i] = labels[id]
			}
			return nil, entity.Errorf(ErrWhichAgent, "agent is required, since %d have had this problem: %.500s", len(agents), strings.Join(agents, ", "))
		}
		agentName = agents[0]
	}
	agent, err := findAgent(l.Scope, agentName)
	if err != nil {
		return nil, err
	}
	if incident := l.current(problem, agent.ID); incident != nil {
		return incident, nil
	}
	return l.open(newID(), problem, agent.ID, l.now, entity.Reported), nil
}

// Amendment corrects an attempt. A nil field stays as it is.
type Amendment struct {
	Fix     *string         `json:"fix"`
	Kind    *string         `json:"kind"`
	Outcome *entity.Outcome `json:"outcome"`
	Cause   *string         `json:"cause"`
	Notes   *string         `json:"notes"`
	Minutes *float64        `json:"minutes"`
	Version *string         `json:"version"`
}

// Amend corrects an attempt. An outcome given here overrules traffic for good.
func (f Fleet) Amend(ctx context.Context, id string, change Amendment) (a entity.Attempt, err error) {
	c, err := f.cleaner(ctx)
	if err != nil {
		return a, err
	}
	err = f.write(ctx, func(l *ledger) error {
		before, err := findAttempt(l.Scope, id)
		if err != nil {
			return err
		}
		a = before
		set(&a.Fix, change.Fix)
		set(&a.Kind, change.Kind)
		set(&a.Cause, change.Cause)
		set(&a.Notes, change.Notes)
		set(&a.Minutes, change.Minutes)
		set(&a.Version, change.Version)
		if change.Outcome != nil {
			a.Outcome, a.Observed, a.Overruled = *change.Outcome, false, true
		} else if a.Observed && a.Version != before.Version {
			a.Outcome, a.Observed, a.Observation = entity.Unknown, false, ""
		}
		if err := c.report(&a.Report); err != nil {
			return err
		}
		l.replaceAttempt(&before, &a)
		return nil
	})
	if err != nil {
		return entity.Attempt{}, err
	}
	f.m.refreshProblem(ctx, f.tenant, a.Problem)
	return a, nil
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func (l *ledger) replaceAttempt(before, after *entity.Attempt) {
	l.PutAttempt(after)
	if incident := l.incident(after.Incident); incident != nil && after.Outcome != before.Outcome {
		l.review(incident, after.ID, l.now)
	} else if after.Fix != before.Fix {
		l.stale[after.Problem] = true
	}
}

// Attempt finds one attempt.
func (f Fleet) Attempt(ctx context.Context, id string) (a entity.Attempt, err error) {
	err = f.Read(ctx, func(s store.Scope) (err error) { a, err = findAttempt(s, id); return err })
	return a, err
}

func findAttempt(s store.Scope, id string) (entity.Attempt, error) {
	a, found := s.Attempt(id)
	if !found {
		return a, entity.Errorf(entity.ErrNotFound, "there is no attempt %.80q", id)
	}
	return a, nil
}

// AttemptList is a page of attempts, the latest first.
type AttemptList struct {
	Attempts []entity.Attempt `json:"attempts"`
	Next     int              `json:"next_offset,omitempty"`
}

// Attempts lists what has been tried on a problem.
func (f Fleet) Attempts(ctx context.Context, problem string, page Page) (list AttemptList, err error) {
	if page, err = page.checked(); err != nil {
		return list, err
	}
	err = f.Read(ctx, func(s store.Scope) error {
		_, err := findProblem(s, problem)
		list.Attempts, list.Next = cut(s.AttemptsAt(problem, page.Limit+1, page.Offset), page)
		return err
	})
	return list, err
}
