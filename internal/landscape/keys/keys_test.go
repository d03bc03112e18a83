package keys_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/landscape/keys"
	"github.com/culprit/culprit/internal/story"
)

func TestWeightsMatchTheWorkedExample(t *testing.T) {
	sets := []keys.Set{{"a", "b"}, {"a", "b", "c"}, {"a", "d"}, {"a"}}
	weights := keys.Weigh(sets)
	assert.InDeltaMapValues(t, keys.Weights{"a": 0, "b": 0.510826, "c": 0.916291, "d": 0.916291}, weights, 1e-6)
	index := keys.NewIndex(sets, weights)
	assert.InDeltaSlice(t, []float64{1, 0.357943, 0, 0}, index.Similarities(sets[0], nil), 1e-6)
	assert.Equal(t, []float64{0, 0, 0, 0}, index.Similarities(sets[3], nil))
}

var hashes = regexp.MustCompile(`=[0-9a-f]{6,8}\b`)

func spelled(step keys.Step) string {
	return hashes.ReplaceAllString(strings.Join(step.Keys, " "), "=#")
}

func TestKeysOfACall(t *testing.T) {
	for _, c := range [][4]string{
		{
			"mcp__shop__cancel_order", `{"order_id":"W123","reason":"no longer needed","request_id":"r-81","when":"2026-03-09","api_key":"sk9fj2k1x"}`, `{"ok":true}`,
			"ACTION:write KIND:order_id OBS:success PHASE:early TARGET:order_id=# TOOL:cancel_order",
		},
		{"get_user", `{"id":7}`, "Error: user not found", "ACTION:read KIND:id OBS:error OBS:not_found PHASE:early TARGET:id=# TOOL:get_user"},
		{
			"bash", `{"command":"cd /w && python -m pytest tests/test_a.py"}`, "2 failed, 5 passed in 0.3s\n" + strings.Repeat("line ", 80),
			"ACTION:exec CMD:pytest KIND:py OBS:success OBS:test_failed PHASE:early TARGET:path=# TOOL:bash",
		},
		{
			"http_request", `{"method":"POST","url":"https://api.example.com/v1/x?t=1"}`, "HTTP 429 Too Many Requests",
			"ACTION:other CMD:post KIND:host OBS:code=429 OBS:error OBS:rate_limited OBS:unavailable PHASE:early TARGET:host=# TOOL:http_request",
		},
		{
			"query_db", `{"sql":"SELECT * FROM orders"}`, "[]",
			"ACTION:search CMD:select EVIDENCE_COUNT:low KIND:table OBS:empty PHASE:early QUERY_NOVELTY:new TARGET:table=# TOOL:query_db",
		},
		{
			"web_search", `{"query":"tide tables"}`, "See https://www.bbc.co.uk/tides and https://a.example.org.",
			"ACTION:search EVIDENCE_COUNT:low OBS:success PHASE:early QUERY_NOVELTY:new SOURCE:bbc.co.uk SOURCE:example.org TOOL:web_search",
		},
	} {
		steps := keys.Encode(story.New("Help.").Call(c[0], c[1], c[2]).Run(), nil)
		require.Len(t, steps, 1)
		assert.Equal(t, c[3], spelled(steps[0]))
	}
}

func TestKeysThatDependOnTheRun(t *testing.T) {
	steps := keys.Encode(story.New("Help.").
		Retrieve("refund policy for damaged goods", `[{"id":"a"},{"id":"b"}]`).
		Retrieve("refund policy shipping", `[{"id":"c"}]`).
		Retrieve("Refund policy for damaged goods!", `[]`).
		Call("frob", `{}`, "done").Say("Here you are.").Run(), keys.Actions{"frob": keys.Write})
	var got []string
	for _, step := range steps {
		k := step.Keys
		got = append(got, strings.Join([]string{k.First(keys.Action), k.First(keys.Novelty), k.First(keys.Evidence), k.First(keys.Phase)}, "/"))
	}
	assert.Equal(t, []string{"search/new/low/early", "search/refine/mid/early", "search/repeat/mid/mid", "write///late", "other///late"}, got)
	assert.Equal(t, keys.Reply, steps[4].Keys.First(keys.Tool))
}

func TestOneFileUnderTwoRootsIsOneTarget(t *testing.T) {
	steps := keys.Encode(story.New("Fix it.").Call("edit_file", `{"path":"/a/src/main.go"}`, "ok").Call("edit_file", `{"path":"C:\\b\\src\\main.go"}`, "ok").
		Call("edit_file", `{"path":"/a/lib/main.go"}`, "ok").Run(), nil)
	assert.Equal(t, steps[0].Keys.First(keys.Target), steps[1].Keys.First(keys.Target))
	assert.NotEqual(t, steps[0].Keys.First(keys.Target), steps[2].Keys.First(keys.Target))
}
