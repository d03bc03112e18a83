package memory

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/historyfile"
	"github.com/culprit/culprit/internal/verdict"
)

func (suite) AThumbsDownGetsSuspectsForADay(r *rig) {
	soon, late := r.finish("trips", healthy()), r.finish("trips", healthy())
	r.store(soon, late)
	r.wait(day - time.Minute)
	require.NoError(r, r.Expire(r.Context()))
	detail, err := r.fleet.ReportOutcome(r.Context(), strings.ToUpper(soon.Verdict.TraceID), true, "wrong city")
	require.NoError(r, err)
	require.NotEmpty(r, detail.Suspects)
	assert.Equal(r, diagnose.Run(healthy().Judged("fail").Run(), diagnose.Options{}).Suspects[0].Step, detail.Suspects[0].Step)
	assert.Equal(r, 1, r.problem(detail.Problem).Runs)

	soon.Verdict.Revision++
	r.store(soon)
	assert.Equal(r, map[verdict.Outcome]int{verdict.OutcomeFailed: 1, verdict.OutcomeOK: 1}, r.counted(), "a revision does not undo it")

	r.wait(day)
	require.NoError(r, r.Expire(r.Context()))
	detail, err = r.fleet.ReportOutcome(r.Context(), late.Verdict.TraceID, true, "")
	require.NoError(r, err)
	assert.Empty(r, detail.Suspects)
	assert.Equal(r, map[verdict.Outcome]int{verdict.OutcomeFailed: 2}, r.counted())
}

func (suite) CorrectionsBecomeLabels(r *rig) {
	wrongStep, falseAlarm := r.finish("trips", timingOut()), r.finish("trips", timingOut())
	r.store(wrongStep, falseAlarm)
	for _, c := range []entity.Correction{
		{TraceID: wrongStep.Verdict.TraceID, Failed: true, Causes: []string{"0x2A"}},
		{TraceID: wrongStep.Verdict.TraceID, Failed: true},
		{TraceID: falseAlarm.Verdict.TraceID},
	} {
		_, err := r.fleet.Correct(r.Context(), c)
		require.NoError(r, err)
	}
	assert.Equal(r, 1, r.problem(wrongStep.Verdict.Problem).Runs)

	labels, err := r.fleet.Labels(r.Context())
	require.NoError(r, err)
	var lines strings.Builder
	require.NoError(r, historyfile.WriteLines(&lines, labels))
	assert.Contains(r, lines.String(), `{"trace_id":"`+wrongStep.Verdict.TraceID+`","failed":true,"root_cause_span_ids":["000000000000002a"],`)
	assert.Contains(r, lines.String(), `{"trace_id":"`+falseAlarm.Verdict.TraceID+`","failed":false,"at"`)
}

func (suite) ErasingLeavesNothingOfARun(r *rig) {
	alone := r.finish("trips", failing("visa", "applicant quillfeather is barred"))
	first, second := r.finish("trips", failing("pay", "card of marrowgate declined")), r.finish("trips", healthy())
	first.Conversation, second.Conversation = exchange.Key("chat/7"), exchange.Key("chat/7")
	r.store(alone, first)
	kept := r.see("trips", timingOut())
	_, err := r.fleet.ReportOutcome(r.Context(), alone.Verdict.TraceID, true, "quillfeather complained")
	require.NoError(r, err)
	r.Remember(second)

	records, err := r.fleet.EraseTrace(r.Context(), alone.Verdict.TraceID)
	require.NoError(r, err)
	assert.Equal(r, 3, records, "the run, its example and its correction")
	records, err = r.fleet.EraseConversation(r.Context(), "chat/7")
	require.NoError(r, err)
	assert.Equal(r, 3, records, "two runs and an example")

	alone.Verdict.Revision, first.Verdict.Revision = 1, 1
	r.store(alone, first)
	require.Len(r, r.problems(), 1)
	assert.Equal(r, kept, r.problems()[0].ID)
	assert.Equal(r, map[verdict.Outcome]int{verdict.OutcomeFailed: 1}, r.counted())

	if _, err := os.Stat(r.options.Database); err != nil {
		return // A server's files are its own.
	}
	var stored strings.Builder
	require.NoError(r, filepath.WalkDir(filepath.Dir(r.options.Database), func(path string, _ os.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		stored.Write(content)
		return err
	}))
	for word, want := range map[string]bool{"search_flights": true, "quillfeather": false, "marrowgat": false, "chat/7": false} {
		assert.Equal(r, want, strings.Contains(stored.String(), word), word)
	}
}

func (suite) APersonsWordSendsARevisionWhereTheRunCameFrom(r *rig) {
	var sent []verdict.Verdict
	r.Join(exchange.Processor{ID: "other", Revise: func(exchange.Revision) bool { r.Error("it was not this processor's run"); return true }})
	processor := r.Join(exchange.Processor{ID: "own", Revise: func(revision exchange.Revision) bool { sent = append(sent, revision.Verdict); return true }})
	f := r.finish("trips", healthy())
	processor.Remember(f)
	for _, failed := range []bool{false, true, true, false} {
		_, err := r.fleet.ReportOutcome(r.Context(), f.Verdict.TraceID, failed, "")
		require.NoError(r, err)
	}
	require.Len(r, sent, 2, "only a change is news")
	assert.Equal(r, []any{1, verdict.OutcomeOK, verdict.OutcomeFailed}, []any{sent[0].Revision, sent[0].PreviousOutcome, sent[0].Outcome})
	assert.Equal(r, f.IfFailed.Suspects[0].SpanID, sent[0].Suspects[0].SpanID)
	assert.Equal(r, f.Verdict.SpanID, sent[0].SpanID)
	assert.Contains(r, sent[0].URL, sent[0].Problem)
	assert.Equal(r, []any{2, verdict.OutcomeFailed, verdict.OutcomeOK}, []any{sent[1].Revision, sent[1].PreviousOutcome, sent[1].Outcome})
	assert.Empty(r, sent[1].Suspects)
}
