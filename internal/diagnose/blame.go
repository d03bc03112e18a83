package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/fix"
	"github.com/culprit/culprit/internal/judge"
	"github.com/culprit/culprit/internal/rank"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// blame fills in the suspects, and all that follows from the first. It returns the wording of the problem.
func blame(v *verdict.Verdict, c *detect.Case, ranked []rank.Suspect) string {
	if len(ranked) == 0 {
		ranked = []rank.Suspect{{Confidence: verdict.Low, Finding: detect.Finding{Detector: rank.Unexplained, Fault: verdict.FaultNone, Summary: "the run failed"}}}
	}
	ranked = judge.Apply(v, c, ranked)
	first := ranked[0]
	v.Category, v.Confidence, v.Fault, v.Summary = first.Detector, first.Confidence, first.Fault, first.Summary
	v.Problem = fmt.Sprintf("%016x", xxh3.HashString(first.Detector+" "+first.Problem))
	if v.Outcome == verdict.OutcomeRecovered {
		v.Fault, v.Summary = verdict.FaultNone, v.Summary+"; the run got past it"
	}
	if isRecorded(first) {
		ranked = distinctSpans(ranked)
	} else {
		// Its neighbours are not put in its place.
		ranked, v.Summary = ranked[:1], v.Summary+"; the step at fault was not recorded"
	}
	v.Summary = display.Cap(v.Summary, verdict.MaxSummaryBytes)
	if v.Outcome == verdict.OutcomeFailed {
		v.Fixes = fix.Records(fix.Suggest(c, first.Finding))
	}

	for i, s := range ranked[:min(len(ranked), verdict.MaxSuspects)] {
		if i == 0 && s.Weight != detect.Hard {
			s.Evidence = slices.Concat(s.Evidence[:min(len(s.Evidence), verdict.MaxEvidenceLines-1)], signalEvidence(c))
		}
		v.Suspects = append(v.Suspects, describe(c, s))
	}
	return first.Problem
}

func isRecorded(s rank.Suspect) bool { return s.Step != nil && !s.Step.SpanID.IsZero() }

// distinctSpans moves to the back the suspects that a person could not tell from an earlier one in a trace viewer.
func distinctSpans(ranked []rank.Suspect) []rank.Suspect {
	var distinct, others []rank.Suspect
	seen := map[run.SpanID]bool{}
	for _, s := range ranked {
		switch {
		case s.Step == nil:
		case !isRecorded(s) || seen[s.Step.SpanID]:
			others = append(others, s)
		default:
			seen[s.Step.SpanID], distinct = true, append(distinct, s)
		}
	}
	return append(distinct, others...)
}

func signalEvidence(c *detect.Case) []string {
	for _, signal := range c.Run.Signals {
		if signal.Failed {
			return []string{"the run is known to have failed from its outcome signal, " + c.Masker.Quote(signal.Name, verdict.MaxNameBytes)}
		}
	}
	return nil
}

func describe(c *detect.Case, s rank.Suspect) verdict.Suspect {
	suspect := verdict.Suspect{Step: len(c.Run.Steps) + 1, Name: "not recorded", Category: s.Detector, Evidence: []string{}, Path: []int{}}
	for _, line := range s.Evidence[:min(len(s.Evidence), verdict.MaxEvidenceLines)] {
		suspect.Evidence = append(suspect.Evidence, display.Cap(line, verdict.MaxEvidenceBytes))
	}
	if s.Step == nil {
		return suspect
	}
	suspect.SpanID, suspect.Step, suspect.Name = s.Step.SpanID.String(), s.Step.Number, c.Masker.Quote(s.Step.Name, verdict.MaxNameBytes)
	from := s.Step
	if s.Turn != nil {
		suspect.TraceID, from = s.Turn.TraceID.String(), cmp.Or(s.Symptom.Caller, s.Symptom)
	}
	path := c.Path(from, s.Symptom)
	if len(path) > verdict.MaxPathSteps {
		path = append(path[:verdict.MaxPathSteps-1], path[len(path)-1])
	}
	for _, step := range path {
		suspect.Path = append(suspect.Path, step.Number)
	}
	return suspect
}
