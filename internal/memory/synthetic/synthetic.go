// Package synthetic fills an empty memory with an invented history, to show what the pages do.
//
// It plays a small fleet day by day through the memory's own API. Its incidents have the source "synthetic", and its
// agents that environment.
package synthetic

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/atlas"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
)

const (
	day         = 24 * time.Hour
	environment = string(entity.Synthetic)
	// quietDays is longer than the gap after which the memory opens a new incident.
	quietDays = 10
	// Days is the length of the history.
	Days = 150
)

// course is one fault on one agent.
type course struct {
	*fault
	agent     entity.Agent
	good, bad exchange.Finished
	active    bool
	// Days count down to 0, which is the last. The fault may begin again on mayBegin, and surely does on relapse.
	mayBegin, relapse int
}

type simulation struct {
	memory   *memory.Memory
	fleet    memory.Fleet
	random   *rand.Rand
	now      time.Time
	releases map[string]int
}

// Generate writes a history that ends at a given time. It refuses a memory that has any agent, since invented
// outcomes must never count in a real recommendation.
func Generate(ctx context.Context, database string, end time.Time) (err error) {
	s := &simulation{random: rand.New(rand.NewPCG(7, 11)), now: end, releases: map[string]int{}}
	options := memory.Options{Database: database, Landscapes: atlas.DefaultOptions(), Now: func() time.Time { return s.now }}
	if s.memory, err = memory.Open(ctx, options); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.memory.Close(ctx)) }()
	s.fleet = s.memory.Fleet("")
	if known, err := s.fleet.Agents(ctx); err != nil {
		return err
	} else if len(known) > 0 {
		return errors.New("the memory is not empty, and a synthetic history must not mix with another; name a new database")
	}

	courses := s.courses()
	for left := Days; left >= 0; left-- {
		s.now = end.Add(-time.Duration(left)*day - time.Hour)
		for _, c := range courses {
			if err := s.traffic(ctx, c, left); err != nil {
				return err
			}
		}
		if err := errors.Join(s.memory.Flush(ctx), s.memory.Settle(ctx), s.memory.Refresh(ctx)); err != nil {
			return err
		}
		for _, c := range courses {
			if c.active && len(c.fixes) > 0 && !c.inOutbreak(left) && s.random.Float64() < 0.6 {
				if err := s.attempt(ctx, c, left); err != nil {
					return err
				}
			}
		}
	}
	c := courses[0]
	_, _, err = s.fleet.Record(ctx, c.bad.Verdict.Problem, memory.NewAttempt{
		Agent: c.agent.ID, Replay: true, Report: entity.Report{Fix: "Give the argument's format in a note", Outcome: entity.Partial, Notes: "Synthetic: no replay was run."},
	})
	return errors.Join(err, s.memory.Refresh(ctx))
}

func (s *simulation) courses() (courses []*course) {
	for i := range faults {
		for _, n := range faults[i].agents {
			c := &course{fault: &faults[i], agent: entity.NewAgent(agents[n][0], agents[n][1], environment), mayBegin: Days, relapse: -1}
			c.good, c.bad = s.diagnose(c, false), s.diagnose(c, true)
			courses = append(courses, c)
		}
	}
	return courses
}

func (c *course) inOutbreak(left int) bool {
	return c.outbreak > 0 && left <= c.outbreak && c.agent.Name == agents[c.agents[0]][1]
}

// diagnose tells a new run that ends now.
func (s *simulation) diagnose(c *course, bad bool) exchange.Finished {
	r := c.tell(bad).Run()
	shift := s.now.Sub(r.End)
	r.Start, r.End = r.Start.Add(shift), s.now
	for _, step := range r.Steps {
		if !step.Start.IsZero() {
			step.Start, step.End = step.Start.Add(shift), step.End.Add(shift)
		}
	}
	binary.BigEndian.PutUint64(r.TraceID[:], s.random.Uint64())
	binary.BigEndian.PutUint64(r.TraceID[8:], s.random.Uint64())
	r.Service, r.Agent, r.Environment, r.Task = c.agent.Service, c.agent.Name, environment, c.task
	r.Hints = nil
	for _, step := range r.Steps {
		step.Agent = r.Agent
	}
	v, detail := diagnose.Examine(r, diagnose.Options{})
	return exchange.NewFinished("", r, v, detail)
}

func (s *simulation) traffic(ctx context.Context, c *course, left int) error {
	begins := c.inOutbreak(left) || left <= c.mayBegin && len(c.fixes) > 0 && s.random.Float64() < 0.04
	if !c.active && begins {
		// The runs join this incident, and so come under its mark.
		if _, err := s.fleet.Import(ctx, []entity.HistoryRow{{
			Date: s.now, Service: c.agent.Service, Agent: c.agent.Name, Environment: environment, Source: entity.Synthetic,
			ProblemID: c.bad.Verdict.Problem, Category: c.bad.Verdict.Category, Description: c.bad.Verdict.Summary, Wording: c.bad.Wording,
		}}); err != nil {
			return err
		}
	}
	failures := 0
	if c.active = c.active || begins || left == c.relapse; c.inOutbreak(left) {
		failures = 3 + 2*(c.outbreak-left) + s.random.IntN(3)
	} else if c.active {
		failures = 2 + s.random.IntN(3)
	}
	for i := range failures + 3 + s.random.IntN(4) {
		s.now = s.now.Add(time.Second)
		f := c.good
		if i < failures {
			f = c.bad
		}
		// Only the examples, and the last days for the landscapes, need steps.
		if left < 3 || i == 0 && failures > 0 && left < 30 {
			f = s.diagnose(c, i < failures)
		} else {
			f.Run, f.IfFailed = nil, nil
			f.Verdict.TraceID, f.Verdict.Time = fmt.Sprintf("%016x%016x", s.random.Uint64(), s.random.Uint64()), s.now
		}
		f.Version = s.version(c.agent)
		s.memory.Remember(f)
	}
	return nil
}

func (s *simulation) version(agent entity.Agent) string {
	return fmt.Sprint("1.", s.releases[agent.ID])
}

// attempt follows the advice more often than not. A fix's chance does not depend on whether it was advised.
func (s *simulation) attempt(ctx context.Context, c *course, left int) error {
	s.now = s.now.Add(time.Minute)
	chosen := c.fixes[s.random.IntN(len(c.fixes))]
	if advised := s.memory.Advise(&c.bad).Fixes; len(advised) > 0 && s.random.Float64() < 0.45 {
		for _, f := range c.fixes {
			if f.name == advised[0].Name {
				chosen = f
			}
		}
	}
	report := entity.Report{Fix: chosen.name, Kind: chosen.kind, Outcome: entity.Failed, Minutes: math.Round(chosen.minutes * (0.6 + s.random.Float64()))}
	switch luck := s.random.Float64(); {
	case luck < chosen.chance:
		report.Outcome, report.Cause = entity.Success, c.cause
		c.active, c.mayBegin = false, left-quietDays
		if fate := s.random.Float64(); fate < 0.12 {
			c.relapse = left - 3
		} else if fate < 0.3 {
			s.releases[c.agent.ID]++
			report.Outcome, report.Version = entity.Unknown, s.version(c.agent)
		}
	case luck < 1.3*chosen.chance:
		report.Outcome, report.Notes = entity.Partial, "Fewer runs fail, but some still do."
	}
	_, _, err := s.fleet.Record(ctx, c.bad.Verdict.Problem, memory.NewAttempt{Agent: c.agent.ID, Report: report})
	return err
}
