package verdictexporter

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/verdict"
)

const problemPath = "/problems/9f2c41d07be3a655"

func advised(v *verdict.Verdict) {
	v.Fixes = []verdict.Fix{{Name: "tell <!channel> the date", Confidence: "high", Record: "worked 4 times of 5"}}
	v.Avoid, v.URL = []verdict.Fix{{Name: "retry", Record: "never worked in 2 tries"}}, "http://localhost:4380"+problemPath
}

func TestSlackIsToldTheFix(t *testing.T) {
	t.Parallel()
	s := serve(t)
	e := start(t, toSlack(s, "group_wait: 1h"))
	e.export(failed(1, advised))
	e.stop()
	require.Len(t, s.seen(), 1)
	texts := textsOf(t, s.seen()[0])
	assert.Contains(t, texts, plainText("Fix: “tell ‹!channel› the date” worked 4 times of 5 (confidence: high)\nAvoid: “retry” never worked in 2 tries"))
	assert.Contains(t, texts, slackText{"mrkdwn", "<http://localhost:4380" + problemPath + "|what has been tried>"})
}

func TestAMuteQuietsOnlyPeople(t *testing.T) {
	t.Parallel()
	for destination, requests := range map[string]int{"slack": 0, "alertmanager": 0, "webhook": 1} {
		s := serve(t)
		e := start(t, destination+": {endpoint: '"+s.URL+"'}")
		e.export(failed(1, func(v *verdict.Verdict) { v.Muted = true }))
		e.stop()
		assert.Len(t, s.seen(), requests, destination)
	}
}

func TestOnlyTheMemorysPagesAreLinked(t *testing.T) {
	config := NoticeConfig{MemoryURL: "https://culprit.example/"}
	for url, linked := range map[string]bool{
		"https://culprit.example" + problemPath + "?agent=0123456789abcdef": true,
		"http://127.0.0.1:4380" + problemPath:                               true,
		"https://other.example" + problemPath:                               false,
		"http://localhost@other.example" + problemPath:                      false,
		"https://culprit.example" + problemPath + "|x> <!channel":           false,
	} {
		assert.Equal(t, linked, config.pageOf(&verdict.Verdict{URL: url}) == url, url)
	}
}
