// Package diagnose turns a run into a verdict by calling the stages in order. It has no clock, no I/O and no state,
// so the Collector, the command and a test all give the same answer.
package diagnose

import (
	"cmp"
	"slices"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/rank"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// Options are a user's settings. The zero value is the default.
type Options struct {
	Detectors detect.Configs
	// Weights replace the shipped ones.
	Weights *rank.Weights
}

// Run diagnoses r.
func Run(r *run.Run, options Options) verdict.Verdict {
	library := text.NewLibrary()
	defer library.Release()
	c := detect.NewCase(r, library)
	findings, unchecked := detect.Run(c, options.Detectors)

	v := verdict.New()
	v.TraceID, v.SpanID, v.Time = r.TraceID.String(), r.SpanID.String(), r.End
	v.Service, v.Agent = verdict.ServiceName(r.Service), c.Masker.Quote(r.Agent, verdict.MaxNameBytes)
	v.Partial, v.Unchecked, v.Skipped = r.Partial, unchecked, slices.Clone(r.Skipped)
	v.Outcome = outcome(c, findings)
	v.Summary = summaries[v.Outcome]
	addClaims(&v, c)

	switch v.Outcome {
	case verdict.OutcomeFailed:
		blame(&v, c, rank.Failed(c, findings, cmp.Or(options.Weights, rank.Shipped())))
	case verdict.OutcomeSuspect, verdict.OutcomeRecovered:
		blame(&v, c, rank.ByEvidence(c, slices.DeleteFunc(findings, func(f detect.Finding) bool { return !bearsOn(v.Outcome, f) })))
	}
	return v
}

// Candidates returns what the ranker would choose among if r had failed, for fitting its weights.
// It returns none where hard evidence leaves the weights no say.
func Candidates(r *run.Run, options Options) []*rank.Candidate {
	library := text.NewLibrary()
	defer library.Release()
	c := detect.NewCase(r, library)
	findings, _ := detect.Run(c, options.Detectors)
	if rank.Decided(findings) {
		return nil
	}
	return rank.Candidates(c, findings)
}
