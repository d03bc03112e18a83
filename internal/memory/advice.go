package memory

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/recall"
	"github.com/culprit/culprit/internal/memory/recommend"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/verdict"
)

const (
	// maxAdvisedAgents is how many of a problem's latest agents get advice of their own. The rest get the fleet's.
	maxAdvisedAgents = 200
	maxAvoided       = 3
	staleBatch       = 50
)

// snapshot is the advice table, and the mutes, as last read.
type snapshot struct {
	mu       sync.RWMutex
	problems map[store.Ref]store.Published
	sequence int64
}

// Advise answers from the snapshot alone.
func (m *Memory) Advise(f *exchange.Finished) (advice exchange.Advice) {
	v := &f.Verdict
	if v.Problem == "" {
		return advice
	}
	m.snapshot.mu.RLock()
	known, isKnown := m.snapshot.problems[store.Ref{Tenant: f.Tenant, ID: v.Problem}]
	m.snapshot.mu.RUnlock()

	agent := agentOf(f).ID
	own := entity.AdviceFor(known.ByAgent, agent)
	if own.Fix != nil {
		advice.Fixes = []verdict.Fix{*own.Fix}
	}
	advice.Avoid, advice.Muted = own.Avoid, known.MutedUntil.After(m.now())
	if m.options.URL != "" && (isKnown || entity.IsTrouble(v.Outcome)) {
		advice.URL = m.options.URL + "/problems/" + v.Problem + "?agent=" + agent
	}
	return advice
}

// Refresh works out the advice that is out of date, and brings the snapshot up to what any Collector has published.
func (m *Memory) Refresh(ctx context.Context) error {
	for {
		var stale []store.Stale
		if err := m.loadSnapshot(ctx); err != nil {
			return err
		}
		if err := m.db.Read(ctx, func(tx *store.Tx) error { stale = tx.Stale(staleBatch); return nil }); err != nil || len(stale) == 0 {
			return err
		}
		if err := m.advise(ctx, stale); err != nil {
			return err
		}
	}
}

// refreshProblem lets the very next verdict see a change. If it fails, the problem stays marked for Refresh.
func (m *Memory) refreshProblem(ctx context.Context, tenant, problem string) {
	m.attempt(ctx, "snapshot", func(ctx context.Context) error {
		const tries = 3 // Another writer may mark the problem while its advice is being worked out.
		for i, isStale := 0, true; isStale && i < tries; i++ {
			var stale store.Stale
			err := m.db.Read(ctx, func(tx *store.Tx) error { stale, isStale = tx.Tenant(tenant).Stale(problem); return nil })
			if err == nil && isStale {
				err = m.advise(ctx, []store.Stale{stale})
			}
			if err != nil {
				return err
			}
		}
		return m.loadSnapshot(ctx)
	})
}

func (m *Memory) loadSnapshot(ctx context.Context) error {
	s := &m.snapshot
	s.mu.RLock()
	sequence := s.sequence
	s.mu.RUnlock()
	var news []store.Published
	if err := m.db.Read(ctx, func(tx *store.Tx) error { news = tx.PublishedAfter(sequence); return nil }); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.problems == nil {
		s.problems = map[store.Ref]store.Published{}
	}
	for _, published := range news {
		if published.Sequence > s.sequence {
			s.problems[published.Ref], s.sequence = published, published.Sequence
		}
	}
	return nil
}

// advise does its searches before it takes its turn to write.
func (m *Memory) advise(ctx context.Context, stale []store.Stale) error {
	advice, neighbours := make([]map[string]entity.Advice, len(stale)), make([][]string, len(stale))
	if err := m.db.Read(ctx, func(tx *store.Tx) error {
		for i, s := range stale {
			advice[i], neighbours[i] = m.workOut(tx.Tenant(s.Tenant), s)
		}
		return nil
	}); err != nil {
		return err
	}
	return m.db.Write(ctx, func(tx *store.Tx) error {
		for i, s := range stale {
			if scope := tx.Tenant(s.Tenant); scope.MarkFresh(s) {
				m.publish(scope, s.ID, advice[i])
			} else {
				neighbours[i] = nil
			}
		}
		for i, s := range stale {
			for _, neighbour := range neighbours[i] {
				tx.Tenant(s.Tenant).MarkStale(neighbour, false)
			}
		}
		return nil
	})
}

// workOut leaves out the agents whose advice is the fleet's, and returns nil when there is none at all.
func (m *Memory) workOut(scope store.Scope, stale store.Stale) (byAgent map[string]entity.Advice, neighbours []string) {
	problem, _ := scope.Problem(stale.ID)
	meanings := m.meanings.Near(stale.Ref)
	search, now := recall.NewSearch(scope, problem, meanings), m.now()
	if stale.Spreads {
		neighbours = search.Neighbours(meanings)
	}
	agents := scope.AgentsWith(stale.ID)
	for _, agent := range slices.Concat([]string{entity.AnyAgent}, agents[:min(len(agents), maxAdvisedAgents)]) {
		advice := adviceOf(recommend.From(search.For(agent, now).Attempts, agent, now))
		if !reflect.DeepEqual(advice, byAgent[entity.AnyAgent]) {
			if byAgent == nil {
				byAgent = map[string]entity.Advice{}
			}
			byAgent[agent] = advice
		}
	}
	return byAgent, neighbours
}

func adviceOf(r recommend.Recommendation) (advice entity.Advice) {
	if r.Winner != nil {
		advice.Fix = &verdict.Fix{Name: r.Fix, Confidence: string(r.Confidence), Record: r.Winner.Record}
	}
	for _, other := range slices.Backward(r.Alternatives) {
		if other.Failures == other.Tried() && len(advice.Avoid) < maxAvoided {
			advice.Avoid = append(advice.Avoid, verdict.Fix{Name: other.Fix, Record: other.Record})
		}
	}
	return advice
}

func (m *Memory) publish(scope store.Scope, problem string, byAgent map[string]entity.Advice) {
	before := scope.Advice(problem)
	if reflect.DeepEqual(before, byAgent) {
		return
	}
	scope.Publish(problem, byAgent)
	none := verdict.Fix{Confidence: string(recommend.InsufficientData)}
	fixFor := func(byAgent map[string]entity.Advice, agent string) verdict.Fix {
		if fix := entity.AdviceFor(byAgent, agent).Fix; fix != nil {
			return *fix
		}
		return none
	}
	for _, agent := range scope.AgentsWith(problem) {
		if was, is := fixFor(before, agent), fixFor(byAgent, agent); was.Name != is.Name || was.Confidence != is.Confidence {
			scope.AddEvent(entity.Event{
				At: m.now(), Kind: entity.AdviceChanged, Problem: problem, Agent: agent, Fix: is.Name, Before: was.Confidence, After: is.Confidence,
			})
		}
	}
}
