package ledger

import (
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/verdict"
)

// MaxExamples is how many runs an incident keeps as examples.
const MaxExamples = 3

// exampleTurnover is how much newer a run must be than an incident's examples to replace the oldest.
const exampleTurnover = time.Hour

// Arrival is what is to be stored of a run. All its text is masked. Example and Keys may be nil.
type Arrival struct {
	Agent   entity.Agent
	Run     entity.Run
	Example *entity.Example
	Keys    *store.RunKeys
}

// Ingest stores the runs that are news, and have not been erased.
func (l *Ledger) Ingest(batch []*Arrival) {
	var traceIDs, conversations []string
	for _, q := range batch {
		traceIDs, conversations = append(traceIDs, q.Run.TraceID), append(conversations, q.Run.Conversation)
	}
	stored, erased := map[string]entity.Run{}, l.Erased(append(conversations, traceIDs...))
	for _, r := range l.Runs(traceIDs) {
		stored[r.TraceID] = r
	}
	for _, q := range batch {
		r := q.Run // A copy, since a write that fails is made again.
		earlier, seen := stored[r.TraceID]
		if seen && !supersedes(&r, &earlier) || erased[r.TraceID] || erased[r.Conversation] {
			continue
		}
		if seen {
			l.uncount(&earlier)
		}
		l.see(q.Agent, r.Version, r.Time)
		l.count(&r)
		l.PutRun(&r)
		if stored[r.TraceID] = r; q.Keys != nil {
			l.PutRunKeys(&r, q.Keys)
		}
		if r.Incident != "" && q.Example != nil {
			l.keepExample(&r, *q.Example)
		}
	}
}

// supersedes allows for a restarted processor, which counts a run's revisions from 0 again.
func supersedes(r, stored *entity.Run) bool {
	return !stored.Corrected && (r.Revision > stored.Revision || stored.Partial && !r.Partial)
}

// HasRoom reports whether a run of that time may join the examples, which have the oldest first.
func HasRoom(examples []entity.Kept, at time.Time) bool {
	return len(examples) < MaxExamples || at.Sub(examples[len(examples)-1].Time) >= exampleTurnover
}

func (l *Ledger) keepExample(r *entity.Run, e entity.Example) {
	kept, known := l.examples[r.Incident]
	if !known {
		kept = l.KeptFor(r.Incident)
		l.examples[r.Incident] = kept
	}
	// Unless it is the first, a place stays free for a run that can be shown with its steps.
	if !HasRoom(kept, r.Time) || e.View == nil && len(kept) > 0 {
		return
	}
	if len(kept) >= MaxExamples {
		l.DropExample(kept[0].TraceID)
	}
	e.TraceID, e.Problem, e.Incident, e.Agent = r.TraceID, r.Problem, r.Incident, r.Agent
	e.Time, e.Conversation, e.Received = r.Time, r.Conversation, r.Received
	l.PutExample(&e)
	delete(l.examples, r.Incident)
}

// count adds a run to the totals, and gives it its problem and incident if it has trouble.
func (l *Ledger) count(r *entity.Run) {
	r.Problem, r.Incident = "", ""
	if d := r.Diagnosis; d != nil && entity.IsTrouble(r.Outcome) {
		p := l.problem(entity.Problem{ID: d.Problem, Category: d.Category, Summary: d.Summary, Wording: d.Wording}, r.Time)
		incident := l.episode(p.ID, r.Agent, r.Time, entity.FromTraffic)
		sight(p, incident, r.Time)
		p.Runs++
		incident.Runs++
		r.Problem, r.Incident = p.ID, incident.ID
		if l.cameBack(incident, r) {
			incident.ResolvedAt, incident.FixedIn = time.Time{}, ""
			incident.Reopened++
			l.Advance()
			l.AddEvent(entity.Event{At: r.Time, Kind: entity.Reopened, Problem: p.ID, Agent: r.Agent, Incident: incident.ID})
		}
	}
	l.counts[cellOf(r)]++
}

// uncount undoes count.
func (l *Ledger) uncount(r *entity.Run) {
	l.counts[cellOf(r)]--
	if r.Incident == "" {
		return
	}
	if incident := l.incident(r.Incident); incident != nil {
		incident.Runs--
		l.problem(entity.Problem{ID: r.Problem}, r.Time).Runs--
	}
	l.DropExample(r.TraceID)
	delete(l.examples, r.Incident)
}

// cameBack does not hold against a fix the runs of the versions before the one that ships it.
func (l *Ledger) cameBack(incident *entity.Incident, r *entity.Run) bool {
	if incident.ResolvedAt.IsZero() || !r.Time.After(incident.ResolvedAt) {
		return false
	}
	if incident.FixedIn == "" || r.Version == "" {
		return true
	}
	shipped, hasShipped := l.FirstSeen(r.Agent, incident.FixedIn)
	began, _ := l.FirstSeen(r.Agent, r.Version)
	return hasShipped && !began.Before(shipped) || began.After(incident.ResolvedAt)
}

// Recount gives a run the outcome that a person has reported.
func (l *Ledger) Recount(r *entity.Run, failed bool) {
	previous := r.Outcome
	switch r.Corrected = true; {
	case failed && r.Incident != "":
		l.counts[cellOf(r)]--
		r.Outcome = verdict.OutcomeFailed
		l.counts[cellOf(r)]++
	case failed || r.Outcome != verdict.OutcomeRecovered:
		l.uncount(r)
		if r.Outcome = verdict.OutcomeOK; failed {
			r.Outcome = verdict.OutcomeFailed
		}
		l.count(r)
	}
	if r.Outcome != previous {
		r.Revision++
	}
	l.PutRun(r)
}

// EraseTrace deletes a run, and what the other turns of its conversation may quote of it. It returns the number of records.
func (l *Ledger) EraseTrace(traceID string) int {
	r, found := l.Run(traceID)
	records := l.Scope.EraseTrace(traceID, l.now)
	if found {
		l.uncount(&r)
		l.ForgetQuotes(r.Conversation)
	}
	return records
}

// EraseConversation is EraseTrace for every turn of the conversation with that key.
func (l *Ledger) EraseConversation(key string) int {
	runs := l.RunsIn(key)
	records := l.Scope.EraseConversation(key, l.now)
	for i := range runs {
		l.uncount(&runs[i])
	}
	return records
}

func cellOf(r *entity.Run) store.Cell {
	return store.Cell{Day: store.Day(r.Time), Agent: r.Agent, Version: r.Version, Outcome: r.Outcome, Problem: r.Problem}
}
