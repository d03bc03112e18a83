package rootcauseprocessor

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"go.opentelemetry.io/collector/component"

	"github.com/culprit/culprit/internal/engine"
)

// Mode says whether agent spans wait for their verdict.
type Mode string

const (
	// ModeHold keeps a run's spans until it is complete, and writes the verdict on them.
	ModeHold Mode = "hold"
	// ModeAppend passes spans on at once, and sends the verdict later as one more span.
	ModeAppend Mode = "append"
)

// maxBufferMiB is a tebibyte, or what an int can count. More is surely a number of bytes.
const maxBufferMiB = min(1<<20, math.MaxInt>>21)

// Config is the processor's configuration.
type Config struct {
	// Mode is hold when it is unset and Storage is set, and otherwise append.
	Mode Mode `mapstructure:"mode"`
	// Storage is the extension that keeps held spans through a crash. In hold mode it defaults to the Collector's first.
	Storage *component.ID `mapstructure:"storage"`
	// RootWait is the silence after which a run whose root has arrived is complete.
	RootWait time.Duration `mapstructure:"root_wait"`
	// IdleTimeout is the silence after which any run is complete.
	IdleTimeout time.Duration `mapstructure:"idle_timeout"`
	// MaxAge is the longest that a run stays open.
	MaxAge time.Duration `mapstructure:"max_age"`
	// LateWindow is how long after a verdict a late span can still revise it.
	LateWindow time.Duration `mapstructure:"late_window"`
	// MaxBufferMiB bounds all that is kept of runs.
	MaxBufferMiB int `mapstructure:"max_buffer_mib"`
	// MetadataKeys are the client metadata keys that tell tenants apart.
	MetadataKeys []string `mapstructure:"metadata_keys"`
	// Judge is the extension that gives a second opinion on verdicts of low confidence.
	Judge *component.ID `mapstructure:"judge"`
	// Memory is the extension that remembers runs, and advises on their verdicts.
	Memory *component.ID `mapstructure:"memory"`
	// WarningSpans sends each early warning on at once, as a span.
	WarningSpans bool `mapstructure:"warning_spans"`
	// Diagnosis holds the keys that the culprit command takes too. The Collector validates it by itself.
	Diagnosis engine.Config `mapstructure:",squash"`

	_ struct{} // Fields may be added.
}

func createDefaultConfig() component.Config {
	return &Config{
		RootWait:     10 * time.Second,
		IdleTimeout:  5 * time.Minute,
		MaxAge:       time.Hour,
		LateWindow:   10 * time.Minute,
		MaxBufferMiB: 512,
	}
}

// Validate reports every key that is wrong.
func (c *Config) Validate() error {
	var errs []error
	if c.Mode != "" && c.Mode != ModeHold && c.Mode != ModeAppend {
		errs = append(errs, fmt.Errorf("mode must be %q or %q, not %q", ModeHold, ModeAppend, c.Mode))
	}
	errs = append(errs,
		checkDuration("root_wait", c.RootWait, true),
		checkDuration("idle_timeout", c.IdleTimeout, false),
		checkDuration("max_age", c.MaxAge, false),
		checkDuration("late_window", c.LateWindow, true),
	)
	if c.MaxBufferMiB < 1 || c.MaxBufferMiB > maxBufferMiB {
		errs = append(errs, fmt.Errorf("max_buffer_mib must be from 1 to %d, not %d", maxBufferMiB, c.MaxBufferMiB))
	}
	if c.WarningSpans && c.Memory == nil {
		errs = append(errs, errors.New("warning_spans needs memory, where the traps are learned"))
	}
	seen := map[string]bool{}
	for _, key := range c.MetadataKeys {
		folded := strings.ToLower(key)
		if key == "" || seen[folded] {
			errs = append(errs, fmt.Errorf("metadata_keys must be distinct names, whatever their case; %q is empty or repeated", key))
		}
		seen[folded] = true
	}
	return errors.Join(errs...)
}

// checkDuration also catches a number with no unit, which the Collector reads as nanoseconds.
func checkDuration(key string, value time.Duration, mayBeZero bool) error {
	switch {
	case value >= time.Millisecond, value == 0 && mayBeZero:
		return nil
	case mayBeZero:
		return fmt.Errorf("%s must be 0s or at least 1ms, with a unit as in 30s; it is %s", key, value)
	default:
		return fmt.Errorf("%s must be at least 1ms, with a unit as in 30s; it is %s", key, value)
	}
}

func (c *Config) holds() bool { return c.Mode == ModeHold || c.Mode == "" && c.Storage != nil }
