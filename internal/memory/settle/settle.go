// Package settle tells from traffic whether a fix worked. It is a pure function.
package settle

import (
	"fmt"
	"slices"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/wilson"
)

// Rate is a number of runs, and how many of them had the problem.
type Rate struct{ Runs, Failing int }

// Release is the traffic of one service.version.
type Release struct {
	Version string
	Rate
}

const (
	minFailingBefore = 5
	minRunsAfter     = 20
	// cured and eased are shares of the earlier rate.
	cured, eased = 0.25, 0.75
)

// Decide judges the attempt that ships in version, and says on what grounds. Releases are in the order of their
// first runs. The releases that ship other attempts bound the comparison, so no attempt takes another's credit.
func Decide(releases []Release, version string, attempted []string) (entity.Outcome, string) {
	at := slices.IndexFunc(releases, func(r Release) bool { return r.Version == version })
	if at < 0 {
		return entity.Unknown, fmt.Sprintf("no run of version %s has been seen yet", version)
	}
	var before, after Rate
	for _, r := range slices.Backward(releases[:at]) {
		if before.add(r.Rate); slices.Contains(attempted, r.Version) {
			break
		}
	}
	for _, r := range releases[at:] {
		if r.Version != version && slices.Contains(attempted, r.Version) {
			break
		}
		after.add(r.Rate)
	}
	grounds := fmt.Sprintf("%d of %d runs had the problem before version %s, and %d of %d since", before.Failing, before.Runs, version, after.Failing, after.Runs)
	outcome := compare(before, after)
	if outcome == entity.Unknown {
		grounds += "; too few to tell"
	}
	return outcome, grounds
}

func (r *Rate) add(more Rate) { r.Runs, r.Failing = r.Runs+more.Runs, r.Failing+more.Failing }

func (r Rate) value() float64 { return float64(r.Failing) / float64(r.Runs) }

func compare(before, after Rate) entity.Outcome {
	if before.Failing < minFailingBefore || after.Runs < minRunsAfter {
		return entity.Unknown
	}
	was := before.value()
	wasLow, _ := wilson.Interval(before.Failing, before.Runs)
	low, high := wilson.Interval(after.Failing, after.Runs)
	switch fell := high < wasLow; {
	case fell && high <= cured*was:
		return entity.Success
	case fell && low > cured*was && after.value() <= eased*was:
		return entity.Partial
	case low > was/2 && after.value() > eased*was && after.Failing >= minFailingBefore:
		return entity.Failed
	}
	return entity.Unknown
}
