package verdict

import (
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/culprit/culprit/internal/run"
)

// MaxReasonBytes caps a judge's reason, so that a line of evidence holds it whole.
const MaxReasonBytes = 320

// Attributes of a verdict whose first suspect a judge chose.
const (
	AttrJudgeModel     = "root_cause.judge.model"
	AttrJudgeReason    = "root_cause.judge.reason"
	AttrJudgeAgreed    = "root_cause.judge.agreed"
	AttrJudgeRulesStep = "root_cause.judge.rules_step"
)

// Judgement says that a model chose the first suspect.
type Judgement struct {
	Model string `json:"model"`
	// Reason is the model's own words. Nothing has checked them.
	Reason string `json:"reason"`
	// Agreed is set when the rules had put the same step first, and RulesStep is the one that they had.
	Agreed    bool `json:"agreed"`
	RulesStep int  `json:"rules_step"`
}

// Opinion recovers what the judge said, so that diagnosing the run again gives the same verdict with no new call.
// It is nil if v is, or if no judge decided v.
func (v *Verdict) Opinion() *run.Opinion {
	if v == nil || v.Judge == nil || len(v.Suspects) == 0 {
		return nil
	}
	first := v.Suspects[0]
	return &run.Opinion{SpanID: first.SpanID, Name: first.Name, Number: first.Step, Model: v.Judge.Model, Reason: v.Judge.Reason}
}

func (j *Judgement) put(attrs pcommon.Map) {
	if j == nil {
		return
	}
	attrs.PutStr(AttrJudgeModel, j.Model)
	attrs.PutStr(AttrJudgeReason, j.Reason)
	attrs.PutBool(AttrJudgeAgreed, j.Agreed)
	attrs.PutInt(AttrJudgeRulesStep, int64(j.RulesStep))
}

func readJudgement(attrs pcommon.Map) *Judgement {
	if _, judged := attrs.Get(AttrJudgeModel); !judged {
		return nil
	}
	return &Judgement{
		Model: getString(attrs, AttrJudgeModel), Reason: getString(attrs, AttrJudgeReason),
		Agreed: getString(attrs, AttrJudgeAgreed) == "true", RulesStep: getInt(attrs, AttrJudgeRulesStep),
	}
}
