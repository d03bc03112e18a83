package pool

import "github.com/culprit/culprit/internal/run"

// Reconsider diagnoses the run with a judge's opinion, which may be nil.
func (r *Result) Reconsider(opinion *run.Opinion) {
	r.Run = r.Run.With(opinion)
	v, changed := r.engine.Diagnose(r.Run).After(r.trace.Recorded())
	r.Verdict, r.Recorded = v, !changed
}
