package replay

import (
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/fix"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/llm/wire"
	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/secret"
)

func TestOnlyLookUpsAndFrameworksToolsRunUnasked(t *testing.T) {
	offered := new(payload.Store).Tools(`[{"name":"weather","annotations":{"readOnlyHint":true}},{"name":"stock","metadata":{"annotations":{"readOnlyHint":true}}},
		{"name":"get_job","description":"Removes a job from the queue."},{"name":"get_order","description":"Returns the name and address."}]`)
	first, second := &run.Step{Kind: run.ModelCall, Agent: "a", Offered: offered}, &run.Step{Kind: run.ModelCall, Agent: "b"}
	steps := []*run.Step{
		first,
		{Kind: run.Handoff, Tool: "transfer_to_b", Caller: first},
		second,
		{Kind: run.Handoff, Tool: "transfer_to_savings", Caller: second},
		{Kind: run.ModelCall, Agent: "b"},
		{Kind: run.ToolCall, Tool: "submit", IsAnswer: true},
		{Kind: run.ToolCall, Tool: "final_answer", IsAnswer: true},
	}
	for i, step := range steps {
		step.Number = i + 1
	}
	r, rec := Replayer{Allowed: []string{"sync_*"}}, &Recording{Run: &run.Run{Steps: steps}}
	for _, tool := range []string{"weather", "stock", "transfer_to_b", "final_answer", "sync_files", "get_order", "searchFlights", "check-availability"} {
		assert.True(t, r.mayRun(rec, tool), tool)
	}
	for _, tool := range []string{
		"", "get_job", "get_next_job", "transfer_to_savings", "submit", "create_event", "bash", "query_db", "fetch",
		"get_or_create_user", "findAndModify", "check_in", "search_replace", "read_sql",
	} {
		assert.False(t, r.mayRun(rec, tool), tool)
	}
	assert.False(t, r.mayRun(rec, "get_order", llm.Tool{Name: "get_order", Description: "Marks the order as seen."}))
}

func TestWhatAProviderWouldDoItselfNeedsLeave(t *testing.T) {
	r := Replayer{Allowed: []string{"file_search"}}
	for body, want := range map[string]string{
		`{"tools":[{"type":"function"},{"name":"a"},{"type":"file_search"}],"conversation":null,"mcp_servers":[]}`: "",
		`{"tools":[{"type":"mcp"}]}`:                                   "mcp",
		`{"mcp_servers":[{}]}`:                                         "mcp",
		`{"tools":[{"type":"web_fetch_20250910","name":"web_fetch"}]}`: "web_fetch",
		`{"tools":[{"type":"shell"}]}`:                                 "shell",
		`{"prompt":{"id":"p"}}`:                                        "stored_prompt",
		`{"conversation":"c"}`:                                         "stored_conversation",
	} {
		assert.Equal(t, want, r.hostedTool([]byte(body)), body)
	}
}

func TestASuggestedFlagIsSafeToPaste(t *testing.T) {
	assert.Contains(t, askToAllow("mcp__a.b", "get-c"), "--allow-tool mcp__a.b,get-c ")
	for _, tool := range []string{"*", "$(id)", "a;b", "a,b", "a\nb", "--test"} {
		assert.NotContains(t, askToAllow("get", tool), tool)
	}
}

func TestAnEditChangesOnlyWhatItMust(t *testing.T) {
	const key = "sk-a1B2c3D4e5F6g7H8i9J0"
	f := fix.Fix{Note: "N", Message: "M", Temperature: new(1.3), MaxTokens: 99, Drop: []string{"ölder\nnews"}}
	for format, c := range map[*wire.Format][2]string{
		wire.Chat: {
			`{"stream":true,"stream_options":{},"seed":7,"max_tokens":9,"messages":[{"role":"assistant","tool_calls":[{"id":"1","function":{"arguments":"{\"card\":4111111111111111}"}}]},
			  {"role":"tool","content":"{\"a\":\"\\u00f6lder\\nnews\"} ` + key + `"}]}`,
			`{"seed":7,"max_tokens":99,"temperature":1.3,"messages":[{"role":"system","content":"N"},{"role":"assistant","tool_calls":[{"id":"1","function":{"arguments":"{\"card\":\"[masked]\"}"}}]},
			  {"role":"tool","content":"{\"a\":\"[removed]\"} [masked]"},{"role":"user","content":"M"}]}`,
		},
		wire.Responses: {
			`{"instructions":"I","input":"Hi"}`,
			`{"instructions":"I\n\nN","temperature":1.3,"input":[{"role":"user","content":"Hi"},{"role":"user","content":"M"}]}`,
		},
		wire.Messages: {
			`{"max_tokens":500,"system":[{"type":"text","text":"I"}],"messages":[{"role":"assistant","content":[{"signature":"` + key + `"},{"input":{"name":"` + key + `","password":"hunter22"}}]}]}`,
			`{"max_tokens":500,"temperature":1,"system":[{"type":"text","text":"I"},{"type":"text","text":"N"}],
			  "messages":[{"role":"assistant","content":[{"signature":"` + key + `"},{"input":{"name":"[masked]","password":"[masked]"}}]},{"role":"user","content":"M"}]}`,
		},
	} {
		e := edit{Fix: f, cleaner: new(Recording).cleaner(f)}
		assert.JSONEq(t, c[1], string(e.apply(format, []byte(c[0]))), format.Path)
	}
}

func TestArgumentsAreMaskedByTheirNamesAndStayJSON(t *testing.T) {
	rec := &Recording{masker: secret.Masker{Patterns: []*regexp.Regexp{regexp.MustCompile(`"badge":"?(\w+)`)}}}
	for arguments, want := range map[string]string{
		`{"badge":"a1","room":7}`:   `{"badge":"[masked]","room":7}`,
		`{"badge":4711,"room":"b"}`: `{"badge":"[masked]","room":"b"}`,
		`{"properties":{"password":{"type":"string"},"api_key":{"type":"string"}}}`: `{"properties":{"password":{"type":"string"},"api_key":{"type":"string"}}}`,
	} {
		assert.Equal(t, want, rec.cleaner(fix.Fix{}).cleanDocument(arguments))
	}
}

func TestThePairedIntervalCoversTheTruth(t *testing.T) {
	const trials = 2000
	random := rand.New(rand.NewPCG(1, 2))
	for _, tasks := range []int{3, 10, 60} {
		for _, chance := range [][2]float64{{0.1, 0.1}, {0.3, 0.05}, {0.9, 0}} {
			covered := 0
			for range trials {
				differences := make([]float64, tasks)
				for i := range differences {
					if draw := random.Float64(); draw < chance[0] {
						differences[i] = 1
					} else if draw < chance[0]+chance[1] {
						differences[i] = -1
					}
				}
				if got, truth := paired(differences), chance[0]-chance[1]; got.Low <= truth && truth <= got.High {
					covered++
				}
			}
			assert.Greater(t, float64(covered)/trials, 0.92, "%d tasks, %v", tasks, chance)
		}
	}
}
