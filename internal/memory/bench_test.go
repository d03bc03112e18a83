//go:build bench

package memory

import (
	"bufio"
	"cmp"
	"database/sql"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/memory/ledger"
	"github.com/culprit/culprit/internal/memory/pgtest"
	"github.com/culprit/culprit/internal/memory/store"
)

var (
	keepIn  = flag.String("keep", "", "a folder that keeps the SQLite files, so that the next run need not fill them")
	slowToo = flag.Bool("slow", false, "time PostgreSQL at a million runs too, which takes many minutes")
)

// timings is a table of elapsed times, with a column for each memory.
type timings struct {
	columns, rows []string
	cells         map[[2]string]time.Duration
}

func (t *timings) note(row string, took time.Duration) {
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	t.cells[[2]string{row, t.columns[len(t.columns)-1]}] = took
}

// median gives work a different number each time.
func (t *timings) median(row string, samples int, work func(n int)) {
	t.medianAfter(func() {}, row, samples, work)
}

// medianAfter does not time prepare.
func (t *timings) medianAfter(prepare func(), row string, samples int, work func(n int)) {
	var took []time.Duration
	for n := range samples {
		prepare()
		began := time.Now()
		work(n)
		took = append(took, time.Since(began))
	}
	t.note(row, slices.Sorted(slices.Values(took))[samples/2])
}

func (t *timings) print() {
	fmt.Printf("| Milliseconds | %s |\n|---|%s\n", strings.Join(t.columns, " | "), strings.Repeat("---:|", len(t.columns)))
	for _, row := range t.rows {
		fmt.Printf("| %-30s |", row)
		for _, column := range t.columns {
			fmt.Printf(" %6.0f |", t.cells[[2]string{row, column}].Seconds()*1000)
		}
		fmt.Println()
	}
}

// TestTimings goes through bin/culprit for all that a person waits for.
func TestTimings(t *testing.T) {
	table := &timings{cells: map[[2]string]time.Duration{}}
	defer table.print()
	for _, kind := range []string{"SQLite", "PostgreSQL"} {
		for _, s := range []scale{100_000, 1_000_000} {
			if kind == "PostgreSQL" && s > 100_000 && !*slowToo {
				continue
			}
			t.Run(fmt.Sprint(kind, "/", s), func(t *testing.T) {
				table.columns = append(table.columns, fmt.Sprintf("%s, %gM runs", kind, float64(s)/1e6))
				database := filepath.Join(cmp.Or(*keepIn, t.TempDir()), fmt.Sprint(s, ".db"))
				if kind == "PostgreSQL" {
					database = pgtest.Start(t).NewDatabase(t)
				}
				r := newRig(t, database)
				if len(r.problems()) == 0 {
					r.fill(s, table.note)
				}
				r.vacuum()
				table.median("work out all advice", 1, func(int) { require.NoError(t, r.Refresh(t.Context())) })
				table.median("load the advice at start-up", 3, func(int) { require.NoError(t, r.another().loadSnapshot(t.Context())) })
				r.timeServer(s, table)
				r.timeCommand(s, table)
				r.timeMCP(s, table)
			})
		}
	}
}

// vacuum does at once what a server does by itself within minutes.
func (r *rig) vacuum() {
	if store.IsServer(r.options.Database) {
		db, err := sql.Open("pgx", r.options.Database)
		require.NoError(r, err)
		defer db.Close()
		_, err = db.Exec("VACUUM ANALYZE")
		require.NoError(r, err)
	}
}

func (r *rig) culprit(args ...string) *exec.Cmd {
	cmd := exec.Command(collectortest.Binary(r, "culprit"), append(args, "--database", r.options.Database)...)
	cmd.Stderr = io.Discard
	return cmd
}

func (s scale) sample(n int) (problem, agent string) {
	n = n * 37 % s.problems()
	problem, _ = s.problem(n)
	return problem, s.agent(n, 0)
}

func (r *rig) timeServer(s scale, table *timings) {
	server := r.culprit("memory", "serve", "--port=0")
	stdout, err := server.StdoutPipe()
	require.NoError(r, err)
	require.NoError(r, server.Start())
	defer func() {
		assert.NoError(r, server.Process.Signal(os.Interrupt))
		assert.NoError(r, server.Wait())
	}()
	site, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(r, err)
	const coldInsights = "page: Insights, after a change"
	for _, request := range []struct {
		name, method, path, body string
		samples                  int
	}{
		{"API: a recommendation", "GET", "/api/v1/problems/PROBLEM/recommendation?agent=AGENT", "", 51},
		{"API: 50 problems", "GET", "/api/v1/problems", "", 11},
		{"API: record an attempt", "POST", "/api/v1/problems/PROBLEM/attempts", `{"agent": "AGENT", "fix": "retry", "outcome": "success"}`, 11},
		{"page: Overview", "GET", "/", "", 7},
		{"page: a problem", "GET", "/problems/PROBLEM?agent=AGENT", "", 11},
		{"page: Agents", "GET", "/agents", "", 7},
		{"page: an agent", "GET", "/agents/AGENT", "", 11},
		{coldInsights, "GET", "/insights", "", 7},
		{"page: Insights, again", "GET", "/insights", "", 7},
	} {
		change := func() {
			if request.name == coldInsights {
				require.NoError(r, r.fleet.write(r.Context(), func(*ledger.Ledger) error { return nil }))
			}
		}
		table.medianAfter(change, request.name, request.samples, func(n int) {
			problem, agent := s.sample(n)
			fill := strings.NewReplacer("PROBLEM", problem, "AGENT", agent).Replace
			sent, err := http.NewRequest(request.method, strings.TrimSpace(site)+fill(request.path), strings.NewReader(fill(request.body)))
			require.NoError(r, err)
			response, err := http.DefaultClient.Do(sent)
			require.NoError(r, err)
			defer response.Body.Close()
			reply, err := io.ReadAll(response.Body)
			require.NoError(r, err)
			require.Less(r, response.StatusCode, 300, "%s", reply)
		})
	}
}

func (r *rig) timeCommand(s scale, table *timings) {
	for _, line := range []string{"list", "recommend PROBLEM --agent AGENT", "record PROBLEM --agent AGENT --fix retry --outcome success", "export"} {
		table.median("culprit memory "+strings.Fields(line)[0], 3, func(n int) {
			problem, agent := s.sample(n)
			args := strings.Fields("memory " + strings.NewReplacer("PROBLEM", problem, "AGENT", agent).Replace(line))
			require.NoError(r, r.culprit(args...).Run(), line)
		})
	}
}

func (r *rig) timeMCP(s scale, table *timings) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(r.Context(), &mcp.CommandTransport{Command: r.culprit("mcp")}, nil)
	require.NoError(r, err)
	defer session.Close()
	for _, tool := range []string{"list_problems", "recommend"} {
		table.median("MCP: "+tool, 11, func(n int) {
			arguments := map[string]string{}
			if tool == "recommend" {
				arguments["problem"], arguments["agent"] = s.sample(n)
			}
			result, err := session.CallTool(r.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
			require.NoError(r, err)
			require.False(r, result.IsError)
		})
	}
}
