// Command demo sends four runs of a small agent to the Collector, and prints the verdicts that its exporter sent.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/culprit/culprit/internal/report"
	"github.com/culprit/culprit/internal/verdict"
)

func main() {
	binary := flag.String("collector", "../../bin/otelcol-culprit", "the Collector to run")
	withMemory := flag.Bool("memory", false, "show the memory of fixes")
	flag.Parse()
	show := demo
	if *withMemory {
		show = demoMemory
	}
	if err := show(*binary, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func demo(binary string, out io.Writer) error {
	return withCollector(binary, nil, func(ctx context.Context, c *collector) error { return showVerdicts(ctx, c, out) })
}

func showVerdicts(ctx context.Context, collector *collector, out io.Writer) error {
	verdicts, err := collector.diagnose(ctx, scripts...)
	if err != nil {
		return err
	}
	slices.SortFunc(verdicts, func(a, b verdict.Verdict) int { return a.Time.Compare(b.Time) })
	printer := report.NewPrinter(out, report.WantsColour(out))
	for i, script := range scripts {
		fmt.Fprintf(out, "# %s\n", script.title)
		printer.Verdict(&verdicts[i], nil)
	}
	return nil
}

func runAgents(ctx context.Context, endpoint string, scripts ...script) error {
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL("http://"+endpoint+"/v1/traces"))
	if err != nil {
		return err
	}
	provider := sdktrace.NewTracerProvider(
		sdktrace.WithBatcher(exporter), sdktrace.WithSampler(sdktrace.AlwaysSample()),
		sdktrace.WithResource(resource.NewSchemaless(attribute.String("service.name", "assistant"))),
	)
	for _, script := range scripts {
		agent{provider.Tracer("demo"), scripted(script.replies)}.run(ctx, question)
	}
	return provider.Shutdown(ctx)
}
