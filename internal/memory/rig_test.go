package memory

import (
	"encoding/binary"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/story"
	"github.com/culprit/culprit/internal/verdict"
)

const day = 24 * time.Hour

// rig is a memory with a clock that the test moves. Nothing runs in the background.
type rig struct {
	*testing.T
	*Memory
	fleet   Fleet
	options Options
	clock   atomic.Int64
	traces  uint64
}

func newRig(t *testing.T, database string) *rig {
	r := &rig{T: t}
	r.clock.Store(int64(time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC).Sub(time.Unix(0, 0))))
	r.options = Options{Database: database, URL: "http://localhost:4380", Now: func() time.Time { return time.Unix(0, r.clock.Load()) }}
	r.Memory = r.another()
	r.fleet = r.Fleet("")
	return r
}

// another opens the same database, as a restart or a second Collector would.
func (r *rig) another() *Memory {
	m, err := Open(r.Context(), r.options)
	require.NoError(r, err)
	r.Cleanup(func() { require.NoError(r, m.Close(r.Context())) })
	return m
}

func (r *rig) wait(d time.Duration) { r.clock.Add(int64(d)) }

func failing(tool, failure string) *story.Story {
	return story.New("Please book my trip.").Throw(tool, `{"city":"Oslo"}`, failure).Say("Sorry, I could not do that.")
}

func timingOut() *story.Story {
	return failing("search_flights", "upstream request timed out after 30s")
}

func healthy() *story.Story {
	return story.New("Is it raining in Oslo?").Call("weather", `{"city":"Oslo"}`, `{"sky":"rain"}`).Say("Yes, there is rain in Oslo.")
}

// finish diagnoses a story as a new trace of an agent, a second after the last.
func (r *rig) finish(agent string, s *story.Story) exchange.Finished {
	r.wait(time.Second)
	r.traces++
	found := s.Run()
	binary.BigEndian.PutUint64(found.TraceID[8:], r.traces)
	found.Service, found.Agent, found.End = agent, "", r.now()
	v, detail := diagnose.Examine(found, diagnose.Options{})
	return exchange.NewFinished("", found, v, detail)
}

func (r *rig) store(finished ...exchange.Finished) {
	for _, f := range finished {
		r.Remember(f)
	}
	require.NoError(r, r.Flush(r.Context()))
	require.NoError(r, r.Refresh(r.Context()))
}

// see stores one run, and returns its problem.
func (r *rig) see(agent string, s *story.Story) string {
	f := r.finish(agent, s)
	r.store(f)
	return f.Verdict.Problem
}

// traffic stores so many runs of a version, of which some time out.
func (r *rig) traffic(version string, runs, timeouts int) {
	bad, good := r.finish("trips", timingOut()), r.finish("trips", healthy())
	for i := range runs {
		f := good
		if i < timeouts {
			f = bad
		}
		r.traces++
		f.Version, f.Verdict.TraceID = version, fmt.Sprintf("%032x", r.traces)
		r.Remember(f)
	}
	r.store()
}

func (r *rig) try(problem, agent, fix string, outcomes ...entity.Outcome) (last entity.Attempt) {
	for _, outcome := range outcomes {
		r.wait(time.Second)
		last = r.record(problem, NewAttempt{Agent: agent, Report: entity.Report{Fix: fix, Outcome: outcome}})
	}
	return last
}

func (r *rig) record(problem string, n NewAttempt) entity.Attempt {
	attempt, created, err := r.fleet.Record(r.Context(), problem, n)
	require.NoError(r, err)
	require.True(r, created)
	return attempt
}

func (r *rig) recommend(problem, agent string) Analysis {
	analysis, err := r.fleet.Recommend(r.Context(), problem, agent)
	require.NoError(r, err)
	return analysis
}

func (r *rig) analyze(description string) Analysis {
	p, err := r.fleet.Describe(r.Context(), description, "")
	require.NoError(r, err)
	analysis, err := r.fleet.Analyze(r.Context(), p, "")
	require.NoError(r, err)
	return analysis
}

func (r *rig) problem(id string) ProblemDetail {
	detail, err := r.fleet.Problem(r.Context(), id, "")
	require.NoError(r, err)
	return detail
}

func (r *rig) problems() []entity.Problem {
	list, err := r.fleet.Problems(r.Context(), ProblemFilter{})
	require.NoError(r, err)
	return list.Problems
}

func (r *rig) settled(id string) entity.Attempt {
	require.NoError(r, r.Settle(r.Context()))
	attempt, err := r.fleet.Attempt(r.Context(), id)
	require.NoError(r, err)
	return attempt
}

// told is the fixes that a verdict would carry.
func (r *rig) told(m *Memory, agent string, s *story.Story) []verdict.Fix {
	f := r.finish(agent, s)
	return m.Advise(&f).Fixes
}
