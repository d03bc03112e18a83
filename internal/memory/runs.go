package memory

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/ledger"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/verdict"
)

const traceDigits, spanDigits, maxCauses = 32, 16, 100

// RunDetail is all that is stored of a run.
type RunDetail struct {
	entity.Run
	// Suspects is empty once the run's diagnosis has been forgotten. Those of a run that did not fail are left out.
	Suspects   []verdict.Suspect  `json:"suspects"`
	Example    *entity.Example    `json:"example,omitempty"`
	Correction *entity.Correction `json:"correction,omitempty"`
}

// Run describes one run.
func (f Fleet) Run(ctx context.Context, traceID string) (detail RunDetail, err error) {
	if traceID, err = hexID("the trace id", traceID, traceDigits); err != nil {
		return detail, err
	}
	err = f.withProblem(ctx, func() error {
		return f.Read(ctx, func(s store.Scope) (err error) {
			if detail.Run, err = findRun(s, traceID); err != nil {
				return err
			}
			if detail.Suspects = []verdict.Suspect{}; !entity.IsTrouble(detail.Outcome) {
				detail.Diagnosis = nil
			}
			if example, found := s.Example(traceID); found {
				detail.Example, detail.Suspects = &example, example.Verdict.Suspects
			} else if detail.Diagnosis != nil {
				detail.Suspects = detail.Diagnosis.Suspects
			}
			if correction, found := s.Correction(traceID); found {
				detail.Correction = &correction
			}
			return nil
		})
	})
	return detail, err
}

func findRun(s store.Scope, traceID string) (entity.Run, error) {
	r, found := s.Run(traceID)
	if !found {
		return r, entity.Errorf(entity.ErrNotFound, "there is no run with trace id %s; it may not be complete yet, or have expired", traceID)
	}
	return r, nil
}

// ReportOutcome takes a thumbs-up or a thumbs-down. A run that is said to have failed joins the problem of its
// likeliest cause, and the reply has its suspects.
func (f Fleet) ReportOutcome(ctx context.Context, traceID string, failed bool, notes string) (RunDetail, error) {
	return f.Correct(ctx, entity.Correction{TraceID: traceID, Failed: failed, Notes: notes})
}

// Correct records what a person says of a run, and counts the run accordingly. If its outcome changes, a revised
// verdict is sent. Causes, a category and notes that an earlier correction gave are kept unless they are given again.
func (f Fleet) Correct(ctx context.Context, c entity.Correction) (RunDetail, error) {
	clean, err := f.cleaner(ctx)
	if err == nil {
		err = clean.correction(&c)
	}
	if err != nil {
		return RunDetail{}, err
	}
	var r entity.Run
	var agent entity.Agent
	var previous verdict.Outcome
	err = f.withProblem(ctx, func() error {
		return f.write(ctx, func(l *ledger.Ledger) (err error) {
			if r, err = findRun(l.Scope, c.TraceID); err != nil {
				return err
			}
			if earlier, found := l.Correction(c.TraceID); found && earlier.Failed == c.Failed {
				c.Category, c.Notes = cmp.Or(c.Category, earlier.Category), cmp.Or(c.Notes, earlier.Notes)
				if c.Causes == nil {
					c.Causes = earlier.Causes
				}
			}
			c.At, c.Conversation = l.Now(), r.Conversation
			l.PutCorrection(&c)
			previous = r.Outcome
			l.Recount(&r, c.Failed)
			agent, _ = l.Agent(r.Agent)
			return nil
		})
	})
	if err != nil {
		return RunDetail{}, err
	}
	if r.Outcome != previous {
		f.m.refreshProblem(ctx, f.tenant, r.Problem)
		f.revise(&r, agent, previous)
	}
	return f.Run(ctx, c.TraceID)
}

func (clean cleaner) correction(c *entity.Correction) (err error) {
	if c.TraceID, err = hexID("the trace id", c.TraceID, traceDigits); err != nil {
		return err
	}
	if len(c.Causes) > 0 && !c.Failed || len(c.Causes) > maxCauses {
		return entity.Errorf(entity.ErrInvalid, "root_cause_span_ids may hold up to %d ids, and only for a run that failed", maxCauses)
	}
	c.Causes = slices.Clone(c.Causes)
	for i, id := range c.Causes {
		if c.Causes[i], err = hexID("each of root_cause_span_ids", id, spanDigits); err != nil {
			return err
		}
	}
	return errors.Join(clean.line("category", &c.Category, verdict.MaxNameBytes), clean.text("notes", &c.Notes, MaxTextBytes))
}

// Labels lists the corrections. As JSON lines they are the labels.jsonl of culprit eval.
func (f Fleet) Labels(ctx context.Context) (labels []entity.Correction, err error) {
	err = f.Read(ctx, func(s store.Scope) error { labels = s.Corrections(); return nil })
	return labels, err
}

// EraseTrace deletes all that is stored of a run, and returns the number of records. It also deletes the examples
// and diagnoses of the conversation's other turns, which may quote it.
func (f Fleet) EraseTrace(ctx context.Context, traceID string) (records int, err error) {
	if traceID, err = hexID("the trace id", traceID, traceDigits); err != nil {
		return 0, err
	}
	return f.erase(ctx, func(l *ledger.Ledger) int { return l.EraseTrace(traceID) })
}

// EraseConversation is EraseTrace for every turn of a conversation.
func (f Fleet) EraseConversation(ctx context.Context, id string) (records int, err error) {
	if id == "" {
		return 0, entity.Errorf(entity.ErrInvalid, "the conversation's id is required")
	}
	return f.erase(ctx, func(l *ledger.Ledger) int { return l.EraseConversation(exchange.Key(id)) })
}

func (f Fleet) erase(ctx context.Context, work func(*ledger.Ledger) int) (records int, err error) {
	if err := f.m.Flush(ctx); err != nil {
		return 0, err
	}
	if err := f.write(ctx, func(l *ledger.Ledger) error { records = work(l); return nil }); err != nil {
		return 0, err
	}
	return records, f.m.db.Scrub(ctx)
}
