package backfill

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"

	"github.com/culprit/culprit/internal/offline"
)

// Sender sends verdict spans by OTLP/HTTP.
type Sender struct{ client *Client }

// NewSender sends to the client's URL, with /v1/traces added unless it ends so.
func NewSender(client *Client) *Sender { return &Sender{client} }

func (s *Sender) send(ctx context.Context, results []offline.Result, rejected func(spans int, why error)) error {
	// Well under the 4 MiB that a gRPC hop further on takes by default.
	const fullBytes = 1 << 20
	batch, size := ptrace.NewTraces(), 0
	for i := range results {
		results[i].AddSpan(batch)
		size += new(ptrace.ProtoMarshaler).ResourceSpansSize(batch.ResourceSpans().At(batch.ResourceSpans().Len() - 1))
		if size < fullBytes && i < len(results)-1 {
			continue
		}
		if err := s.post(ctx, batch, rejected); err != nil {
			return err
		}
		batch, size = ptrace.NewTraces(), 0
	}
	return nil
}

func (s *Sender) post(ctx context.Context, batch ptrace.Traces, rejected func(spans int, why error)) error {
	const path, grpcPort = "/v1/traces", "4317"
	body, err := ptraceotlp.NewExportRequestFromTraces(batch).MarshalProto()
	if err != nil {
		return err
	}
	target := *s.client.base
	target.Path = strings.TrimSuffix(strings.TrimRight(target.Path, "/"), path) + path
	reply, err := s.client.do(ctx, http.MethodPost, &target, body)
	if errors.Is(err, errUnavailable) && target.Port() == grpcPort {
		return fmt.Errorf("%w; that is the usual port of OTLP/gRPC, and that of OTLP/HTTP is 4318", err)
	} else if err != nil {
		return err
	}
	// Some receivers answer with no OTLP message, and then the status is all there is to go by.
	if response := ptraceotlp.NewExportResponse(); response.UnmarshalProto(reply) == nil {
		if n := int(response.PartialSuccess().RejectedSpans()); n > 0 {
			why := s.client.quote(response.PartialSuccess().ErrorMessage())
			rejected(n, fmt.Errorf("%s rejected %d of %d verdicts: %s", s.client.name, n, batch.SpanCount(), why))
		}
	}
	return nil
}
