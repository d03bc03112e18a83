package detect

import (
	"fmt"
	"slices"
	"time"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// retrieval finds an answer built on documents that are missing, score low or are out of date. The threshold is
// the score, from 0 to 1, that the best document must reach.
var retrieval = &Detector{Name: "retrieval", Threshold: 0.2, needs: []need{needDocuments}, check: func(c *Case, threshold float64) {
	var poor *Finding
	for _, step := range c.Run.Steps {
		if step.Kind.Observes() && c.Failures.Worked(step) && !step.IsAnswer {
			problem, evidence := c.judgeDocuments(step, threshold)
			if problem == "" {
				return // The answer had something to stand on.
			}
			if poor == nil {
				poor = &Finding{
					Step: step, Symptom: c.Run.AnswerStep, Weight: Soft, Fault: verdict.FaultTool, Problem: step.Tool + " " + problem,
					Summary: fmt.Sprintf("%s %s", Title(step), problem), Evidence: []string{evidence},
				}
				for _, d := range step.Documents {
					poor.Harmful = append(poor.Harmful, d.Content.String())
				}
			}
		}
	}
	// If the answer admits it, the agent did its job. Whether the index should have had more is not in the trace.
	if poor != nil && c.Run.Answer != nil {
		if c.GivesUp || silence.In(c.Doc(c.Run.Answer).Words) {
			poor.Weight, poor.Undecided = Hint, true
		} else {
			poor.Evidence = append(poor.Evidence, "the answer does not say so: "+c.quote(c.Run.Answer.Value))
		}
		c.report(*poor)
	}
}}

var silence = text.NewLexicon("doesn't cover, does not cover, don't cover, do not cover, doesn't mention, does not mention, don't mention, do not mention, " +
	"doesn't say, does not say, no mention, nothing about, nothing on, no documents, no record, don't see, do not see, out of date, outdated, superseded")

func (c *Case) judgeDocuments(step *run.Step, minScore float64) (problem, evidence string) {
	documents := step.Documents
	if documents == nil {
		return "", ""
	}
	if len(documents) == 0 {
		return "found nothing", fmt.Sprintf("step %d found no document for %s", step.Number, c.quote(step.Arguments.String()))
	}
	// Scores that rise down the list are distances, for which low is good. So might a single score be.
	first, last := documents[0], documents[len(documents)-1]
	if first.Scored && last.Scored && first.Score > last.Score && last.Score >= 0 && first.Score < minScore && !isRankFusion(first.Score) {
		return "found only poor matches", fmt.Sprintf("the best of step %d's %d documents scored %.2f", step.Number, len(documents), first.Score)
	}
	if !slices.ContainsFunc(documents, func(d run.Document) bool { return !c.isStale(d) }) {
		return "found only outdated documents", fmt.Sprintf("step %d's documents are marked as outdated: %s", step.Number, c.quote(first.Metadata.String()))
	}
	return "", ""
}

// isRankFusion knows the scores of hybrid search, which are about 1/60 for each list that ranks a document first.
func isRankFusion(score float64) bool { return score > 0.015 && score < 0.034 }

var (
	outdated = text.NewLexicon("deprecated, superseded, obsolete, archived, outdated, expired, stale")
	expiry   = text.NewLexicon("expires, expiry, expiration, valid until, valid to, valid through, effective until")
)

func (c *Case) isStale(d run.Document) bool {
	for _, field := range c.Arguments(d.Metadata) {
		name, value := text.NameWords(field.Name), text.Scan(field.Value)
		switch {
		case outdated.In(name) && field.Value != "" && field.Value != "false", len(value.Words) == 1 && outdated.In(value.Words):
			return true
		case expiry.In(name) && len(value.Values) > 0 && value.Values[0].Kind == text.Date && value.Values[0].Number != 0:
			month, day := value.Values[0].Day()
			if time.Date(int(value.Values[0].Number), month, day+1, 0, 0, 0, 0, time.UTC).Before(c.Run.Start) {
				return true
			}
		}
	}
	return false
}
