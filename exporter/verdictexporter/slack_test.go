package verdictexporter

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/verdict"
)

func toSlack(s *server, options string) string {
	return "slack: {endpoint: '" + s.URL + "', " + options + "}"
}

// textsOf returns the texts of a message, and checks it against Slack's limits.
func textsOf(t *testing.T, r request) (texts []slackText) {
	var message slackMessage
	require.NoError(t, json.Unmarshal([]byte(r.body), &message))
	require.LessOrEqual(t, len(message.Blocks), 50)
	for _, block := range message.Blocks {
		if block.Text != nil {
			texts = append(texts, *block.Text)
		}
		require.LessOrEqual(t, len(block.Elements), 10)
		require.Equal(t, block.Type == "context", len(block.Elements) > 0)
		texts = append(texts, block.Elements...)
	}
	for _, text := range texts {
		require.NotEmpty(t, text.Text)
		require.LessOrEqual(t, utf8.RuneCountInString(text.Text), 3000)
	}
	return append(texts, plainText(message.Text))
}

func TestAThousandRunsAreOneMessage(t *testing.T) {
	t.Parallel()
	s := serve(t)
	e := start(t, toSlack(s, `group_wait: 1h, trace_url: 'http://127.0.0.1/e?a=1&q={"id":"{trace_id}|"}'`))
	for _, v := range failedRuns(1000) {
		e.export(v)
	}
	e.export(failed(1001, healthy), failed(1, func(v *verdict.Verdict) { v.Revision = 1 }))
	e.stop()

	require.Len(t, s.seen(), 1)
	texts := textsOf(t, s.seen()[0])
	assert.Equal(t, plainText("1000 failed runs of assistant / scheduler: bad_argument\n"+failed(1).Summary), texts[0])
	assert.Contains(t, texts, slackText{"mrkdwn", "<http://127.0.0.1/e?a=1&amp;q=%7B%22id%22:%22" + failed(1000).TraceID + "%7C%22%7D|trace 000003e8>"})
	assert.NotContains(t, s.seen()[0].body, "private")
}

func TestSlackIsToldAgainAfterRetryAfter(t *testing.T) {
	t.Parallel()
	s := serve(t, reply(http.StatusTooManyRequests, "rate_limited", "Retry-After", "2"))
	e := start(t, toSlack(s, "group_wait: 0s")+quickRetry)
	e.export(failedRuns(2)...)
	got := s.await(t, 2)
	assert.GreaterOrEqual(t, got[1].at.Sub(got[0].at), 2*time.Second)
	assert.Contains(t, got[1].body, "2 failed runs")

	e.export(failed(3))
	e.stop()
	got = s.seen()
	require.Len(t, got, 3)
	assert.Contains(t, got[2].body, "1 more failed run of")
	assert.GreaterOrEqual(t, got[2].at.Sub(got[1].at), slackPace)
}

func TestArchivedChannelIsLeftAloneAndLosesNoCount(t *testing.T) {
	t.Parallel()
	host, s := &disk{}, serve(t, reply(http.StatusGone, "channel_is_archived"))
	e := startOn(t, host, toSlack(s, "group_wait: 0s")+quickRetry)
	e.export(failed(1))
	e.awaitLog("410 Gone: channel_is_archived")
	e.stop()
	assert.Len(t, s.seen(), 1)

	startOn(t, host, toSlack(s, "")).stop()
	assert.Contains(t, s.await(t, 2)[1].body, "1 failed run")
}

func TestSlackCountsOutlastAKill(t *testing.T) {
	t.Parallel()
	host, s := &disk{}, serve(t)
	startOn(t, host, toSlack(serve(t), "group_wait: 1h")+persistent).export(failedRuns(7)...)
	require.Eventually(t, func() bool {
		saved := host.contents()
		return strings.Contains(saved, `"runs":7`) && !strings.Contains(saved, verdict.SpanName)
	}, patience, time.Millisecond)

	startOn(t, host.snapshot(), toSlack(s, "")+persistent).stop()
	assert.Contains(t, s.await(t, 1)[0].body, "7 failed runs")
}

func TestAFloodOfHostileProblemsFitsOneMessage(t *testing.T) {
	t.Parallel()
	s := serve(t)
	e := start(t, toSlack(s, "group_wait: 1h, include_evidence: true"))
	for n := range maxGroups + 200 {
		e.export(failed(n, withMarkup, func(v *verdict.Verdict) {
			long := markup + strings.Repeat("](", 2000)
			v.Problem, v.Summary, v.Suspects[0].Evidence = fmt.Sprint(n), long, slices.Repeat([]string{long}, 9)
		}))
	}
	e.stop()

	require.Len(t, s.seen(), 1)
	texts := textsOf(t, s.seen()[0])
	assert.Contains(t, texts, plainText("200 runs with problems beyond the 1000 that are told apart"))
	assert.Contains(t, texts, plainText("And 996 runs with 996 other problems."))
	for _, text := range texts {
		assert.Equal(t, "plain_text", text.Type)
		assert.NotRegexp(t, `[<>@]|://`, text.Text)
	}
}

func TestTallyTellsOfAProblemOnceAnInterval(t *testing.T) {
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0) }
	n, tally := notice{Subject: subject{Problem: "p"}}, newTally(30*time.Second, time.Hour)
	tally.add(n, "a", at(0))
	tally.add(n, "b", at(29))
	assert.Empty(t, tally.due(at(29)))
	first := tally.due(at(30))
	assert.Equal(t, []group{{Notice: n, Runs: 2, TraceIDs: []string{"a", "b"}, Due: at(30)}}, first)

	tally.add(n, "c", at(30)) // While the first message is on its way.
	tally.settle(first, at(31))
	assert.Empty(t, tally.due(at(3630)))
	second := tally.due(at(3631))
	assert.Equal(t, []group{{Notice: n, Runs: 1, TraceIDs: []string{"c"}, Due: at(3631), Told: true}}, second)

	tally.settle(second, at(3631))
	assert.Empty(t, tally.due(at(7231)))
	assert.Empty(t, tally.groups)
}

func TestTallyOfAnotherFormatIsRefused(t *testing.T) {
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"format":2}`), newTally(0, 0)), "format is 2")
}
