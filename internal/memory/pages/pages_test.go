package pages

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/synthetic"
	"github.com/culprit/culprit/internal/story"
)

func TestASyntheticHistoryFillsEveryPage(t *testing.T) {
	database, now := filepath.Join(t.TempDir(), "demo.db"), time.Date(2026, 9, 14, 15, 0, 0, 0, time.UTC)
	require.NoError(t, synthetic.Generate(t.Context(), database, now))
	require.ErrorContains(t, synthetic.Generate(t.Context(), database, now), "not empty")
	v := newVisitor(t, memory.Options{Database: database, Now: func() time.Time { return now }})
	require.NoError(t, v.memory.Chart(t.Context()))

	var all strings.Builder
	v.crawl(func(path string, page shown) {
		assert.Contains(t, page.text(), "Synthetic data", path)
		if !strings.Contains(path[1:], "/") {
			assert.NotContains(t, page.values("class"), "card empty", path)
		}
		all.WriteString(page.text())
	})
	for _, words := range []string{"came back", "follow-up", "observed", "Attempts in replays", "No recommendation", "From cause to symptom"} {
		assert.True(t, strings.Contains(all.String(), words), words)
	}
	rows, err := v.memory.Fleet("").Export(t.Context())
	require.NoError(t, err)
	require.NotEmpty(t, rows)
	for _, row := range rows {
		require.Equal(t, entity.Synthetic, row.Source)
	}

	v.tenant = "x-tenant=other"
	v.crawl(func(path string, page shown) {
		assert.NotContains(t, page.text(), "ynthetic", path)
		if !strings.HasPrefix(path, "/runs") && path != "/report" {
			assert.Contains(t, page.values("class"), "card empty", "%s says what to do next", path)
		}
	})
	assert.Equal(t, http.StatusNotFound, v.get(base+"/problems/"+rows[0].ProblemID).Code)
}

func TestAVerdictsLinkLeadsToItsProblemAndAFixToTheNextVerdict(t *testing.T) {
	v := newVisitor(t, memory.Options{})
	first := v.finish("trips", timingOut()).Verdict
	page := v.get(first.URL)
	require.Equal(t, http.StatusOK, page.Code, "the run is still queued")
	for _, words := range []string{first.Summary, "No recommendation", "This agent's history and the fleet's", "timed out"} {
		assert.Contains(t, page.text(), words)
	}
	assert.Equal(t, http.StatusOK, v.get(base+"/problems/"+first.Problem+"?agent=erased").Code)

	attempts := base + "/problems/" + first.Problem + "/attempts"
	refused := v.post(attempts, "fix", "Raise the timeout", "outcome", "success", "minutes", "ten", "notes", "a long account")
	assert.Equal(t, http.StatusBadRequest, refused.Code)
	assert.Contains(t, refused.text(), "minutes must be a number")
	assert.Contains(t, refused.text(), "a long account", "what was typed is kept")

	for range 2 {
		page = v.post(attempts, "nonce", "n", "fix", "Raise the timeout", "outcome", "success", "minutes", "10", "notes", "one\r\ntwo")
	}
	assert.Contains(t, page.text(), "It worked 1 time of 1", "a form sent twice is one attempt")
	assert.Equal(t, "Raise the timeout", v.finish("trips", timingOut()).Verdict.Fixes[0].Name)

	list, err := v.memory.Fleet("").Attempts(t.Context(), first.Problem, memory.Page{})
	require.NoError(t, err)
	assert.Equal(t, "one\ntwo", list.Attempts[0].Notes)
	id := list.Attempts[0].ID
	v.post(base+"/attempts/"+id, "fix", "Wait longer", "outcome", "success", "shown_outcome", "success")
	amended, err := v.memory.Fleet("").Attempt(t.Context(), id)
	require.NoError(t, err)
	assert.Equal(t, "Wait longer", amended.Fix)
	assert.False(t, amended.Overruled, "the outcome was left as it was")
	assert.Contains(t, v.post(base+"/attempts/"+id, "fix", "Wait longer", "outcome", "failed", "shown_outcome", "success").text(), "No recommendation")

	mute := base + "/problems/" + first.Problem + "/mute"
	assert.Contains(t, v.post(mute, "until", "2020-01-01").text(), "must lie in the future")
	assert.Contains(t, v.post(mute, "until", "2999-01-01").text(), "muted until 2999-01-01")
	assert.True(t, v.finish("trips", timingOut()).Verdict.Muted)
	v.post(mute, "unmute", "1", "until", "2999-01-01")
	assert.False(t, v.finish("trips", timingOut()).Verdict.Muted)
}

