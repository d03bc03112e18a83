package verdictexporter

import (
	"context"
	"encoding/hex"
	"net/http"
	"strings"
	"time"

	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/plog/plogotlp"
	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/retry"
	"github.com/culprit/culprit/internal/secret"
	"github.com/culprit/culprit/internal/verdict"
)

const logEventName = "root_cause.verdict"

// otlpLogs sends each record as a log record over OTLP/HTTP.
type otlpLogs struct{ *poster }

func newOTLPLogs(p *poster) *otlpLogs {
	p.endPathWith("/v1/logs")
	p.retryable = retry.AllowedByOTLP
	return &otlpLogs{p}
}

// maxRecords keeps a request of the largest verdicts under the 20 MiB that a Collector takes.
func (*otlpLogs) maxRecords() int { return 50 }

func (o *otlpLogs) send(ctx context.Context, records []record) error {
	logs := plog.NewLogs()
	for i := range records {
		if err := appendLog(logs, &records[i]); err != nil {
			return consumererror.NewPermanent(err)
		}
	}
	body, err := plogotlp.NewExportRequestFromLogs(logs).MarshalProto()
	if err != nil {
		return consumererror.NewPermanent(err)
	}
	reply, err := o.post(ctx, http.Header{"Content-Type": {"application/x-protobuf"}}, body)
	if err != nil {
		return err
	}
	// A partial success must not be retried, and does not say which records were rejected.
	response := plogotlp.NewExportResponse()
	if response.UnmarshalProto(reply) == nil && response.PartialSuccess().RejectedLogRecords() > 0 {
		o.telemetry.Logger.Error("The OTLP endpoint rejected some verdicts.",
			zap.Int64("verdicts", response.PartialSuccess().RejectedLogRecords()),
			zap.String("reason", new(secret.Masker).Quote(response.PartialSuccess().ErrorMessage(), verdict.MaxSummaryBytes)))
	}
	return nil
}

func appendLog(logs plog.Logs, r *record) error {
	var body strings.Builder
	if err := r.WriteJSON(&body); err != nil {
		return err
	}
	resourceLogs := logs.ResourceLogs().AppendEmpty()
	r.resource.CopyTo(resourceLogs.Resource())
	scopeLogs := resourceLogs.ScopeLogs().AppendEmpty()
	scopeLogs.Scope().SetName(verdict.ScopeName)

	log := scopeLogs.LogRecords().AppendEmpty()
	log.SetEventName(logEventName)
	log.SetTimestamp(pcommon.NewTimestampFromTime(r.Time))
	log.SetObservedTimestamp(pcommon.NewTimestampFromTime(time.Now()))
	log.SetSeverityNumber(severityOf(r.Outcome))
	log.SetSeverityText(strings.ToUpper(log.SeverityNumber().String()))
	log.Body().SetStr(strings.TrimSuffix(body.String(), "\n"))

	var traceID pcommon.TraceID
	var spanID pcommon.SpanID
	_, _ = hex.Decode(traceID[:], []byte(r.TraceID)) // Both were encoded from a span's ids.
	_, _ = hex.Decode(spanID[:], []byte(r.SpanID))
	log.SetTraceID(traceID)
	log.SetSpanID(spanID)

	attrs := log.Attributes()
	attrs.PutStr("log.record.uid", r.repeatKey())
	attrs.PutInt(verdict.AttrRevision, int64(r.Revision))
	for _, attr := range [][2]string{
		{verdict.AttrOutcome, string(r.Outcome)},
		{verdict.AttrFault, string(r.Fault)},
		{verdict.AttrCategory, r.Category},
		{verdict.AttrConfidence, string(r.Confidence)},
		{verdict.AttrProblem, r.Problem},
		{verdict.AttrAgent, r.Agent},
		{verdict.AttrSummary, r.Summary},
	} {
		if key, value := attr[0], attr[1]; value != "" {
			attrs.PutStr(key, value)
		}
	}
	return nil
}

func severityOf(outcome verdict.Outcome) plog.SeverityNumber {
	switch outcome {
	case verdict.OutcomeFailed:
		return plog.SeverityNumberError
	case verdict.OutcomeSuspect, verdict.OutcomeIncomplete:
		return plog.SeverityNumberWarn
	default:
		return plog.SeverityNumberInfo
	}
}
