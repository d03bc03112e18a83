package verdictexporter

import (
	"errors"
	"fmt"
	"slices"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/rank"
	"github.com/culprit/culprit/internal/verdict"
)

// FilterConfig selects the verdicts that meet every condition that is set.
type FilterConfig struct {
	// Outcomes defaults to failed for Slack and Alertmanager, and to all outcomes elsewhere.
	Outcomes []verdict.Outcome `mapstructure:"outcomes"`
	// MinConfidence also leaves out the verdicts that suspect no step, since they have no confidence.
	MinConfidence verdict.Confidence `mapstructure:"min_confidence"`
	Categories    []string           `mapstructure:"categories"`
	Services      []string           `mapstructure:"services"`
	// Warnings adds early warnings, to which only Services applies.
	Warnings bool `mapstructure:"warnings"`
}

// Validate checks that the filter names only values that a verdict can have.
func (f *FilterConfig) Validate() error {
	categories := append(detect.Names(), rank.Unexplained)
	err := errors.Join(checkAmong("outcomes", verdict.Outcomes, f.Outcomes...), checkAmong("categories", categories, f.Categories...))
	if f.MinConfidence != "" {
		err = errors.Join(err, checkAmong("min_confidence", verdict.Confidences, f.MinConfidence))
	}
	return err
}

func checkAmong[T ~string](key string, allowed []T, values ...T) error {
	for _, value := range values {
		if !slices.Contains(allowed, value) {
			return fmt.Errorf("%s: %q is not one of %v", key, value, allowed)
		}
	}
	return nil
}

func (f *FilterConfig) matches(v *verdict.Verdict) bool {
	if v.Warning != nil {
		return f.Warnings && admits(f.Services, v.Service)
	}
	if f.MinConfidence != "" {
		enough := verdict.Confidences[:slices.Index(verdict.Confidences, f.MinConfidence)+1]
		if !slices.Contains(enough, v.Confidence) {
			return false
		}
	}
	return admits(f.Outcomes, v.Outcome) && admits(f.Categories, v.Category) && admits(f.Services, v.Service)
}

func admits[T comparable](list []T, value T) bool {
	return len(list) == 0 || slices.Contains(list, value)
}
