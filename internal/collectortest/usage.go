package collectortest

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// Usage is what a process has used. Memory is in bytes. It comes from /proc, and is zero where there is none.
type Usage struct {
	CPU          time.Duration
	RSS, PeakRSS int64
}

func (u Usage) String() string {
	return fmt.Sprintf("%.2f s of CPU, %d MB at the peak", u.CPU.Seconds(), u.PeakRSS/1e6)
}

// Usage is what the running process has used so far.
func (c *Collector) Usage() Usage { return UsageOf(c.process().cmd.Process.Pid) }

// UsageOf is Usage for any running process.
func UsageOf(pid int) (usage Usage) {
	dir := fmt.Sprintf("/proc/%d/", pid)
	status, _ := os.ReadFile(dir + "status")
	for line := range strings.Lines(string(status)) {
		var kib int64
		if _, err := fmt.Sscanf(line, "VmHWM: %d", &kib); err == nil {
			usage.PeakRSS = kib << 10
		} else if _, err := fmt.Sscanf(line, "VmRSS: %d", &kib); err == nil {
			usage.RSS = kib << 10
		}
	}
	const userField, systemField, tick = 11, 12, 10 * time.Millisecond
	stat, _ := os.ReadFile(dir + "stat")
	if _, rest, found := strings.Cut(string(stat), ") "); found {
		fields := strings.Fields(rest)
		user, _ := strconv.Atoi(fields[userField])
		system, _ := strconv.Atoi(fields[systemField])
		usage.CPU = time.Duration(user+system) * tick
	}
	return usage
}

// Metric sums the Collector's own series of the given name that have all of labels, each written as key="value".
// Names have no unit and no _total.
func (c *Collector) Metric(name string, labels ...string) (sum float64) {
	response, err := http.Get("http://" + c.process().metrics + "/metrics")
	require.NoError(c.tb, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(c.tb, err)
	for line := range strings.Lines(string(page)) {
		lacks := func(label string) bool { return !strings.Contains(line, label) }
		if !strings.HasPrefix(line, name+"{") && !strings.HasPrefix(line, name+" ") || slices.ContainsFunc(labels, lacks) {
			continue
		}
		value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
		require.NoError(c.tb, err)
		sum += value
	}
	return sum
}
