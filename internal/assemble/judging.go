package assemble

import (
	"time"

	"github.com/culprit/culprit/internal/assemble/deliver"
	"github.com/culprit/culprit/internal/judge"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// answer is a judge's opinion on its way to a worker.
type answer struct {
	opinion *run.Opinion
	// earlier is the turns that the run had when it was asked about. The buffer may have forgotten them since.
	earlier []*run.Run
}

// consult offers a new verdict to the judge, once for each run. The question keeps the entry alive, at the judge's expense.
func (a *Assembler) consult(e *entry, r *run.Run, size int, v *verdict.Verdict) {
	if a.Judge == nil || e.asked || !judge.Wanted(v) {
		return
	}
	e.asked = true
	size += entryBytes + deliver.VerdictSize(v)
	for _, turn := range r.Earlier {
		size += turnBytes(turn)
	}
	a.Judge.Offer(judge.Question{Run: r, Verdict: *v, Bytes: size, Withdrawn: a.stop, Answer: func(opinion *run.Opinion) bool {
		return a.buffer.takeAnswer(e, &answer{opinion, r.Earlier})
	}})
}

func turnBytes(turn *run.Run) (size int) {
	for _, step := range turn.Steps {
		size += stepBytes + len(step.Arguments.String())
		for text := range step.Texts {
			size += len(text.Value)
		}
		for _, message := range step.Context {
			for text := range message.Texts {
				size += len(text.Value)
			}
		}
	}
	return size
}

// takeAnswer has the run diagnosed again, also if it has left its late window.
func (b *buffer) takeAnswer(e *entry, given *answer) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch current := b.entries[e.key]; {
	case b.closed, current != nil && current != e:
		return false
	case current == nil:
		b.entries[e.key], e.counted = e, 0
	}
	e.answer = given
	if e.state != stateClosing {
		b.place(e, time.Now())
	}
	return true
}

// addOpinion gives r the job's answer, or else the opinion in the previous verdict. So an opinion lasts through
// late spans, and one that hard evidence has overruled does not come back.
func (j *job) addOpinion(r *run.Run, previous *verdict.Verdict) {
	r.Opinion = previous.Opinion()
	if j.answer == nil {
		return
	}
	r.Opinion = j.answer.opinion
	if len(j.answer.earlier) > len(r.Earlier) {
		r.Earlier = j.answer.earlier
	}
	if !j.hasNews && previous != nil {
		r.Partial = previous.Partial
	}
}
