package replay_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/llm/llmtest"
	"github.com/culprit/culprit/internal/replay"
	"github.com/culprit/culprit/internal/story"
)

const (
	password     = "Tr0ub4dor3xyz"
	instructions = "You book calls. The desk's password: " + password
	question     = "Book a call with Ada on Friday at 10."
	adviser      = `{"email":"ada@advice.example"}`
	wrong        = `{"start":"Friday"}`
	right        = `{"start":"2026-03-13T10:00:00Z"}`
	sorry        = "Sorry, I could not book the call."
)

func begin() *story.Story {
	return story.New(question).System(instructions).Offer("find_adviser", `{}`).
		Offer("create_event", `{"type":"object","properties":{"start":{"type":"string"}},"required":["start"]}`)
}

// friday goes wrong at step 4.
func friday() *story.Story {
	return begin().Call("find_adviser", `{"name":"Ada"}`, adviser).
		Throw("create_event", wrong, "start must be an ISO 8601 time, not 'Friday'").Say(sorry)
}

// booking is a model that books with one of two sets of arguments, by whether its instructions give the format.
func booking(without, with string) llmtest.Script {
	return func(r llmtest.Request) llmtest.Response {
		switch last := r.Last().Text; {
		case strings.Contains(last, "booked"):
			return llmtest.Say("The call is booked.")
		case strings.Contains(last, "must be"):
			return llmtest.Say(sorry)
		case strings.Contains(r.Messages[0].Text, "ISO 8601"):
			return llmtest.Call("create_event", with)
		}
		return llmtest.Call("create_event", without)
	}
}

// heeding is a model that gives one response when any message holds the cue, and otherwise another.
func heeding(cue string, with, without llmtest.Response) llmtest.Script {
	return func(r llmtest.Request) llmtest.Response {
		if strings.Contains(r.Text(), cue) {
			return with
		}
		return without
	}
}

func replayer(t *testing.T, script llmtest.Script, provider llm.Provider) (*replay.Replayer, *llmtest.Server) {
	server := llmtest.Start(t, script)
	config := server.Config()
	config.Provider, config.Model = provider, ""
	model, err := llm.New(config)
	require.NoError(t, err)
	e, err := engine.New(engine.Config{}, componenttest.NewNopTelemetrySettings())
	require.NoError(t, err)
	return &replay.Replayer{Engine: e, Model: model, Tries: replay.ProofTries, Timeout: time.Minute}, server
}

func record(t *testing.T, s *story.Story) *replay.Recording {
	r := s.Run()
	rec := replay.NewRecording(r, diagnose.Run(r, diagnose.Options{}), diagnose.Options{})
	require.NotNil(t, rec)
	return rec
}

// prove tries only the nth suggestion, and checks that the count given beforehand held.
func prove(t *testing.T, r *replay.Replayer, s *story.Story, nth int) replay.Trial {
	rec := record(t, s)
	rec.Fixes = rec.Fixes[nth : nth+1]
	cost := r.Cost([]*replay.Recording{rec})
	r.Progress = func(_ string, try replay.Try) { cost.Tries, cost.Calls = cost.Tries-1, cost.Calls-try.Calls }
	report, err := r.Prove(t.Context(), rec)
	require.NoError(t, err)
	require.GreaterOrEqual(t, min(cost.Tries, cost.Calls), 0)
	return report.Fixes[0]
}
