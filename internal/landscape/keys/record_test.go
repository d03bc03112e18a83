package keys_test

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/landscape/keys"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/story"
)

func TestRecordNamesTheTaskAndTheCohort(t *testing.T) {
	keyed := story.New("Hi.").With("test.case.name", "greet").With("test.suite.name", "manners").System("Be brief.").Say("Hello.").Run()
	bare := story.New("Hi.").System("Be kind.").Say("Hello.").Run()
	assert.Equal(t, keys.Task{Set: "manners", Name: "greet"}, keys.Record(keyed, 1, "model", nil).Task)
	assert.Equal(t, keys.Task{Set: "shop", Name: "clerk", Pooled: true}, keys.Record(bare, 1, "model", nil).Task)
	assert.Equal(t, "scripted", keys.Record(bare, 1, "model", nil).Cohort)
	assert.Equal(t, "unknown", keys.Record(bare, 1, "version", nil).Cohort)
	assert.NotEqual(t, keys.Record(keyed, 1, "prompt", nil).Cohort, keys.Record(bare, 1, "prompt", nil).Cohort)
}

func TestRecordHoldsNothingThatTheUserMasks(t *testing.T) {
	record := func(customer string) keys.Run {
		r := story.New("Hi.").With("test.case.name", "call "+customer).
			Call("get_"+customer, `{"`+customer+`_id":"A1"}`, "ok").Call("web_search", `{"query":"x"}`, "https://"+customer+".com/").Run()
		r.Private = []*regexp.Regexp{regexp.MustCompile(`acme\w`)}
		return keys.Record(r, 1, "model", nil)
	}
	encoded, err := json.Marshal(record("acmea"))
	require.NoError(t, err)
	assert.NotContains(t, string(encoded), "acme")
	assert.NotEqual(t, record("acmea").Task, record("acmeb").Task, "masking does not pool two tasks")
}

func TestAToolThatIsDeclaredReadOnlyIsNoWrite(t *testing.T) {
	for readOnly, want := range map[bool]string{true: keys.Read, false: keys.Write} {
		assert.Equal(t, want, keys.Actions{}.Of(&run.Step{Kind: run.ToolCall, Tool: "create_preview", Definition: &run.Tool{ReadOnly: readOnly}}))
	}
}
