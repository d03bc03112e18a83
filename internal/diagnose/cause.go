package diagnose

import (
	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/judge"
	"github.com/culprit/culprit/internal/verdict"
)

// Cause returns the finding behind the first suspect of a failed or suspect run, for those who go on to act on it.
func Cause(c *detect.Case, findings []detect.Finding, options Options) (detect.Finding, bool) {
	result := outcome(c, findings)
	ranked, _ := suspects(result, c, findings, options)
	if len(ranked) == 0 || result == verdict.OutcomeRecovered {
		return detect.Finding{}, false
	}
	return judge.Apply(&verdict.Verdict{Outcome: result}, c, ranked)[0].Finding, true
}
