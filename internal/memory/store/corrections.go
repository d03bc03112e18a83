package store

import (
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
)

const correctionColumns = "trace_id, failed, causes, category, notes, at, conversation"

func correctionFields(c *entity.Correction) []any {
	return []any{&c.TraceID, &c.Failed, asJSON{&c.Causes}, &c.Category, &c.Notes, &c.At, &c.Conversation}
}

var putCorrection = upsert("corrections", correctionColumns)

// PutCorrection replaces any earlier correction of the run.
func (s Scope) PutCorrection(c *entity.Correction) { s.exec(putCorrection, correctionFields(c)...) }

// Correction finds the correction of a run.
func (s Scope) Correction(traceID string) (entity.Correction, bool) {
	return Row(s, correctionFields, `SELECT `+correctionColumns+` FROM corrections WHERE tenant = $1 AND trace_id = $2`, traceID)
}

// Corrections lists all corrections, the oldest first.
func (s Scope) Corrections() []entity.Correction {
	return Rows(s, correctionFields, `SELECT `+correctionColumns+` FROM corrections WHERE tenant = $1 ORDER BY at, trace_id`)
}

// EraseTrace deletes the rows of a trace and returns their number. The caller corrects the counts.
func (s Scope) EraseTrace(traceID string, at time.Time) int { return s.erase("trace_id", traceID, at) }

// EraseConversation is EraseTrace for all the traces of a conversation.
func (s Scope) EraseConversation(conversation string, at time.Time) int {
	return s.erase("conversation", conversation, at)
}

func (s Scope) erase(column, subject string, at time.Time) (rows int) {
	for _, table := range []string{"runs", "examples", "corrections"} {
		rows += s.change(`DELETE FROM `+table+` WHERE tenant = $1 AND `+column+` = $2 AND `+column+` <> ''`, subject)
	}
	s.eraseDerived(column, subject)
	s.exec(upsert("erasures", "subject, at"), subject, at)
	return rows
}

// ForgetQuotes removes the examples and diagnoses of a conversation, since one turn's may quote another.
func (s Scope) ForgetQuotes(conversation string) {
	s.exec(`DELETE FROM examples WHERE tenant = $1 AND conversation = $2 AND conversation <> ''`, conversation)
	s.exec(`UPDATE runs SET diagnosis = '' WHERE tenant = $1 AND conversation = $2 AND conversation <> ''`, conversation)
}

// Erased finds those of some trace ids and conversation keys that were erased lately.
func (s Scope) Erased(subjects []string) map[string]bool {
	erased := map[string]bool{}
	for _, subject := range Rows(s, Value[string], `SELECT subject FROM erasures WHERE tenant = $1 AND subject `+s.In(2), subjects) {
		erased[subject] = true
	}
	return erased
}
