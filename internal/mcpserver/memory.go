package mcpserver

import (
	"context"
	"errors"

	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/model"
)

const problemsAtOnce = 20

type listInput struct {
	Agent    string `json:"agent,omitempty" jsonschema:"only this agent's: an id or a name"`
	Category string `json:"category,omitempty" jsonschema:"only those of this category, such as tool_error"`
	Offset   int    `json:"offset,omitempty" jsonschema:"the next_offset of an earlier reply"`
}

func listProblems(ctx context.Context, fleet memory.Fleet, in listInput) (any, error) {
	list, err := fleet.Problems(ctx, memory.ProblemFilter{Agent: in.Agent, Category: in.Category, Page: memory.Page{Limit: problemsAtOnce, Offset: in.Offset}})
	if err != nil {
		return nil, err
	}
	reply := struct {
		memory.ProblemList
		Names map[string]string `json:"agent_names"`
		// Examples holds trace ids for get_evidence, by problem.
		Examples map[string][]string `json:"example_runs"`
	}{list, map[string]string{}, map[string][]string{}}
	agents, err := fleet.Agents(ctx)
	if err != nil {
		return nil, err
	}
	names := map[string]string{}
	for _, agent := range agents {
		names[agent.ID] = agent.Label()
	}
	for _, p := range list.Problems {
		detail, err := fleet.Problem(ctx, p.ID, in.Agent)
		if err != nil {
			return nil, err
		}
		for _, example := range detail.Examples {
			reply.Examples[p.ID] = append(reply.Examples[p.ID], example.TraceID)
		}
		for _, id := range p.Agents {
			reply.Names[id] = names[id]
		}
	}
	return reply, nil
}

// subject names a problem in one of two ways.
type subject struct {
	Problem     string `json:"problem,omitempty" jsonschema:"the id of a problem in the memory, from a verdict or list_problems"`
	Description string `json:"description,omitempty" jsonschema:"in place of problem: what goes wrong in words, with the tool and the error"`
	Agent       string `json:"agent,omitempty" jsonschema:"the agent that has the problem: an id or a name"`
}

var errSubject = errors.New("give either problem or description")

func recommendFix(ctx context.Context, fleet memory.Fleet, in subject) (any, error) {
	switch {
	case (in.Problem == "") == (in.Description == ""):
		return nil, errSubject
	case in.Problem != "":
		return fleet.Recommend(ctx, in.Problem, in.Agent)
	}
	described, err := memory.Describe(in.Description, "")
	if err != nil {
		return nil, err
	}
	return fleet.Analyze(ctx, described, in.Agent)
}

type attemptInput struct {
	subject
	Fix     string  `json:"fix" jsonschema:"what was tried, in a few words; reuse the name of a fix that recommend listed"`
	Outcome string  `json:"outcome" jsonschema:"success, partial, failed or unknown; unknown until the result has been seen"`
	Kind    string  `json:"kind,omitempty" jsonschema:"such as prompt, tool, code, config or model"`
	Cause   string  `json:"cause,omitempty" jsonschema:"the cause, if it was confirmed"`
	Notes   string  `json:"notes,omitempty"`
	Minutes float64 `json:"minutes,omitempty"`
	Version string  `json:"version,omitempty" jsonschema:"the service.version that ships the fix, so that traffic can settle an unknown outcome"`
	Key     string  `json:"idempotency_key,omitempty" jsonschema:"repeating the call with the same key records nothing more"`
}

func recordAttempt(ctx context.Context, fleet memory.Fleet, in attemptInput) (any, error) {
	report := model.Report{Fix: in.Fix, Kind: in.Kind, Outcome: model.Outcome(in.Outcome), Cause: in.Cause, Notes: in.Notes, Minutes: in.Minutes, Version: in.Version}
	if err := memory.CheckReport(report); err != nil {
		return nil, err
	}
	switch {
	case (in.Problem == "") == (in.Description == ""):
		return nil, errSubject
	case in.Description != "" && in.Agent == "":
		return nil, errors.New("a problem described in words needs agent")
	case in.Description != "":
		described, err := memory.Describe(in.Description, "")
		if err == nil {
			_, err = fleet.Report(ctx, described, in.Agent)
		}
		if in.Problem = described.ID; err != nil {
			return nil, err
		}
	}
	attempt, _, err := fleet.Record(ctx, in.Problem, memory.NewAttempt{Agent: in.Agent, Report: report, Key: in.Key})
	return attempt, err
}
