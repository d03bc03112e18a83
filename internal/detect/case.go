package detect

import (
	"github.com/culprit/culprit/internal/claim"
	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/secret"
	"github.com/culprit/culprit/internal/text"
)

// Case is a run and the work on it that all detectors share.
type Case struct {
	*flow.Graph
	Failures cue.Failures
	Claims   []claim.Claim
	// Masker knows the run's secrets. Whatever is quoted goes through it.
	Masker secret.Masker
	// GivesUp is set when the answer admits that something could not be done.
	GivesUp bool

	secrets  []foundSecret
	writes   []bool
	speech   [][]text.Word
	findings []Finding
	detector string
	reported int
}

// NewCase does the shared work.
func NewCase(r *run.Run, library *text.Library) *Case {
	c := &Case{Graph: flow.New(r, library), Failures: cue.FindFailures(r, library), writes: make([]bool, len(r.Steps))}
	c.Claims = claim.Check(c.Graph, c.Failures)
	c.GivesUp = cue.GivesUp(c.Doc(r.Answer))
	for i, step := range r.Steps {
		c.writes[i] = cue.Writes(step)
	}
	c.learnSecrets()
	return c
}

// Writes reports whether step changes something outside the run.
func (c *Case) Writes(step *run.Step) bool { return c.writes[step.Number-1] }

// maxLesserFindings bounds a detector's work on a run of thousands of failing steps.
const maxLesserFindings = 64

// wants reports whether a finding of this weight would still be kept.
func (c *Case) wants(weight Weight) bool {
	return c.reported < maxLesserFindings || (weight == Hard && c.reported < 2*maxLesserFindings)
}

func (c *Case) report(f Finding) {
	if c.wants(f.Weight) {
		c.reported++
		f.Detector = c.detector
		c.findings = append(c.findings, f)
	}
}
