//go:build bench

package bench

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"text/tabwriter"

	"github.com/stretchr/testify/require"

	ct "github.com/culprit/culprit/internal/collectortest"
)

var repeats = flag.Int("repeats", 3, "how often each process is measured")

// sample is what one process used. Times are in seconds, and what was not measured is zero.
type sample struct{ cpu, wall, peakMB float64 }

// subject is one process on one input.
type subject struct {
	name    string
	bytes   int
	measure func(*testing.T) sample
	samples []sample
}

// median is NaN, as is every ratio made from it, if the subject was left out.
func (s *subject) median(of func(sample) float64) float64 {
	var values []float64
	for _, sample := range s.samples {
		values = append(values, of(sample))
	}
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (s *subject) cpu() float64     { return s.median(func(s sample) float64 { return s.cpu }) }
func (s *subject) wall() float64    { return s.median(func(s sample) float64 { return s.wall }) }
func (s *subject) peakMB() float64  { return s.median(func(s sample) float64 { return s.peakMB }) }
func (s *subject) perByte() float64 { return s.cpu() / float64(s.bytes) }

// TestCost prints ratios and asserts none. It fails only if a process leaves work undone.
// To measure some subjects alone: -run 'TestCost/^(append|tail_sampling)($|#)'.
func TestCost(t *testing.T) {
	var subjects []*subject
	add := func(s *subject) *subject {
		subjects = append(subjects, s)
		return s
	}
	process := func(name, processor string, l *load) *subject {
		return add(&subject{name: name, bytes: l.bytes, measure: collector(processor, l)})
	}

	runs, origin := realRuns(t)
	agents, plain := newLoad(runs, interleaved, requestSpans), plainLoad()
	fmt.Printf("%d runs, %d spans and %d MB from %s\n", agents.runs, agents.spans, agents.bytes/1e6, origin)
	process("no processor", noProcessor, agents)
	var (
		peer           = process("tail_sampling", tailSampling, agents)
		appended       = process("append", appending, agents)
		held           = process("hold", holding, agents)
		appendedMemory = process("append, memory", appendingWithMemory, agents)
		heldMemory     = process("hold, memory", holdingWithMemory, agents)
		appendedIn16   = process("append, 16 MiB", smallAppend, agents)
		heldIn16       = process("hold, 16 MiB", smallHold, agents)
		plainAlone     = process("no agent, no processor", noProcessor, plain)
		plainOurs      = process("no agent, hold", holding, plain)

		base      = process("made-up runs", prompt, shape{runs: 1000, steps: 20, messageBytes: 1000, open: 100}.load())
		moreSteps = process("10x steps", prompt, shape{runs: 100, steps: 200, messageBytes: 1000, open: 100}.load())
		moreText  = process("10x message size", prompt, shape{runs: 130, steps: 20, messageBytes: 10_000, open: 100}.load())
		moreOpen  = process("10x open runs", prompt, shape{runs: 1000, steps: 20, messageBytes: 1000, open: 1000}.load())

		fromJSON     = add(&subject{name: "culprit diagnose, JSON"})
		fromProtobuf = add(&subject{name: "culprit diagnose, protobuf"})
		theirs       = add(&subject{name: "agentdebugx"})
	)
	fromJSON.measure, fromJSON.bytes = culpritDiagnose(t, runs, asJSON)
	fromProtobuf.measure, fromProtobuf.bytes = culpritDiagnose(t, runs, asProtobuf)
	program := filepath.Join(ct.Root(t), "_build", "agentdebugx", "bin", "agentdebug")
	if _, err := os.Stat(program); err == nil {
		theirs.measure, theirs.bytes = agentDebug(t, program, runs)
	} else {
		fmt.Println("agentdebugx is skipped, since it is not installed: run make bench-peer")
	}
	debug.FreeOSMemory()

	// The subjects take turns, so that a busy minute on the machine does not fall on one of them.
	for range *repeats {
		for _, s := range subjects {
			if s.measure != nil {
				require.True(t, t.Run(s.name, func(t *testing.T) { s.samples = append(s.samples, s.measure(t)) }))
			}
		}
	}

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\nMedians of %d, on %d cores\tInput MB\tCPU s\tWall s\tPeak MB\n", *repeats, runtime.NumCPU())
	for _, s := range subjects {
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\n", s.name, s.bytes/1e6, cell("%.2f", s.cpu()), cell("%.2f", s.wall()), cell("%.0f", s.peakMB()))
	}
	fmt.Fprintln(table, "\nWhole process\tMeasured\tMust\tAim")
	for _, row := range []struct {
		what, format        string
		measured, must, aim float64
	}{
		{"append: CPU against tail_sampling", "%.3gx", appended.cpu() / peer.cpu(), 2, 1.3},
		{"hold with its journal: CPU against tail_sampling", "%.3gx", held.cpu() / peer.cpu(), 3, 2},
		{"append: CPU with the memory of fixes against without", "%.3gx", appendedMemory.cpu() / appended.cpu(), 1.25, 0},
		{"hold: CPU with the memory of fixes against without", "%.3gx", heldMemory.cpu() / held.cpu(), 1.25, 0},
		{"append: peak memory against tail_sampling", "%.2gx", appended.peakMB() / peer.peakMB(), 0.5, 0.3},
		{"no agent step: CPU against no processor", "%.3gx", plainOurs.cpu() / plainAlone.cpu(), 1.15, 1.05},
		{"append: peak memory with max_buffer_mib 16", "%.0f MB", appendedIn16.peakMB(), 200, 120},
		{"hold: peak memory with max_buffer_mib 16", "%.0f MB", heldIn16.peakMB(), 200, 120},
		{"culprit diagnose on JSON: runs a second against agentdebugx", "%.2gx", theirs.wall() / fromJSON.wall(), 10, 50},
		{"culprit diagnose on protobuf: runs a second against agentdebugx", "%.2gx", theirs.wall() / fromProtobuf.wall(), 10, 50},
		{"CPU per input byte at ten times the steps", "%.3gx", moreSteps.perByte() / base.perByte(), 1.5, 1.1},
		{"CPU per input byte at ten times the message size", "%.3gx", moreText.perByte() / base.perByte(), 1.5, 1.1},
		{"CPU per input byte at ten times the open runs", "%.3gx", moreOpen.perByte() / base.perByte(), 1.5, 1.1},
	} {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", row.what, cell(row.format, row.measured), cell(row.format, row.must), cell(row.format, row.aim))
	}
	require.NoError(t, table.Flush())
}

func cell(format string, value float64) string {
	if value > 0 {
		return fmt.Sprintf(format, value)
	}
	return "-"
}
