package reword

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/recommend"
)

func TestTextMustKeepToTheEvidence(t *testing.T) {
	const id, other = "019a0000-0000-7000-8000-000000000001", "019a0000-0000-7000-8000-000000000002"
	some := recommend.From([]entity.Attempt{{ID: id, Report: entity.Report{Fix: "use ISO-8601", Outcome: entity.Success}}}, "", time.Now())
	none := recommend.From(nil, "", time.Now())

	assert.NoError(t, Check("Use ISO-8601, as in ["+id+"].", &some))
	assert.NoError(t, Check("There is no evidence for any fix yet.", &none))
	assert.ErrorContains(t, Check("", &some), "empty")
	assert.ErrorContains(t, Check("Restart it.", &some), "does not name")
	assert.ErrorContains(t, Check("Try a restart.", &none), "does not admit")
	for _, cited := range []string{other, "[" + id + ", " + other + "]", "[7]", "INC-42", "#12"} {
		assert.ErrorContains(t, Check("Use ISO-8601, as in "+cited+".", &some), "not in the evidence", cited)
	}
}
