package memory

import (
	"cmp"
	"context"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/ledger"
)

// recordReplay keeps the latest replay of each fix on each agent. It changes no incident and no recommendation.
func (f Fleet) recordReplay(ctx context.Context, problem string, n NewAttempt) (a entity.Attempt, err error) {
	if n.Version != "" || n.Cause != "" || n.Minutes != 0 {
		return a, entity.Errorf(entity.ErrInvalid, "a replay has no version, cause or minutes")
	}
	err = f.withProblem(ctx, func() error {
		return f.write(ctx, func(l *ledger.Ledger) error {
			_, noProblem := findProblem(l.Scope, problem)
			agent, noAgent := findAgent(l.Scope, n.Agent)
			if err := cmp.Or(noProblem, noAgent); err != nil {
				return err
			}
			a = entity.Attempt{ID: entity.Fingerprint(problem, agent.ID, entity.FixKey(n.Fix)), Problem: problem, Agent: agent.ID, Report: n.Report, At: l.Now()}
			l.PutReplay(&a)
			return nil
		})
	})
	return a, err
}
