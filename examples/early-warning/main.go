// Command early-warning teaches a Collector a trap, and then runs an agent that is warned out of it.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

func main() {
	otlp := flag.String("otlp", "http://localhost:4318", "the Collector's OTLP/HTTP receiver")
	memory := flag.String("memory", "http://localhost:4380", "its root_cause_memory extension")
	flag.Parse()
	if err := show(context.Background(), *otlp, *memory, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "early-warning:", err)
		os.Exit(1)
	}
}

func show(ctx context.Context, otlp, memory string, out io.Writer) error {
	const lessons = 12
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(otlp+"/v1/traces"))
	if err != nil {
		return err
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(resource.NewSchemaless(attribute.String("service.name", "shop"))))
	tracer := provider.Tracer("early-warning")

	fmt.Fprintf(out, "# %d runs for the Collector to learn from\n", lessons)
	for i := range lessons {
		(&agent{tracer: tracer, model: []model{careful, hasty}[i%2], log: io.Discard}).run(ctx)
	}
	if err := provider.ForceFlush(ctx); err != nil {
		return err
	}
	if err := awaitLandscape(ctx, memory, lessons); err != nil {
		return err
	}

	fmt.Fprintln(out, "# The hasty model, in a harness that asks for warnings")
	(&agent{tracer, hasty, &lookout{provider: provider, memory: memory}, out}).run(ctx)
	fmt.Fprintln(out, "# The careful model, in the same harness")
	(&agent{tracer, careful, &lookout{provider: provider, memory: memory}, out}).run(ctx)
	fmt.Fprintln(out, "# The hasty model, left alone")
	(&agent{tracer, hasty, nil, out}).run(ctx)
	fmt.Fprintf(out, "# The map is at %s/landscapes\n", memory)
	return provider.Shutdown(ctx)
}

func awaitLandscape(ctx context.Context, memory string, runs int) error {
	for {
		var report struct{ Runs int }
		if err := getJSON(ctx, memory+"/api/v1/landscapes", &report); err != nil || report.Runs >= runs {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}
