package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/ledger"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/verdict"
)

// ownAttemptID matches the ids that Record and Import give.
var ownAttemptID = regexp.MustCompile(`^([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16}-[0-9]{1,9})$`)

// Import stores past incidents, all or none. A file that is imported again adds nothing.
func (f Fleet) Import(ctx context.Context, rows []entity.HistoryRow) (done ledger.Imported, err error) {
	known, err := f.Agents(ctx)
	if err != nil {
		return done, err
	}
	c, err := f.cleaner(ctx)
	if err != nil {
		return done, err
	}
	past, repeats, names := make([]ledger.PastRow, len(rows)), map[string]int{}, newSpellings(known)
	for i, row := range rows {
		if row.ProblemID == "" { // An export has its names right.
			agent := names.resolve(entity.Agent{Service: row.Service, Name: row.Agent, Environment: row.Environment})
			row.Service, row.Agent, row.Environment = agent.Service, agent.Name, agent.Environment
		}
		if past[i], err = c.row(row, f.Now(), repeats); err != nil {
			return done, entity.Errorf(entity.ErrInvalid, "line %d: %s", cmp.Or(row.Line, i+1), err)
		}
	}
	slices.SortStableFunc(past, func(a, b ledger.PastRow) int { return a.Date.Compare(b.Date) })
	err = f.write(ctx, func(l *ledger.Ledger) error {
		done = l.Import(past)
		return nil
	})
	if err != nil {
		return ledger.Imported{}, err
	}
	return done, nil
}

// row derives ids from the row's content, and from how often the same content came before it.
func (c cleaner) row(row entity.HistoryRow, now time.Time, repeats map[string]int) (past ledger.PastRow, err error) {
	const clockSkew = 24 * time.Hour
	if row.Date.After(now.Add(clockSkew)) {
		return past, fmt.Errorf("the date %s lies in the future", row.Date.Format(time.DateOnly))
	}
	if past.Problem, err = c.describe(row.Description, row.Category); err != nil {
		return past, err
	}
	if row.ProblemID != "" {
		if past.Problem.ID, err = hexID("problem_id", row.ProblemID, spanDigits); err != nil {
			return past, err
		}
	}
	if hasAttempt := row.Fix != "" || row.Outcome != "" && row.Outcome != entity.Unknown; hasAttempt {
		err = c.report(&row.Report)
	}
	if err = errors.Join(err,
		c.line("service", &row.Service, verdict.MaxNameBytes), c.line("agent", &row.Agent, verdict.MaxNameBytes),
		c.line("environment", &row.Environment, verdict.MaxNameBytes), c.text("wording", &row.Wording, MaxTextBytes),
	); err != nil {
		return past, err
	}
	past.Problem.Wording = cmp.Or(row.Wording, past.Problem.Wording)
	past.Owner = entity.NewAgent(row.Service, row.Agent, row.Environment)
	past.IncidentID = entity.Fingerprint(past.Problem.ID, past.Owner.ID, cmp.Or(entity.FixKey(row.Incident), row.Date.Format(time.DateOnly)))
	content := entity.Fingerprint(past.IncidentID, entity.FixKey(row.Fix), row.Date.Format(time.RFC3339))
	repeats[content]++
	past.AttemptID = cmp.Or(row.ID, content+"-"+strconv.Itoa(repeats[content]))
	if !ownAttemptID.MatchString(past.AttemptID) { // It may be any text, and masking could make two ids one.
		past.AttemptID = entity.Fingerprint(row.ID) + "-0"
	}
	if row.Date.IsZero() || row.Date.After(now) {
		row.Date = now
	}
	if row.Source != entity.Synthetic {
		row.Source = entity.Imported
	}
	past.HistoryRow = row
	return past, nil
}

// Export lists every attempt with its incident, and every incident that has none, as Import takes them.
func (f Fleet) Export(ctx context.Context) (rows []entity.HistoryRow, err error) {
	err = f.Read(ctx, func(s store.Scope) error {
		attempts := map[string][]entity.Attempt{}
		for _, a := range s.AllAttempts() {
			attempts[a.Incident] = append(attempts[a.Incident], a)
		}
		incidents, ids := s.AllIncidents(), []string{}
		for _, incident := range incidents {
			ids = append(ids, incident.Problem)
		}
		slices.Sort(ids)
		problems, agents := s.ProblemsByID(slices.Compact(ids)), map[string]entity.Agent{}
		for _, agent := range s.Agents() {
			agents[agent.ID] = agent
		}
		for _, incident := range incidents {
			p, agent := problems[incident.Problem], agents[incident.Agent]
			row := entity.HistoryRow{
				Incident: incident.ID, Date: incident.FirstSeen, Service: agent.Service, Agent: agent.Name, Environment: agent.Environment,
				ProblemID: p.ID, Category: p.Category, Description: p.Summary, Source: incident.Source,
			}
			if p.Wording != p.Summary {
				row.Wording = p.Wording
			}
			if len(attempts[incident.ID]) == 0 {
				rows = append(rows, row)
			}
			for _, a := range attempts[incident.ID] {
				row.ID, row.Date, row.Report, row.Observed = a.ID, a.At, a.Report, a.Observed
				rows = append(rows, row)
			}
		}
		return nil
	})
	return rows, err
}
