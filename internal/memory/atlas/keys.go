package atlas

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/landscape/keys"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/run"
)

// Bounds on the key sets that are kept. Past the rate, landscapes are made of a sample of the runs.
const (
	keptRunsPerTask, keptStepsPerRun, keptSteps = 200, 500, 200_000
	keptRunsPerSecond, keptRunsAtOnce           = 10, 1000
)

// Options configure landscapes and early warning. The zero value turns both off.
type Options struct {
	Enabled bool `mapstructure:"enabled"`
	// Interval is the shortest time between rebuilds.
	Interval time.Duration `mapstructure:"interval"`
	// Cohort says what the page compares.
	Cohort string           `mapstructure:"cohort"`
	Params landscape.Params `mapstructure:",squash"`
}

// DefaultOptions turn them on.
func DefaultOptions() Options {
	return Options{Enabled: true, Interval: 30 * time.Second, Cohort: "model", Params: landscape.DefaultParams()}
}

// Validate checks what Params does not.
func (o *Options) Validate() error {
	switch {
	case o.Interval < 100*time.Millisecond:
		return errors.New("interval must be at least 100ms, with a unit as in 30s")
	case keys.Cohorts[o.Cohort] == nil:
		return fmt.Errorf("cohort %q is unknown; use one of %v", o.Cohort, slices.Sorted(maps.Keys(keys.Cohorts)))
	}
	return nil
}

// Encoding changes with whatever would give a run other keys or another cohort.
func (o *Options) Encoding() string { return digest(keys.Version, o.Cohort, o.Params.Actions) }

func digest(parts ...any) string {
	return fmt.Sprintf("%016x", xxh3.HashString(fmt.Sprintf("%#v", parts)))
}

// Keys encodes a run whatever its outcome, since a person may yet say what that was. It returns nil for one that is not kept.
func (a *Atlas) Keys(r *run.Run, now time.Time) *store.RunKeys {
	o := &a.options
	if !o.Enabled || !a.intake.AllowN(now, 1) {
		return nil
	}
	record := keys.Record(r, 0, o.Cohort, o.Params.Actions)
	record.Steps = record.Steps[:min(len(record.Steps), keptStepsPerRun)]
	if record.Time.After(now) {
		record.Time = now
	}
	encoded, _ := json.Marshal(&record) // The type cannot fail.
	return &store.RunKeys{Service: exchange.Key(r.Service), Task: digest(record.Task), Encoding: o.Encoding(), Steps: len(record.Steps), Record: string(encoded)}
}
