package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/story"
)

func TestMemoryFromATerminal(t *testing.T) {
	database := filepath.Join(t.TempDir(), "culprit.db")
	run := func(stdin string, args ...string) result {
		return culprit(t, stdin, append([]string{"memory", "--database", database}, args...)...)
	}
	works := func(args ...string) string {
		r := run("", args...)
		require.Zero(t, r.status, r.stderr)
		return r.stdout
	}
	assert.Contains(t, run("", "list").stderr, "name the extension's database with --database")
	assert.NoFileExists(t, database)

	assert.Contains(t, run("description,fix\nslow,wait\n,wait\n", "import", "-").stderr, "line 3: description is required")
	assert.Contains(t, works("import", "../../examples/memory/history.csv"), "Imported 3 incidents and 5 attempts")
	assert.Contains(t, works("recommend", "the flight search hangs"), "“cache searches for a minute” worked 1 time of 1. Confidence: low.")
	assert.Contains(t, works("recommend", "the greeting is in French"), "There is no evidence yet")
	assert.Empty(t, works("list", "--tenant", "team=b"))

	problem := gjson.Get(works("list", "--agent", "planner", "--format", "json"), "id").String()
	record := []string{"record", problem, "--fix", "Cache searches for a minute", "--outcome", "success", "--key", "k"}
	assert.Contains(t, works(record...), "Recorded attempt")
	assert.Contains(t, works(record...), "Already recorded")
	assert.Equal(t, "medium", gjson.Get(works("recommend", problem, "--format", "json"), "confidence").String())

	shared := gjson.Get(works("record", "the logo is wrong", "--agent", "shop", "--fix", "swap it", "--format", "json"), "problem").String()
	works("record", shared, "--agent", "planner", "--fix", "swap it")
	assert.Regexp(t, `2 have had this problem: .*travel/planner.*; add --agent NAME`, run("", "record", shared, "--fix", "a").stderr)

	works("record", "the greeting \x1b[31m is in French", "--agent", "greeter", "--fix", "name the language")
	assert.Contains(t, works("list"), "greeter")
	assert.NotContains(t, works("list"), "\x1b")
	assert.Contains(t, run("", "record", problem[1:], "--fix", "a").stderr, "neither a problem's id")
	assert.Contains(t, run(works("export", "--format", "csv"), "import", "-").stdout, "skipped 9 rows")
}

func TestMaskHidesTheUsersOwnPatterns(t *testing.T) {
	traces := tempFile(t, "run.json", failureQuoting(t, "no account for member QX-4471 of tier gold"))
	config := tempFile(t, "config.yaml", `mask: ['QX-\d+', 'tier (\w+)']`)
	for _, args := range [][]string{{"diagnose", "--format", "json"}, {"diagnose", "--format", "html"}, {"diagnose"}} {
		assert.Contains(t, culprit(t, "", append(args, traces)...).stdout, "QX-4471", args)
		masked := culprit(t, "", append(args, "--config", config, traces)...).stdout
		assert.Contains(t, masked, "member [masked] of tier [masked]", args)
		assert.NotContains(t, masked, "QX-4471", args)
	}
	for pattern, message := range map[string]string{"(": "not a regular expression", "a*": "matches the empty text"} {
		assert.Contains(t, culprit(t, "", "diagnose", "--config", tempFile(t, "bad.yaml", "mask: ['"+pattern+"']"), traces).stderr, message)
	}
}

func failureQuoting(t *testing.T, failure string) string {
	traces := story.New("Upgrade me.").Throw("upgrade", `{}`, failure).Say("Sorry, I could not do that.").Traces()
	encoded, err := new(ptrace.JSONMarshaler).MarshalTraces(traces)
	require.NoError(t, err)
	return string(encoded)
}

func TestTheCommandKnowsTheProcessorsTenantsAndTellsProblemsApart(t *testing.T) {
	database := filepath.Join(t.TempDir(), "culprit.db")
	m, err := memory.Open(t.Context(), memory.Options{Database: database})
	require.NoError(t, err)
	r := story.New("Order it.").Throw("place_order", `{}`, "account is on credit hold").Say("Sorry, I could not do that.").Run()
	v, detail := diagnose.Examine(r, diagnose.Options{})
	m.Join(exchange.Processor{MetadataKeys: []string{"Team"}}).Remember(exchange.NewFinished("team=a", r, v, detail))
	require.NoError(t, m.Close(t.Context()))

	for flags, want := range map[string]string{
		"--tenant a": "(account is on credit hold)", "--tenant TEAM=a": "credit hold", "--tenant b": "No problems",
		"": "name one with --tenant", "--tenant taem=a": `by team, not "taem"`,
	} {
		r := culprit(t, "", append([]string{"memory", "list", "--database", database}, strings.Fields(flags)...)...)
		assert.Contains(t, r.stdout+r.stderr, want, flags)
	}
}

func TestAMaskThatIsNotStoredComesFromTheConfiguration(t *testing.T) {
	database := filepath.Join(t.TempDir(), "culprit.db")
	m, err := memory.Open(t.Context(), memory.Options{Database: database})
	require.NoError(t, err)
	m.Join(exchange.Processor{ID: "root_cause", Settings: engine.Config{Mask: []string{"hunter2"}}})
	require.NoError(t, m.Close(t.Context()))

	record := []string{"memory", "--database", database, "record", "hunter2 is refused", "--agent", "shop", "--fix", "replace hunter2", "--format", "json"}
	assert.Contains(t, culprit(t, "", record...).stderr, "with --config")
	assert.Contains(t, culprit(t, "", append(record, "--config", tempFile(t, "config.yaml", "mask: [hunter2]"))...).stdout, "replace [masked]")
	stored, err := os.ReadFile(database)
	require.NoError(t, err)
	assert.NotContains(t, string(stored), "hunter2")
}
