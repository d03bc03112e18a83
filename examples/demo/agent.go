package main

import (
	"context"
	"encoding/json"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

const instructions = "You book calls with advisers. Today is Monday 2026-03-09."

// message and part are the shapes that the OpenTelemetry GenAI conventions give to content.
type message struct {
	Role  string `json:"role"`
	Parts []part `json:"parts"`
}

type part struct {
	Type      string            `json:"type"`
	Content   string            `json:"content,omitempty"`
	ID        string            `json:"id,omitempty"`
	Name      string            `json:"name,omitempty"`
	Arguments map[string]string `json:"arguments,omitempty"`
	Response  string            `json:"response,omitempty"`
}

// agent is an ordinary tool loop with ordinary instrumentation. It knows nothing of Culprit.
type agent struct {
	tracer trace.Tracer
	model  func(history []message) part
}

func (a agent) run(ctx context.Context, question string) {
	ctx, span := a.tracer.Start(ctx, "invoke_agent scheduler", trace.WithAttributes(
		attribute.String("gen_ai.operation.name", "invoke_agent"),
		attribute.String("gen_ai.agent.name", "scheduler"),
	))
	defer span.End()
	history := []message{{"user", []part{{Type: "text", Content: question}}}}
	for {
		reply := a.chat(ctx, history)
		if reply.Type == "text" {
			return
		}
		result := part{Type: "tool_call_response", ID: reply.ID, Response: a.callTool(ctx, reply)}
		history = append(history, message{"assistant", []part{reply}}, message{"tool", []part{result}})
	}
}

func (a agent) chat(ctx context.Context, history []message) part {
	_, span := a.tracer.Start(ctx, "chat scripted")
	defer span.End()
	reply, finish := a.model(history), "stop"
	if reply.Type == "tool_call" {
		finish = "tool_call"
	}
	input := toJSON(history)
	span.SetAttributes(
		attribute.String("gen_ai.operation.name", "chat"),
		attribute.String("gen_ai.request.model", "scripted"),
		attribute.String("gen_ai.system_instructions", toJSON([]part{{Type: "text", Content: instructions}})),
		attribute.String("gen_ai.tool.definitions", toolDefinitions),
		attribute.String("gen_ai.input.messages", input),
		attribute.String("gen_ai.output.messages", toJSON([]message{{"assistant", []part{reply}}})),
		attribute.StringSlice("gen_ai.response.finish_reasons", []string{finish}),
		attribute.Int("gen_ai.usage.input_tokens", len(input)/4),
	)
	return reply
}

// callTool hands an error to the model, as frameworks do, so the run itself ends normally.
func (a agent) callTool(ctx context.Context, call part) string {
	_, span := a.tracer.Start(ctx, "execute_tool "+call.Name, trace.WithAttributes(
		attribute.String("gen_ai.operation.name", "execute_tool"),
		attribute.String("gen_ai.tool.name", call.Name),
		attribute.String("gen_ai.tool.call.id", call.ID),
		attribute.String("gen_ai.tool.call.arguments", toJSON(call.Arguments)),
	))
	defer span.End()
	result, err := tools[call.Name](call.Arguments)
	if err != nil {
		span.SetStatus(codes.Error, err.Error())
		return "Error: " + err.Error()
	}
	span.SetAttributes(attribute.String("gen_ai.tool.call.result", toJSON(result)))
	return toJSON(result)
}

func toJSON(value any) string {
	encoded, _ := json.Marshal(value) // Only strings and numbers come here.
	return string(encoded)
}