func TestARunCanBeReportedCorrectedAndErased(t *testing.T) {
	v := newVisitor(t, memory.Options{})
	rain := func(turn int) string {
		return v.finish("weather", story.New("Is it raining?").Turn(turn).Call("weather", `{}`, `{"sky":"rain"}`).Say("Yes, there is rain.")).Verdict.TraceID
	}
	trace, other := rain(1), rain(2)
	run := base + "/runs/" + trace
	assert.Contains(t, v.get(base+"/runs?trace=+"+strings.ToUpper(trace)).text(), "No step is suspected")
	assert.Equal(t, http.StatusBadRequest, v.get(base+"/runs?trace=nonsense").Code)
	assert.Contains(t, v.post(run+"/outcome", "outcome", "failed", "remark", "it was sunny").text(), "Suspects")

	assert.Equal(t, http.StatusBadRequest, v.post(run+"/correction", "span", "step two").Code)
	assert.Contains(t, v.post(run+"/correction", "span", "0000000000000003").text(), "because of span 0000000000000003")
	assert.Contains(t, v.get(base+"/api/v1/labels").Body.String(), `"root_cause_span_ids":["0000000000000003"]`)

	assert.Equal(t, http.StatusBadRequest, v.post(base+"/erase", "id", trace).Code)
	assert.Equal(t, http.StatusOK, v.get(run).Code)
	assert.Contains(t, v.post(base+"/erase", "id", trace, "sure", "on").text(), notices["erased"])
	assert.Equal(t, http.StatusNotFound, v.get(run).Code)
	assert.Contains(t, v.post(base+"/erase", "subject", "conversation", "id", "chat-2", "sure", "on").text(), notices["nothing"])
	v.post(base+"/erase", "subject", "conversation", "id", "chat-1", "sure", "on")
	assert.Equal(t, http.StatusNotFound, v.get(base+"/runs/"+other).Code)
}

func TestAReportInWordsOrAsATraceGetsTheAnalysis(t *testing.T) {
	v := newVisitor(t, memory.Options{})
	problem := v.finish("trips", timingOut()).Verdict.Problem
	v.post(base+"/problems/"+problem+"/attempts", "fix", "Raise the timeout", "outcome", "success")
	assert.Contains(t, v.post(base+"/report", "description", "search_flights keeps timing out").text(), "Raise the timeout")
	assert.Contains(t, v.post(base+"/report", "description", "the invoice has the wrong logo").text(), "No recommendation")
	assert.Contains(t, v.post(base+"/report", "description", " ").text(), "description is required")
	assert.Contains(t, v.post(base+"/report/keep", "description", "the invoice has the wrong logo", "agent", "billing").text(), "Record an attempt")

	trace, err := new(ptrace.JSONMarshaler).MarshalTraces(timingOut().Traces())
	require.NoError(t, err)
	page := v.upload(append([]byte("\xef\xbb\xbf"), trace...))
	assert.Contains(t, page.text(), "Raise the timeout")
	assert.Contains(t, page.values("href"), base+"/problems/"+problem)
	assert.Contains(t, v.upload(append(trace, "\n{\"resourceSpans\": [{"...)).text(), "Not read: trace.json")
	agents, err := v.memory.Fleet("").Agents(t.Context())
	require.NoError(t, err)
	assert.Len(t, agents, 2, "an upload stores nothing")

	assert.Equal(t, http.StatusBadRequest, v.upload([]byte("hello")).Code)
	assert.Equal(t, http.StatusBadRequest, v.post(base+"/report/trace").Code)
	large := slices.Concat(trace, bytes.Repeat([]byte(" "), maxUploadBytes))
	assert.Equal(t, http.StatusRequestEntityTooLarge, v.upload(large).Code)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(large)
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	assert.Equal(t, http.StatusRequestEntityTooLarge, v.upload(packed.Bytes()).Code)
}

