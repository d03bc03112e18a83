package cue

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

func call(tool, arguments string) *run.Step {
	return &run.Step{Kind: run.ToolCall, Tool: tool, Arguments: &run.Text{Value: arguments}}
}

func doc(s string) *text.Doc { return text.NewLibrary().Doc(&run.Text{Value: s}) }

func TestIsError(t *testing.T) {
	for result, want := range map[string]bool{
		`{"fault":true}`: true, `{"fault":false}`: false, `{"fault":"worn chain"}`: false,
		`{"errcode":40001,"errmsg":"x"}`: true, `{"errcode":0,"errmsg":"ok"}`: false,
		`{"hata":"yok"}`: true, `{"hata":null}`: false, `{'result': 'error'}`: true,
		`[{"error":"x"}]`: true, `[{"error":"x"},{"id":1}]`: false, `{"ok":true,"error":"stale"}`: false,
		"Could not connect.": true, "Could not find any suppliers.": false, "HTTP 503": true, "HTTP 200": false, "": false,
	} {
		assert.Equal(t, want, IsError(doc(result)), result)
	}
}

func TestReasonOf(t *testing.T) {
	for message, want := range map[string]Reason{
		"read timed out": Timeout, "timeout must be a number": Invalid, "status 503": Transient, "order A-503 is odd": Unexplained,
		"Bad credentials": Denied, "FileNotFoundError": NotFound, "prompt is too long": ContextLimit, "no such tool: x": UnknownTool,
	} {
		assert.Equal(t, want, ReasonOf(doc(message), ""), message)
	}
}

func TestWrites(t *testing.T) {
	for _, step := range []*run.Step{
		call("cancelOrder", `{}`), call("update_status", `{}`), call("run_query", `{"sql": "UPDATE t SET a=1"}`), call("apply_plan", `{"dry_run":false}`),
	} {
		assert.True(t, Writes(step), step.Tool)
	}
	for _, step := range []*run.Step{
		call("return_policy", `{}`), call("latest_message", `{}`), call("run_query", `{"sql":"select 1"}`),
		call("search", `{"query":"update firmware"}`), call("apply_plan", `{"dry_run":true}`),
	} {
		assert.False(t, Writes(step), step.Tool)
	}
}

func TestProgram(t *testing.T) {
	assert.Equal(t, "ls -l", Program(call("bash", `{"command":"ls -l"}`)))
	assert.Empty(t, Program(call("redeem", `{"code":"SPRING20"}`)))
	assert.False(t, Reads(call("get_output", `{"cmd":"rm -r x"}`)))
}

func TestAnswers(t *testing.T) {
	for answer, want := range map[string][2]bool{
		"Your seat has been booked.": {false, true}, "Sorry, it was not booked.": {true, false},
		"Sorry for the wait. Done.": {false, false}, "Niestety, błąd.": {true, false}, "It costs 40.": {false, false},
	} {
		assert.Equal(t, want, [2]bool{GivesUp(doc(answer)), ReportsSuccess(doc(answer).Words)}, answer)
	}
}

func TestIsDeedOf(t *testing.T) {
	for tool, word := range map[string]string{"send_mail": "Sent", "cancelOrder": "cancelled", "apply_code": "applied", "crm_create": "created"} {
		assert.True(t, IsDeedOf(tool, word), tool)
		assert.False(t, IsDeedOf(tool, "paid"), tool)
	}
}

func TestSharesLeavesOutWhatTheCallBrought(t *testing.T) {
	result, answer := doc("Room Larch is occupied until noon"), doc("Larch is occupied until twelve.")
	assert.Equal(t, 3, Shares(answer, result, call("book", `{}`)))
	assert.Equal(t, 2, Shares(answer, result, call("book", `{"room":"Larch"}`)))
	assert.Equal(t, 2, Shares(doc("抱歉，余票不足。"), doc("余票不足"), call("book", `{}`)))
}

func TestSpelled(t *testing.T) {
	for words, want := range map[string][2]float64{"seven up": {7, 1}, "forty-two": {42, 2}, "twenty ten": {20, 1}, "hundred": {100, 1}, "many": {0, 0}} {
		n, count := Spelled(doc(words).Words)
		assert.Equal(t, want, [2]float64{n, float64(count)}, words)
	}
}
