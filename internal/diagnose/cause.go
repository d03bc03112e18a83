package diagnose

import (
	"cmp"
	"slices"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/judge"
	"github.com/culprit/culprit/internal/rank"
	"github.com/culprit/culprit/internal/verdict"
)

// Cause returns the finding behind the first suspect of a failed or suspect run, for those who go on to act on it.
func Cause(c *detect.Case, findings []detect.Finding, options Options) (detect.Finding, bool) {
	var ranked []rank.Suspect
	result := outcome(c, findings)
	switch result {
	case verdict.OutcomeFailed:
		ranked = rank.Failed(c, findings, cmp.Or(options.Weights, rank.Shipped()))
	case verdict.OutcomeSuspect:
		ranked = rank.ByEvidence(c, slices.DeleteFunc(slices.Clone(findings), func(f detect.Finding) bool { return !bearsOn(result, f) }))
	}
	if len(ranked) == 0 {
		return detect.Finding{}, false
	}
	return judge.Apply(&verdict.Verdict{Outcome: result}, c, ranked)[0].Finding, true
}