func TestAnUploadIsDiagnosedAsTheProcessorWould(t *testing.T) {
	v := newVisitor(t, memory.Options{})
	trace, err := new(ptrace.JSONMarshaler).MarshalTraces(story.New("Hello.").Say("Hello, member QX-4471.").With("app.outcome", "bad").Traces())
	require.NoError(t, err)
	assert.NotContains(t, v.upload(trace).values("class"), "pill failed")

	v.memory.Join(exchange.Processor{ID: "root_cause", Settings: engine.Config{FailedWhen: []string{`attributes["app.outcome"] == "bad"`}, Mask: []string{`QX-\d+`}}})
	page := v.upload(trace)
	assert.Contains(t, page.values("class"), "pill failed")
	assert.Contains(t, page.text(), "member [masked]")

	v.memory.Join(exchange.Processor{ID: "root_cause/2"})
	assert.Contains(t, v.get(base+"/report").text(), "Diagnose as root_cause/2")
	assert.Equal(t, http.StatusBadRequest, v.upload(trace).Code, "neither is chosen for the user")
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = `"></textarea></title><i data-mine=1>`
	v := newVisitor(t, memory.Options{})
	found := v.finish(markup, story.New(markup).Throw(markup, `{}`, "timed out "+markup).Say("Sorry, I could not.")).Verdict
	for range 5 {
		page := v.post(base+"/problems/"+found.Problem+"/attempts", "fix", markup, "kind", markup, "cause", markup, "notes", markup, "version", markup, "outcome", "success")
		assert.Contains(t, page.text(), markup)
	}
	v.post(base+"/report/keep", "description", markup+" fails", "agent", markup)
	v.post(base+"/runs/"+found.TraceID+"/correction", "span", "none", "category", markup, "notes", markup)
	v.crawl(func(path string, page shown) { assert.Empty(t, page.values("data-mine"), path) })
	for _, page := range []shown{v.post(base+"/report", "description", markup), v.post(base+"/erase", "id", markup, "sure", "on")} {
		assert.Contains(t, strings.ReplaceAll(page.text(), `\`, ""), markup)
		assert.Empty(t, page.values("data-mine"))
	}
}

func TestBadAddressesAndAnAbsentDatabaseGetAPage(t *testing.T) {
	v := newVisitor(t, memory.Options{})
	for path, status := range map[string]int{
		"/nowhere": 404, "/agents/nobody": 404, "/attempts/none": 404, "/?days=0": 400, "/?days=many": 400, "/problems?offset=-1": 400,
	} {
		page := v.get(base + path)
		assert.Equal(t, status, page.Code, path)
		assert.Contains(t, page.values("role"), "alert", path)
	}
	require.NoError(t, v.memory.Close(t.Context()))
	page := v.post(base+"/report/keep", "description", "it is slow", "agent", "trips")
	assert.Equal(t, http.StatusServiceUnavailable, page.Code)
	assert.Contains(t, page.text(), "Reload this page")
}

func TestTheInsightsOfALargeHistoryAreKeptUntilItChangesOrTheyAge(t *testing.T) {
	now := time.Date(2026, 9, 14, 15, 0, 0, 0, time.UTC)
	v := newVisitor(t, memory.Options{Now: func() time.Time { return now }})
	var rows []entity.HistoryRow
	for i := range largeHistory {
		rows = append(rows, entity.HistoryRow{Incident: strconv.Itoa(i), Service: "trips", Description: "it is slow"})
	}
	_, err := v.memory.Fleet("").Import(t.Context(), rows)
	require.NoError(t, err)
	after := func(wait time.Duration) string { now = now.Add(wait); return v.get(base + "/insights").text() }
	assert.Contains(t, after(0), "as of 2026-09-14 15:00:00")
	assert.Contains(t, after(time.Minute), "as of 2026-09-14 15:00:00")
	v.post(base+"/report/keep", "description", "the logo is wrong", "agent", "trips")
	assert.Contains(t, after(0), "as of 2026-09-14 15:01:00")
	_, _, err = v.memory.Fleet("").RecordNamed(t.Context(), "it is slow", memory.NewAttempt{Agent: "trips", Report: entity.Report{Fix: "wait"}})
	require.NoError(t, err)
	assert.Contains(t, after(time.Minute), "as of 2026-09-14 15:02:00", "the change came by no form")
	assert.Contains(t, after(time.Hour), "as of 2026-09-14 16:02:00")
	v.tenant = "x-tenant=other"
	assert.Contains(t, after(0), "There is no history yet")
}

func TestPercentNeverRoundsToNoneOrAll(t *testing.T) {
	assert.Equal(t, []string{"–", "0%", "<1%", "67%", ">99%", "100%"},
		[]string{percent(0, 0), percent(0, 9), percent(1, 900), percent(2, 3), percent(899, 900), percent(9, 9)})
}
