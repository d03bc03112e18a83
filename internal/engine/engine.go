// Package engine turns the settings that the processor and the command share into a reader and a diagnosis.
package engine

import (
	"context"
	"fmt"

	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/ottl"
	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/ottl/contexts/ottlspan"
	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/ottl/ottlfuncs"
	"go.opentelemetry.io/collector/component"
	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/dialect"
	"github.com/culprit/culprit/internal/rank"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/secret"
	"github.com/culprit/culprit/internal/verdict"
)

// Config holds the settings that bear on a verdict. The zero value is the default.
type Config struct {
	// FailedWhen lists OTTL span conditions. A run has failed if any of its spans meets one.
	FailedWhen []string `mapstructure:"failed_when"`
	// Detectors switches detectors off, or sets their thresholds.
	Detectors detect.Configs `mapstructure:"detectors"`
	// Keys maps the attributes of a framework that is not built in.
	Keys dialect.Mapping `mapstructure:"keys"`
	// Weights is the path of a file of the ranker's weights, as culprit eval --fit writes it.
	Weights string `mapstructure:"weights"`
	// Mask lists regular expressions for what is to be masked in quoted text, besides secrets.
	Mask []string `mapstructure:"mask"`
}

// Validate names the first key whose value is not allowed.
func (c *Config) Validate() error {
	_, err := New(*c, component.TelemetrySettings{Logger: zap.NewNop()})
	return err
}

// Engine reads and diagnoses as a Config says. It is safe for concurrent use.
type Engine struct {
	reader  *dialect.Reader
	options diagnose.Options
}

// New checks and compiles the settings.
func New(config Config, telemetry component.TelemetrySettings) (*Engine, error) {
	if err := config.Detectors.Check(); err != nil {
		return nil, fmt.Errorf("detectors::%w", err)
	}
	if err := config.Keys.Check(); err != nil {
		return nil, fmt.Errorf("keys::%w", err)
	}
	failedWhen, err := compileConditions(config.FailedWhen, telemetry)
	if err != nil {
		return nil, fmt.Errorf(`failed_when must list OTTL span conditions, such as span.attributes["app.outcome"] == "failed": %w`, err)
	}
	private, err := secret.Compile(config.Mask)
	if err != nil {
		return nil, fmt.Errorf("mask: %w", err)
	}
	var weights *rank.Weights
	if config.Weights != "" {
		if weights, err = rank.ReadWeights(config.Weights); err != nil {
			return nil, fmt.Errorf("weights: %w", err)
		}
	}
	return &Engine{
		reader:  dialect.NewReader(dialect.Options{Mapping: config.Keys, FailedWhen: failedWhen, Private: private}),
		options: diagnose.Options{Detectors: config.Detectors, Weights: weights},
	}, nil
}

// Reader reads spans and log records into runs.
func (e *Engine) Reader() *dialect.Reader { return e.reader }

// Options are the settings that Diagnose uses.
func (e *Engine) Options() diagnose.Options { return e.options }

// Diagnose gives the verdict on a run.
func (e *Engine) Diagnose(r *run.Run) verdict.Verdict { return diagnose.Run(r, e.options) }

// Examine is Diagnose, and also gives what the memory keeps of the run.
func (e *Engine) Examine(r *run.Run) (verdict.Verdict, diagnose.Detail) {
	return diagnose.Examine(r, e.options)
}

func compileConditions(conditions []string, telemetry component.TelemetrySettings) (func(dialect.Span) bool, error) {
	if len(conditions) == 0 {
		return nil, nil
	}
	parser, err := ottlspan.NewParser(ottlfuncs.StandardConverters[*ottlspan.TransformContext](), telemetry, ottlspan.EnablePathContextNames())
	if err != nil {
		return nil, err
	}
	// Paths may be written with or without "span.", as in the Collector's own processors.
	collection, err := ottl.NewParserCollection(telemetry, ottl.WithParserCollectionContext(ottlspan.ContextName, &parser,
		ottl.WithConditionConverter(func(_ *ottl.ParserCollection[spanConditions], _ ottl.ConditionsGetter, parsed []*ottl.Condition[*ottlspan.TransformContext]) (spanConditions, error) {
			return ottlspan.NewConditionSequence(parsed, telemetry, ottlspan.WithConditionSequenceErrorMode(ottl.SilentError)), nil
		})))
	if err != nil {
		return nil, err
	}
	sequence, err := collection.ParseConditionsWithContext(ottlspan.ContextName, ottl.NewConditionsGetter(conditions), true)
	if err != nil {
		return nil, err
	}
	return func(s dialect.Span) bool {
		span := ottlspan.NewTransformContext(s.Resource, s.Scope, s.Span)
		defer span.Close()
		met, _ := sequence.Eval(context.Background(), span) // A condition that cannot be evaluated is not met.
		return met
	}, nil
}

type spanConditions = ottl.ConditionSequence[*ottlspan.TransformContext]
