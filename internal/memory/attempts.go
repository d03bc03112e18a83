package memory

import (
	"context"
	"fmt"
	"strings"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/ledger"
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
	digest := entity.Fingerprint(problem, n.Agent, n.Fix, n.Kind, string(n.Outcome), n.Cause, n.Notes, fmt.Sprint(n.Minutes), n.Version)
	err = f.withProblem(ctx, func() error {
		return f.write(ctx, func(l *ledger.Ledger) error {
			if first, repeated := l.AttemptWithKey(n.Key); repeated {
				if a = first; a.Digest != digest {
					return entity.Errorf(entity.ErrConflict, "this idempotency key was used for another request, which made attempt %s", a.ID)
				}
				return nil
			}
			agent, err := agentWith(l.Scope, problem, n.Agent)
			if err != nil {
				return err
			}
			a = entity.Attempt{Problem: problem, Agent: agent.ID, Report: n.Report, Key: n.Key, Digest: digest}
			l.Record(&a)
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

// agentWith finds the agent of an attempt. The name may be empty if only one has had the problem.
func agentWith(s store.Scope, problem, name string) (entity.Agent, error) {
	if _, err := findProblem(s, problem); err != nil {
		return entity.Agent{}, err
	}
	if name != "" {
		return findAgent(s, name)
	}
	agents := s.AgentsWith(problem)
	if len(agents) == 1 {
		return findAgent(s, agents[0])
	}
	labels := labelsOf(s.Agents())
	for i, id := range agents {
		agents[i] = labels[id]
	}
	return entity.Agent{}, entity.Errorf(ErrWhichAgent, "agent is required, since %d have had this problem: %.500s", len(agents), strings.Join(agents, ", "))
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
	err = f.write(ctx, func(l *ledger.Ledger) error {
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
		l.Replace(&before, &a)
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
