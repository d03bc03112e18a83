package run

// Opinion is a judge's choice of the step at fault. Its text is masked.
type Opinion struct {
	// SpanID, Name and Number tell the step as a verdict does. A late span can change the number.
	SpanID, Name  string
	Number        int
	Model, Reason string
}

// With returns a copy of r that holds the opinion, which may be nil.
func (r *Run) With(opinion *Opinion) *Run {
	judged := *r
	judged.Opinion = opinion
	return &judged
}
