package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// This file is all that an agent's harness needs for early warning.

type warning struct {
	Step           int
	Evidence, Note string
}

// lookout asks the Collector whether one run has walked into a trap.
type lookout struct {
	provider *sdktrace.TracerProvider
	// memory is the URL of the root_cause_memory extension.
	memory string
	seen   int
}

// check returns the warnings that are new. Call it after a tool that changes something.
func (l *lookout) check(ctx context.Context) ([]warning, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	// Left to itself, the SDK would keep the tool's span for up to five seconds.
	if err := l.provider.ForceFlush(ctx); err != nil {
		return nil, err
	}
	var reply struct{ Warnings []warning }
	if err := getJSON(ctx, fmt.Sprintf("%s/api/v1/runs/%s/warnings", l.memory, trace.SpanContextFromContext(ctx).TraceID()), &reply); err != nil {
		return nil, err
	}
	fresh := reply.Warnings[min(l.seen, len(reply.Warnings)):]
	l.seen += len(fresh)
	return fresh, nil
}

func getJSON(ctx context.Context, url string, into any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(into)
}
