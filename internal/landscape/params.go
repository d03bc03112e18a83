package landscape

import (
	"fmt"
	"slices"

	"github.com/culprit/culprit/internal/landscape/keys"
	"github.com/culprit/culprit/internal/landscape/trigger"
)

// Params are all the settings of the method. docs/landscape-method.md explains each.
type Params struct {
	MinRuns  int `mapstructure:"min_runs" json:"min_runs"`
	MaxRuns  int `mapstructure:"max_runs" json:"max_runs"`
	MaxNodes int `mapstructure:"max_nodes" json:"max_nodes"`

	Actions    keys.Actions   `mapstructure:"actions" json:"actions,omitempty"`
	Without    []keys.Channel `mapstructure:"without" json:"without,omitempty"`
	Neighbours int            `mapstructure:"neighbours" json:"neighbours"`

	MinVisitors int     `mapstructure:"min_visitors" json:"min_visitors"`
	SeedWeight  float64 `mapstructure:"seed_weight" json:"seed_weight"`
	Iterations  int     `mapstructure:"iterations" json:"iterations"`
	Tail        float64 `mapstructure:"tail" json:"tail"`

	BasinStart  float64 `mapstructure:"basin_start" json:"basin_start"`
	BasinGrow   float64 `mapstructure:"basin_grow" json:"basin_grow"`
	Sticky      float64 `mapstructure:"sticky" json:"sticky"`
	GateUplift  float64 `mapstructure:"gate_uplift" json:"gate_uplift"`
	LoopPeriod  int     `mapstructure:"loop_period" json:"loop_period"`
	LoopRepeats int     `mapstructure:"loop_repeats" json:"loop_repeats"`

	LargeBlock   int     `mapstructure:"large_block" json:"large_block"`
	SetupShare   float64 `mapstructure:"setup_share" json:"setup_share"`
	OutcomeShare float64 `mapstructure:"outcome_share" json:"outcome_share"`
	Smoothing    float64 `mapstructure:"smoothing" json:"smoothing"`
	Horizon      int     `mapstructure:"horizon" json:"horizon"`
	Resamples    int     `mapstructure:"resamples" json:"resamples"`

	Trigger trigger.Params `mapstructure:"trigger" json:"trigger"`
}

// MostNodes is the highest MaxNodes.
const MostNodes = 30000

// DefaultParams follow the TraceGraph paper and its code.
func DefaultParams() Params {
	return Params{
		MinRuns: 6, MaxRuns: 1000, MaxNodes: 3000, Neighbours: 6,
		MinVisitors: 3, SeedWeight: 0.65, Iterations: 24, Tail: 0.25,
		BasinStart: 0.7, BasinGrow: 0.56, Sticky: 0.3, GateUplift: 0.1, LoopPeriod: 3, LoopRepeats: 3,
		LargeBlock: 6, SetupShare: 0.4, OutcomeShare: 0.6, Smoothing: 0.5, Horizon: 3, Resamples: 2000,
		Trigger: trigger.DefaultParams(),
	}
}

// Validate names the first key whose value is not allowed.
func (p *Params) Validate() error {
	for _, limit := range []struct {
		key                string
		value, least, most float64
	}{
		{"min_runs", float64(p.MinRuns), 2, 10000},
		{"max_runs", float64(p.MaxRuns), float64(p.MinRuns), 10000},
		{"max_nodes", float64(p.MaxNodes), 6, MostNodes},
		{"neighbours", float64(p.Neighbours), 2, 64},
		{"min_visitors", float64(p.MinVisitors), 1, 5000},
		{"seed_weight", p.SeedWeight, 0.01, 1},
		{"iterations", float64(p.Iterations), 0, 1000},
		{"tail", p.Tail, 0, 1},
		{"basin_start", p.BasinStart, 0, 1},
		{"basin_grow", p.BasinGrow, 0, 1},
		{"sticky", p.Sticky, 0, 1},
		{"gate_uplift", p.GateUplift, 0, 1},
		{"loop_period", float64(p.LoopPeriod), 1, 16},
		{"loop_repeats", float64(p.LoopRepeats), 2, 1000},
		{"large_block", float64(p.LargeBlock), 3, 30000},
		{"setup_share", p.SetupShare, 0, 1},
		{"outcome_share", p.OutcomeShare, 0, 1},
		{"smoothing", p.Smoothing, 0.001, 100},
		{"horizon", float64(p.Horizon), 1, 100},
		{"resamples", float64(p.Resamples), 100, 100000},
	} {
		if within := limit.value >= limit.least && limit.value <= limit.most; !within {
			return fmt.Errorf("%s is %v; it must be from %v to %v", limit.key, limit.value, limit.least, limit.most)
		}
	}
	for _, channel := range p.Without {
		if !slices.Contains(keys.Channels, channel) {
			return fmt.Errorf("without lists %q; the channels are %v", channel, keys.Channels)
		}
	}
	if err := p.Actions.Check(); err != nil {
		return fmt.Errorf("actions::%w", err)
	}
	if err := p.Trigger.Check(); err != nil {
		return fmt.Errorf("trigger::%w", err)
	}
	return nil
}
