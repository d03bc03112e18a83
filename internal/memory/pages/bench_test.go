//go:build bench

package pages

import (
	"flag"
	"net/http"
	"net/http/httptest"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/memory"
)

var benchDatabase = flag.String("database", "", "the file that TestALargeMemory made")

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // The arguments are valid.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func TestPagesOfALargeMemory(t *testing.T) {
	if *benchDatabase == "" {
		t.Skip("name a -database; see docs/pages.md")
	}
	var now time.Time
	v := newVisitor(t, memory.Options{Database: *benchDatabase, Now: func() time.Time { return now }})
	list, err := v.memory.Fleet("").Problems(t.Context(), memory.ProblemFilter{})
	require.NoError(t, err)
	latest := list.Problems[0]
	now = latest.LastSeen

	for _, path := range []string{"/", "/problems", problemPath(latest.ID, latest.Agents[0], ""), "/agents", "/agents/" + latest.Agents[0], "/report", "/insights"} {
		var took []time.Duration
		for range 9 {
			response, began := httptest.NewRecorder(), cpuTime()
			v.handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, origin+base+path, nil))
			took = append(took, (cpuTime() - began).Round(time.Millisecond))
			require.Equal(t, http.StatusOK, response.Code)
		}
		t.Logf("%s: first %s of CPU, then a median of %s", path, took[0], slices.Sorted(slices.Values(took[1:]))[4])
	}
}
