// Package tracefile reads the files that people keep traces in, and turns them into pdata.
//
// A file's format comes from its content. Reading has three stages: a file is cut into documents
// (source.go, split.go, proto.go), the documents are decoded on all cores (pipeline.go, decode.go), and
// the results are handed over in file order (report.go).
package tracefile

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

const (
	// MaxDocumentBytes bounds one JSON object or protobuf message, after decompression. A file may hold any number.
	MaxDocumentBytes = 512 << 20
	// MaxDepth bounds the nesting of one JSON document. For protobuf, pdata has a limit of its own.
	MaxDepth = 500
)

// ErrNoTraces is in the chain of the error for an input that holds neither spans nor log records.
var ErrNoTraces = errors.New("no traces found")

var (
	errTooLarge = fmt.Errorf("one document is over the limit of %d MiB; export fewer traces at a time", MaxDocumentBytes>>20)
	errTooDeep  = fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
)

// Batch is the content of one document, and belongs to the caller. Both fields are always valid, even
// beside an error, and either may be empty.
type Batch struct {
	Traces ptrace.Traces
	Logs   plog.Logs
}

func newBatch() Batch { return Batch{Traces: ptrace.NewTraces(), Logs: plog.NewLogs()} }

func (b Batch) empty() bool { return b.Traces.SpanCount() == 0 && b.Logs.LogRecordCount() == 0 }

func (b Batch) moveTo(other Batch) {
	b.Traces.ResourceSpans().MoveAndAppendTo(other.Traces.ResourceSpans())
	b.Logs.ResourceLogs().MoveAndAppendTo(other.Logs.ResourceLogs())
}

// Error says which part of the input was lost, and why.
type Error struct {
	File  string
	Line  int // from 1; 0 when the cause is the whole file, or the file is binary
	Cause error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Cause)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }

// Options adjusts Read. The zero value works for files and folders.
type Options struct {
	// Stdin is what the path "-" reads.
	Stdin io.Reader
	// Progress is called between batches, on the caller's goroutine, with bytes as they are on disk.
	// The total is 0 when it cannot be known, as for a pipe.
	Progress func(doneBytes, totalBytes int64)
}

// Read yields the spans and log records of files, folders and "-", in order. Each error is an *Error and
// comes with an empty batch; reading goes on after it.
func Read(paths []string, opts Options) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		read(listSources(paths, opts.Stdin), opts.Progress, yield)
	}
}

// Decode is Read for one stream, such as an HTTP response, which errors call name.
func Decode(name string, r io.Reader) iter.Seq2[Batch, error] { return DecodeWithin(name, r, 0) }

// DecodeWithin is Decode for a stream that may unpack to at most maxBytes. Past that, the error is an *http.MaxBytesError.
func DecodeWithin(name string, r io.Reader, maxBytes int64) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		read([]source{{name: name, reader: r, size: unknownSize, maxBytes: maxBytes}}, nil, yield)
	}
}

// DecodeAll gathers one stream into one batch. The batch holds all that could be read, even beside an error.
func DecodeAll(name string, r io.Reader) (Batch, error) {
	all := newBatch()
	var errs []error
	for batch, err := range Decode(name, r) {
		if err != nil {
			errs = append(errs, err)
		}
		batch.moveTo(all)
	}
	return all, errors.Join(errs...)
}
