package collectortest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// The paths of OTLP/HTTP.
const (
	TracesPath = "/v1/traces"
	LogsPath   = "/v1/logs"
)

// ErrRetry is in the chain of an error after which an OTLP sender tries again.
var ErrRetry = errors.New("not accepted for now")

var sender = &http.Client{Timeout: Timeout, Transport: &http.Transport{MaxIdleConnsPerHost: 16}}

// Marshal encodes traces as an OTLP request.
func Marshal(traces ptrace.Traces) []byte {
	body, _ := new(ptrace.ProtoMarshaler).MarshalTraces(traces) // It has no way to fail.
	return body
}

// Post makes one request, in protobuf unless header says otherwise. It is safe for concurrent use, across restarts too.
func (c *Collector) Post(path string, body []byte, header http.Header) error {
	p := c.process()
	select {
	case <-p.exited:
		return fmt.Errorf("%w: the Collector is not running", ErrRetry)
	default:
	}
	request, err := http.NewRequest(http.MethodPost, "http://"+p.http+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-protobuf")
	maps.Copy(request.Header, header)
	response, err := sender.Do(request)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrRetry, err)
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body) // The status says all that matters.
	switch response.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return fmt.Errorf("%w: %s: %q", ErrRetry, response.Status, reply)
	default:
		return fmt.Errorf("%s: %q", response.Status, reply)
	}
}

// Deliver is Post with retries, as an SDK makes them.
func (c *Collector) Deliver(path string, body []byte, header http.Header) error {
	for deadline := time.Now().Add(Timeout); ; time.Sleep(20 * time.Millisecond) {
		if err := c.Post(path, body, header); !errors.Is(err, ErrRetry) || time.Now().After(deadline) {
			return err
		}
	}
}

// MustSend delivers each batch in turn.
func (c *Collector) MustSend(batches ...ptrace.Traces) {
	c.tb.Helper()
	for _, traces := range batches {
		require.NoError(c.tb, c.Deliver(TracesPath, Marshal(traces), nil))
	}
}

// MustSendLogs delivers logs.
func (c *Collector) MustSendLogs(logs plog.Logs) {
	c.tb.Helper()
	body, err := new(plog.ProtoMarshaler).MarshalLogs(logs)
	require.NoError(c.tb, err)
	require.NoError(c.tb, c.Deliver(LogsPath, body, nil))
}
