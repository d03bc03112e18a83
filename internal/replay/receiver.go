package replay

import (
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"

	"go.opentelemetry.io/collector/pdata/plog/plogotlp"
	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"
	"google.golang.org/grpc"
	_ "google.golang.org/grpc/encoding/gzip" // Exporters may compress.

	"github.com/culprit/culprit/internal/offline"
	"github.com/culprit/culprit/internal/run"
)

const maxBodyBytes = 256 << 20

// receiver takes an agent's spans and log records, over OTLP/HTTP or OTLP/gRPC on one port.
type receiver struct {
	mu   sync.Mutex
	pool *offline.Pool
}

func newReceiver(p *offline.Pool) *receiver { return &receiver{pool: p} }

func (r *receiver) register(mux *http.ServeMux) {
	traces, logs := &traceService{receiver: r}, &logService{receiver: r}
	mux.Handle("POST /v1/traces", overHTTP(ptraceotlp.NewExportRequest, traces.Export))
	mux.Handle("POST /v1/logs", overHTTP(plogotlp.NewExportRequest, logs.Export))
	mux.HandleFunc("POST /v1/metrics", func(http.ResponseWriter, *http.Request) {})

	server := grpc.NewServer(grpc.MaxRecvMsgSize(maxBodyBytes))
	ptraceotlp.RegisterGRPCServer(server, traces)
	plogotlp.RegisterGRPCServer(server, logs)
	mux.Handle("POST /opentelemetry.proto.collector.trace.v1.TraceService/", server)
	mux.Handle("POST /opentelemetry.proto.collector.logs.v1.LogsService/", server)
}

func (r *receiver) runs() (runs []*run.Run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, result := range r.pool.Runs() {
		runs = append(runs, result.Run)
	}
	return runs
}

type traceService struct {
	ptraceotlp.UnimplementedGRPCServer
	*receiver
}

func (s *traceService) Export(_ context.Context, request ptraceotlp.ExportRequest) (ptraceotlp.ExportResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pool.AddTraces(request.Traces())
	return ptraceotlp.NewExportResponse(), nil
}

type logService struct {
	plogotlp.UnimplementedGRPCServer
	*receiver
}

func (s *logService) Export(_ context.Context, request plogotlp.ExportRequest) (plogotlp.ExportResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pool.AddLogs(request.Logs())
	return plogotlp.NewExportResponse(), nil
}

type exportRequest interface {
	UnmarshalProto([]byte) error
	UnmarshalJSON([]byte) error
}

func overHTTP[Request exportRequest, Response any](empty func() Request, export func(context.Context, Request) (Response, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request := empty()
		unmarshal, kind, success := request.UnmarshalProto, "application/x-protobuf", ""
		if strings.Contains(r.Header.Get("Content-Type"), "json") {
			unmarshal, kind, success = request.UnmarshalJSON, "application/json", "{}"
		}
		body, err := readBody(w, r)
		if err == nil {
			err = unmarshal(body)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		_, _ = export(r.Context(), request) // Neither service fails.
		w.Header().Set("Content-Type", kind)
		_, _ = io.WriteString(w, success)
	}
}

func readBody(w http.ResponseWriter, r *http.Request) (_ []byte, err error) {
	body := r.Body
	if r.Header.Get("Content-Encoding") == "gzip" {
		if body, err = gzip.NewReader(body); err != nil {
			return nil, err
		}
	}
	return io.ReadAll(http.MaxBytesReader(w, body, maxBodyBytes))
}
