package memory

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/zeebo/xxh3"
	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/landscape/keys"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/store"
)

// Bounds on the key sets that are kept. Past the rate, landscapes are made of a sample of the runs.
const (
	keptRunsPerTask, keptStepsPerRun, keptSteps = 200, 500, 200_000
	keptRunsPerSecond, keptRunsAtOnce           = 10, 1000
)

// LandscapeOptions configure landscapes and early warning. The zero value turns both off.
type LandscapeOptions struct {
	Enabled bool `mapstructure:"enabled"`
	// Interval is the shortest time between rebuilds.
	Interval time.Duration `mapstructure:"interval"`
	// Cohort says what the page compares.
	Cohort string           `mapstructure:"cohort"`
	Params landscape.Params `mapstructure:",squash"`
}

// DefaultLandscapeOptions turn them on.
func DefaultLandscapeOptions() LandscapeOptions {
	return LandscapeOptions{Enabled: true, Interval: 30 * time.Second, Cohort: "model", Params: landscape.DefaultParams()}
}

// Validate checks what Params does not.
func (o *LandscapeOptions) Validate() error {
	switch {
	case o.Interval < 100*time.Millisecond:
		return errors.New("interval must be at least 100ms, with a unit as in 30s")
	case keys.Cohorts[o.Cohort] == nil:
		return fmt.Errorf("cohort %q is unknown; use one of %v", o.Cohort, slices.Sorted(maps.Keys(keys.Cohorts)))
	}
	return nil
}

// encoding changes with whatever would give a run other keys or another cohort.
func (o *LandscapeOptions) encoding() string { return digest(keys.Version, o.Cohort, o.Params.Actions) }

func digest(parts ...any) string {
	return fmt.Sprintf("%016x", xxh3.HashString(fmt.Sprintf("%#v", parts)))
}

// keepKeys stores a run's key sets whatever its outcome, since a person may yet say what that was.
// It reads untrusted content, so a panic must cost no more than the keys.
func (m *Memory) keepKeys(l *ledger, f *exchange.Finished) {
	o := &m.options.Landscapes
	if !o.Enabled || f.Run == nil || f.Verdict.Partial || !m.atlas.intake.AllowN(l.now, 1) {
		return
	}
	defer func() {
		if recover() != nil {
			m.options.Monitor.Failed("landscapes")
			m.options.Logger.Error("Encoding a run's steps panicked", zap.String("trace_id", f.Verdict.TraceID), zap.Stack("stack"))
		}
	}()
	record := keys.Record(f.Run, 0, o.Cohort, o.Params.Actions)
	record.Steps = record.Steps[:min(len(record.Steps), keptStepsPerRun)]
	if record.Time.After(l.now) {
		record.Time = l.now
	}
	l.PutRunKeys(&store.RunKeys{
		Service: exchange.ServiceKey(f.Run.Service), Task: digest(record.Task), Encoding: o.encoding(),
		Conversation: f.Conversation, Received: l.now, Record: record,
	})
}
