package main

import (
	"context"
	"fmt"
	"io"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
)

// agent is a tool loop that adds each warning's note to its conversation, if it has a lookout.
type agent struct {
	tracer  trace.Tracer
	model   model
	lookout *lookout
	log     io.Writer
}

func (a *agent) run(ctx context.Context) {
	ctx, span := a.start(ctx, "invoke_agent", "clerk", attribute.String("gen_ai.agent.name", "clerk"), attribute.String("test.case.name", "move a delivery"))
	defer span.End()
	var world shop
	for tool := a.chat(ctx, request); tool != ""; {
		_, call := a.start(ctx, "execute_tool", tool, attribute.String("gen_ai.tool.name", tool), attribute.String("gen_ai.tool.call.arguments", argumentsOf(tool)))
		result, changes := world.call(tool)
		call.SetAttributes(attribute.String("gen_ai.tool.call.result", result))
		call.End()
		fmt.Fprintln(a.log, "  calls", tool)

		note := ""
		if changes && a.lookout != nil {
			note = a.heed(ctx)
		}
		tool = a.chat(ctx, note)
	}
	label := "fail"
	if world.satisfied() {
		label = "pass"
	}
	span.AddEvent("gen_ai.evaluation.result", trace.WithAttributes(
		attribute.String("gen_ai.evaluation.name", "delivery_moved"), attribute.String("gen_ai.evaluation.score.label", label)))
	fmt.Fprintln(a.log, "  result:", label)
}

// heed never stops the run: an agent must work without its Collector.
func (a *agent) heed(ctx context.Context) (note string) {
	warnings, err := a.lookout.check(ctx)
	if err != nil {
		fmt.Fprintln(a.log, "  could not ask for warnings:", err)
	}
	for _, w := range warnings {
		note = w.Note
		fmt.Fprintf(a.log, "  WARNING: %s\n\n%s\n\n", w.Evidence, note)
	}
	return note
}

func (a *agent) chat(ctx context.Context, userSaid string) (tool string) {
	_, span := a.start(ctx, "chat", a.model.name, attribute.String("gen_ai.request.model", a.model.name))
	defer span.End()
	return a.model.next(userSaid)
}

func (a *agent) start(ctx context.Context, operation, subject string, attributes ...attribute.KeyValue) (context.Context, trace.Span) {
	return a.tracer.Start(ctx, operation+" "+subject, trace.WithAttributes(append(attributes, attribute.String("gen_ai.operation.name", operation))...))
}
