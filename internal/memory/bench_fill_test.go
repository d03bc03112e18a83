//go:build bench

package memory

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/ledger"
)

// scale is a number of runs. There is a problem for every 400, with 4 incidents of 5 attempts each.
type scale int

const incidentsEach, attemptsEach = 4, 5

func (s scale) problems() int { return int(s) / 400 }

// problem has the words of a real one: tools share verbs and nouns, and errors are of a few kinds.
func (s scale) problem(n int) (id, wording string) {
	verbs := strings.Fields("search create update delete list send fetch cancel book check")
	nouns := strings.Fields("flight hotel invoice order ticket email event user payment report file refund account product review " +
		"cart shipment contract lead task note message policy claim asset")
	failures := strings.Split("upstream request timed out|too many requests slow down|service unavailable|permission denied for scope|"+
		"record not found|start must be an iso time|amount must be positive|already exists|connection reset by peer|unexpected token in response", "|")
	return fmt.Sprintf("%016x", n+1), fmt.Sprintf("%s_%s %s", verbs[n/10%10], nouns[n/100%25], failures[n%10])
}

func (s scale) agent(problem, incident int) string {
	return fmt.Sprint("agent", (problem*7+incident*53)%(int(s)/5000))
}

// fill plays five days that end now. A tenth of the runs fail.
func (r *rig) fill(s scale, note func(what string, took time.Duration)) {
	const days = 5
	random := rand.New(rand.NewPCG(1, 2))
	r.clock.Store(time.Now().Add(-days * day).UnixNano())
	var rows []entity.HistoryRow
	for n := range s.problems() * incidentsEach * attemptsEach {
		problem, incident := n/(incidentsEach*attemptsEach), n/attemptsEach%incidentsEach
		id, wording := s.problem(problem)
		rows = append(rows, entity.HistoryRow{
			Incident: "one", Service: s.agent(problem, incident), ProblemID: id, Category: "tool_error", Description: wording,
			Date:   r.now().Add(-time.Duration(random.Int64N(int64(day)))),
			Report: entity.Report{Fix: fmt.Sprint("fix ", problem%10, "-", random.IntN(8)), Outcome: entity.Outcomes[random.IntN(4)], Minutes: 30},
		})
	}
	began := time.Now()
	done, err := r.fleet.Import(r.Context(), rows)
	note("import all attempts", time.Since(began))
	require.NoError(r, err)
	require.Equal(r, ledger.Imported{Incidents: s.problems() * incidentsEach, Attempts: len(rows)}, done)

	bad, good := r.finish("", timingOut()), r.finish("", healthy())
	bad.Run, good.Run = nil, nil
	lastDay := int(s) - int(s)/days
	for n := range int(s) {
		problem, f := random.IntN(s.problems()), good
		if n%10 == 0 {
			f = bad
			f.Verdict.Problem, f.Wording = s.problem(problem)
		}
		if n < lastDay {
			f.IfFailed, began = nil, time.Now() // Its diagnosis would have expired.
		}
		r.wait(days * day / time.Duration(s))
		f.Verdict.Service, f.Verdict.Time = s.agent(problem, random.IntN(incidentsEach)), r.now()
		f.Verdict.TraceID = fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
		if r.Remember(f); n%maxBatch == maxBatch-1 {
			require.NoError(r, r.Flush(r.Context()))
		}
	}
	note("store 1,000 runs", 1000*time.Since(began)/time.Duration(int(s)-lastDay))
}
