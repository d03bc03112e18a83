// Package judge is the second opinion of a model on a run that the rules are unsure of: what the model is shown,
// how its reply is read, and what that does to a verdict. It calls no model, so the processor may link it.
package judge

import (
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// Judge is all that the processor knows of the judge extension.
type Judge interface {
	// Offer never waits. A question that cannot be asked is dropped and counted.
	Offer(Question)
}

// Question is a run, and the rules' verdict on it. Neither is changed afterwards.
type Question struct {
	Run     *run.Run
	Verdict verdict.Verdict
	// Bytes is about how much memory the question keeps alive.
	Bytes int
	// Withdrawn is closed once no answer can be used.
	Withdrawn <-chan struct{}
	// Answer is called at most once, never from within Offer. It reports whether the opinion could still be used.
	Answer func(*run.Opinion) bool
}

// Wanted reports whether a verdict is one to ask about.
func Wanted(v *verdict.Verdict) bool {
	return wentWrong(v) && v.Confidence == verdict.Low && v.Judge == nil
}

func wentWrong(v *verdict.Verdict) bool {
	return v.Outcome == verdict.OutcomeFailed || v.Outcome == verdict.OutcomeSuspect
}
