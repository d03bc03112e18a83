//go:build bench

package memory

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
)

var benchDatabase = flag.String("database", "", "a file that keeps the large memory between runs")

const (
	benchRuns, benchProblems, benchAgents = 1_000_000, 2500, 200
	incidentsEach, attemptsEach           = 4, 5
)

// benchProblem has the words of a real one: tools share verbs and nouns, and errors are of a few kinds.
func benchProblem(n int) (id, wording string) {
	verbs := strings.Fields("search create update delete list send fetch cancel book check")
	nouns := strings.Fields("flight hotel invoice order ticket email event user payment report file refund account product review " +
		"cart shipment contract lead task note message policy claim asset")
	failures := strings.Split("upstream request timed out|too many requests slow down|service unavailable|permission denied for scope|"+
		"record not found|start must be an iso time|amount must be positive|already exists|connection reset by peer|unexpected token in response", "|")
	return fmt.Sprintf("%016x", n+1), fmt.Sprintf("%s_%s %s", verbs[n%10], nouns[n/10%25], failures[n/250])
}

func benchAgent(problem, incident int) string {
	return fmt.Sprint("agent", (problem*7+incident*53)%benchAgents)
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // The arguments are valid.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func (r *rig) timed(name string, n int, work func()) {
	began := cpuTime()
	work()
	took := cpuTime() - began
	r.Logf("%s: %s of CPU, %s each", name, took.Round(time.Millisecond), took/time.Duration(n))
}

func (r *rig) fill(random *rand.Rand) {
	var rows []entity.HistoryRow
	for n := range benchProblems * incidentsEach * attemptsEach {
		problem, incident := n/(incidentsEach*attemptsEach), n/attemptsEach%incidentsEach
		id, wording := benchProblem(problem)
		rows = append(rows, entity.HistoryRow{
			Incident: "one", Service: benchAgent(problem, incident), ProblemID: id, Category: "tool_error", Description: wording, Source: entity.Synthetic,
			Date:   r.now().Add(-time.Duration(random.Int64N(int64(day)))),
			Report: entity.Report{Fix: fmt.Sprint("fix ", problem/250, "-", random.IntN(8)), Outcome: entity.Outcomes[random.IntN(4)], Minutes: 30},
		})
	}
	r.timed("importing 50,000 attempts", len(rows), func() {
		done, err := r.fleet.Import(r.Context(), rows)
		require.NoError(r, err)
		require.Equal(r, Imported{Incidents: 10_000, Attempts: 50_000}, done)
	})

	bad, good := r.finish("", timingOut()), r.finish("", healthy())
	bad.Run, good.Run = nil, nil
	r.timed("storing a million runs, a tenth of them failed", benchRuns, func() {
		for n := range benchRuns {
			problem, f := random.IntN(benchProblems), good
			if n%10 == 0 {
				f = bad
				f.Verdict.Problem, f.Wording = benchProblem(problem)
			}
			r.wait(5 * day / benchRuns)
			f.Verdict.Service, f.Verdict.Time = benchAgent(problem, random.IntN(incidentsEach)), r.now()
			f.Verdict.TraceID = fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
			if r.Remember(f); n%maxBatch == maxBatch-1 {
				require.NoError(r, r.Flush(r.Context()))
			}
		}
	})
	r.timed("working out all advice", benchProblems, func() { require.NoError(r, r.Refresh(r.Context())) })
}

func TestALargeMemory(t *testing.T) {
	database, random := *benchDatabase, rand.New(rand.NewPCG(1, 2))
	if database == "" {
		database = filepath.Join(t.TempDir(), "large.db")
	}
	r := newRig(t, database)
	if len(r.problems()) == 0 {
		r.fill(random)
	}
	info, err := os.Stat(database)
	require.NoError(t, err)
	t.Logf("the file has %d MB", info.Size()/1e6)

	restarted := r.another()
	r.timed("loading the snapshot", 1, func() { require.NoError(t, restarted.loadSnapshot(t.Context())) })
	f := exchange.Finished{}
	f.Verdict.Problem, _ = benchProblem(0)
	require.NotEmpty(t, restarted.Advise(&f).Fixes)

	const samples = 300
	var took []time.Duration
	evidence := 0
	for range samples {
		problem := random.IntN(benchProblems)
		id, _ := benchProblem(problem)
		began := cpuTime()
		evidence += len(r.recommend(id, entity.NewAgent(benchAgent(problem, 0), "", "").ID).Evidence)
		took = append(took, cpuTime()-began)
	}
	slices.Sort(took)
	t.Logf("a recommendation from %d attempts: median %s of CPU, 99th percentile %s", evidence/samples, took[samples/2], took[samples*99/100])
	r.timed("listing problems", 20, func() {
		for range 20 {
			r.problems()
		}
	})
}
