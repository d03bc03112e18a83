package queue

import (
	"errors"
	"fmt"
	"time"
)

// Limits bound what the judge costs.
type Limits struct {
	// MaxQueueMiB bounds the memory of the runs that wait for the judge or are before it.
	MaxQueueMiB int `mapstructure:"max_queue_mib"`
	// MaxWait is how long a run may wait for its call to begin.
	MaxWait time.Duration `mapstructure:"max_wait"`
	// CallsPerMinute spaces the calls evenly.
	CallsPerMinute int `mapstructure:"calls_per_minute"`
	// TokensPerDay counts input and output, from midnight UTC.
	TokensPerDay int `mapstructure:"tokens_per_day"`
	// Concurrency is the most calls under way at once.
	Concurrency int `mapstructure:"concurrency"`
}

// DefaultLimits allow some hundreds of runs a day.
func DefaultLimits() Limits {
	return Limits{MaxQueueMiB: 64, MaxWait: 5 * time.Minute, CallsPerMinute: 30, TokensPerDay: 1_000_000, Concurrency: 2}
}

// Validate reports every key that is wrong.
func (l Limits) Validate() error {
	within := func(key string, value, most int) error {
		if value < 1 || value > most {
			return fmt.Errorf("%s must be from 1 to %d, not %d", key, most, value)
		}
		return nil
	}
	errs := []error{
		within("max_queue_mib", l.MaxQueueMiB, 2047), within("calls_per_minute", l.CallsPerMinute, 1_000_000),
		within("tokens_per_day", l.TokensPerDay, 2_000_000_000), within("concurrency", l.Concurrency, 256),
	}
	if l.MaxWait < time.Millisecond {
		errs = append(errs, fmt.Errorf("max_wait must be at least 1ms, with a unit as in 5m; it is %s", l.MaxWait))
	}
	return errors.Join(errs...)
}
