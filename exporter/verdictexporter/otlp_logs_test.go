package verdictexporter

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/plog/plogotlp"
)

func toOTLPLogs(url string) string { return "otlp_logs: {endpoint: '" + url + "'}" }

func TestLogRecordHoldsTheVerdict(t *testing.T) {
	s, v := serve(t), failed(1)
	start(t, toOTLPLogs(s.URL)+noQueue).export(v, failed(2, healthy))
	got := plogotlp.NewExportRequest()
	require.NoError(t, got.UnmarshalProto([]byte(s.await(t, 1)[0].body)))
	require.Equal(t, 2, got.Logs().LogRecordCount())

	resourceLogs := got.Logs().ResourceLogs().At(0)
	assert.Equal(t, "test", resourceLogs.Resource().Attributes().AsRaw()["deployment.environment.name"])
	log := resourceLogs.ScopeLogs().At(0).LogRecords().At(0)
	assert.Equal(t, linesOf(t, v), log.Body().Str()+"\n")
	assert.Equal(t, v.TraceID, log.TraceID().String())
	assert.Equal(t, v.SpanID, log.SpanID().String())
	assert.Equal(t, v.Time, log.Timestamp().AsTime())
	assert.Equal(t, plog.SeverityNumberError, log.SeverityNumber())
	assert.Equal(t, "bad_argument", log.Attributes().AsRaw()["root_cause.category"])
	assert.Contains(t, log.Attributes().AsRaw()["log.record.uid"], v.TraceID+"-0-")
	assert.Equal(t, "INFO", got.Logs().ResourceLogs().At(1).ScopeLogs().At(0).LogRecords().At(0).SeverityText())
}

func TestEndpointMayBeTheBaseOrTheFullURL(t *testing.T) {
	for path, want := range map[string]string{"": "/v1/logs", "/": "/v1/logs", "/v1/logs": "/v1/logs", "/otlp/?a=b": "/otlp/v1/logs"} {
		s := serve(t)
		start(t, toOTLPLogs(s.URL+path)+noQueue).export(failed(1))
		assert.Equal(t, want, s.await(t, 1)[0].path)
	}
}

func TestOTLPRetriesOnlyWhatTheProtocolAllows(t *testing.T) {
	s := serve(t, reply(http.StatusTooManyRequests, ""), reply(http.StatusBadGateway, ""), reply(http.StatusServiceUnavailable, ""),
		reply(http.StatusGatewayTimeout, ""), reply(http.StatusInternalServerError, ""))
	e := start(t, toOTLPLogs(s.URL)+quickRetry)
	e.export(failed(1))
	e.awaitLog("Dropping data")
	assert.Len(t, s.seen(), 5)
}

func TestPartialSuccessIsLoggedAndNotRetried(t *testing.T) {
	response := plogotlp.NewExportResponse()
	response.PartialSuccess().SetRejectedLogRecords(1)
	response.PartialSuccess().SetErrorMessage("too old")
	body, err := response.MarshalProto()
	require.NoError(t, err)
	e := start(t, toOTLPLogs(serve(t, reply(http.StatusOK, string(body))).URL)+noQueue)
	e.export(failed(1))
	assert.Contains(t, e.logged(), "too old")
}

func TestRequestThatIsTooLargeIsHalved(t *testing.T) {
	s := serve(t, reply(http.StatusRequestEntityTooLarge, ""))
	start(t, toOTLPLogs(s.URL)+noQueue).export(failedRuns(4)...)
	var counts []int
	for _, r := range s.seen() {
		got := plogotlp.NewExportRequest()
		require.NoError(t, got.UnmarshalProto([]byte(r.body)))
		counts = append(counts, got.Logs().LogRecordCount())
	}
	assert.Equal(t, []int{4, 2, 2}, counts)
}
