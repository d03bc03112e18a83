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
func Run(r *run.Run, options Options) verdict.Verdict { return diagnose(r, options, nil) }

// Detail is what a memory of runs needs besides the verdict. Its text is masked.
type Detail struct {
	// Wording is what the verdict's problem is the fingerprint of: roles and words, with no values.
	Wording string
	// IfFailed is set for a run that did not fail: only the blame, as it would be if someone said that it had.
	IfFailed        *verdict.Verdict
	IfFailedWording string
}

// Examine is Run with the detail, which costs little while the shared work is at hand.
func Examine(r *run.Run, options Options) (v verdict.Verdict, detail Detail) {
	v = diagnose(r, options, &detail)
	return v, detail
}

func diagnose(r *run.Run, options Options, detail *Detail) verdict.Verdict {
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

	if detail != nil && v.Outcome != verdict.OutcomeFailed {
		ranked, _ := suspects(verdict.OutcomeFailed, c, findings, options)
		detail.IfFailed = new(verdict.New())
		detail.IfFailedWording = c.Masker.Quote(blame(detail.IfFailed, c, ranked), verdict.MaxSummaryBytes)
	}
	var wording string
	if ranked, blames := suspects(v.Outcome, c, findings, options); blames {
		wording = blame(&v, c, ranked)
	}
	if detail != nil && wording != "" {
		detail.Wording = c.Masker.Quote(wording, verdict.MaxSummaryBytes)
	}
	return v
}

// suspects ranks the steps at fault, if the outcome is one that blames any.
func suspects(outcome verdict.Outcome, c *detect.Case, findings []detect.Finding, options Options) (ranked []rank.Suspect, blames bool) {
	switch outcome {
	case verdict.OutcomeFailed:
		return rank.Failed(c, findings, cmp.Or(options.Weights, rank.Shipped())), true
	case verdict.OutcomeSuspect, verdict.OutcomeRecovered:
		return rank.ByEvidence(c, slices.DeleteFunc(slices.Clone(findings), func(f detect.Finding) bool { return !bearsOn(outcome, f) })), true
	}
	return nil, false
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
