package mcpserver

import (
	"context"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/entity"
)

const problemsAtOnce, latestAttempts, closestIncidents, mostTextBytes = 20, 10, 3, 1000

type listInput struct {
	Agent    string `json:"agent,omitempty" jsonschema:"only this agent's: an id or a name"`
	Category string `json:"category,omitempty" jsonschema:"only those of this category, such as tool_error"`
	Offset   uint   `json:"offset,omitempty" jsonschema:"the next_offset of an earlier reply"`
}

func listProblems(ctx context.Context, fleet memory.Fleet, in listInput) (any, error) {
	list, err := fleet.Problems(ctx, memory.ProblemFilter{Agent: in.Agent, Category: in.Category, Page: memory.Page{Limit: problemsAtOnce, Offset: int(in.Offset)}})
	if err != nil {
		return nil, err
	}
	reply := struct {
		memory.ProblemList
		Names map[string]string `json:"agent_names"`
		// Examples holds trace ids for get_evidence, by problem.
		Examples map[string][]string `json:"example_runs"`
	}{list, map[string]string{}, nil}
	names, err := fleet.AgentLabels(ctx)
	if err != nil {
		return nil, err
	}
	if reply.Examples, err = fleet.ExampleTraces(ctx, list.IDs(), in.Agent); err != nil {
		return nil, err
	}
	for i, p := range list.Problems {
		list.Problems[i].Wording = display.Cap(p.Wording, mostTextBytes)
		for _, id := range p.Agents {
			reply.Names[id] = names[id]
		}
	}
	return reply, nil
}

type subject struct {
	Problem string `json:"problem" jsonschema:"the id of a problem in the memory, or what goes wrong in words, with the tool and the error"`
	Agent   string `json:"agent,omitempty" jsonschema:"the agent that has the problem: an id or a name"`
}

func recommendFix(ctx context.Context, fleet memory.Fleet, in subject) (any, error) {
	analysis, err := fleet.AnalyzeNamed(ctx, in.Problem, in.Agent)
	weighed := len(analysis.Evidence)
	analysis.Evidence, analysis.Similar = analysis.Evidence[:min(weighed, latestAttempts)], analysis.Similar[:min(len(analysis.Similar), closestIncidents)]
	for i := range analysis.Evidence {
		e := &analysis.Evidence[i]
		e.Cause, e.Notes = display.Cap(e.Cause, mostTextBytes), display.Cap(e.Notes, mostTextBytes)
	}
	analysis.Searched.Wording = display.Cap(analysis.Searched.Wording, mostTextBytes)
	return struct {
		memory.Analysis
		Weighed int `json:"attempts_weighed"`
	}{analysis, weighed}, err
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
	report := entity.Report{Fix: in.Fix, Kind: in.Kind, Outcome: entity.Outcome(in.Outcome), Cause: in.Cause, Notes: in.Notes, Minutes: in.Minutes, Version: in.Version}
	attempt, _, err := fleet.RecordNamed(ctx, in.Problem, memory.NewAttempt{Agent: in.Agent, Report: report, Key: in.Key})
	return attempt, err
}
