package tracefile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// The tags of protobuf fields 1 and 2 when they hold messages.
const (
	firstFieldTag  = 0x0a
	secondFieldTag = 0x12
)

// isProtobuf cannot go by the first tag alone, which is also a newline; the second is never in text.
func isProtobuf(head []byte) bool {
	return len(head) > 0 && head[0] == firstFieldTag && bytes.IndexByte(head, secondFieldTag) > 0
}

// isLengthPrefixed recognises the file exporter's framing: four bytes of length, then a message.
func isLengthPrefixed(head []byte) bool {
	for bytes.HasPrefix(head, []byte{0, 0, 0, 0}) { // an empty request
		head = head[4:]
	}
	return len(head) > 4 && head[0] < '\t' &&
		(isProtobuf(head[4:]) || head[4] == '{' || bytes.HasPrefix(head[4:], zstdMagic))
}

func splitLengthPrefixed(in *bufio.Reader, emit func(document) bool) error {
	return splitMessages(in, emit, func() (prefix []byte, size uint64, err error) {
		var length uint32
		err = binary.Read(in, binary.BigEndian, &length)
		return nil, uint64(length), err
	})
}

// splitProtobuf makes a request of each resource, so a long or cut file is read as far as it goes.
func splitProtobuf(in *bufio.Reader, emit func(document) bool) error {
	return splitMessages(in, emit, func() (prefix []byte, size uint64, err error) {
		if tag, _ := in.ReadByte(); tag != firstFieldTag {
			return nil, 0, errors.New("not OTLP protobuf")
		}
		size, err = binary.ReadUvarint(in)
		return binary.AppendUvarint([]byte{firstFieldTag}, size), size, err
	})
}

func splitMessages(in *bufio.Reader, emit func(document) bool, header func() ([]byte, uint64, error)) error {
	for number := 1; ; number++ {
		if _, err := in.Peek(1); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		prefix, size, err := header()
		if err == nil && size > MaxDocumentBytes {
			err = errTooLarge
		}
		message := bytes.NewBuffer(prefix)
		if err == nil {
			message.Grow(int(min(size, aheadBytes)) + bytes.MinRead) // A damaged length must not claim much memory.
			_, err = io.CopyN(message, in, int64(size))
		}
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return fmt.Errorf("message %d: %w", number, err)
		}
		if !emit(document{data: message.Bytes(), message: number}) {
			return nil
		}
	}
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(MaxDocumentBytes))
})

func unpackMessage(data []byte) ([]byte, error) {
	if !bytes.HasPrefix(data, zstdMagic) {
		return data, nil
	}
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	data, err = decoder.DecodeAll(data, nil)
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return nil, errTooLarge
	}
	return data, err
}

// decodeProtobuf tries each signal, since a message does not name its own. Their records differ in wire types.
func decodeProtobuf(data []byte, into *Batch) error {
	traces, err := (&ptrace.ProtoUnmarshaler{}).UnmarshalTraces(data)
	if err == nil {
		if err = dropSpansWithoutIDs(traces); err == nil || traces.SpanCount() > 0 {
			into.Traces = traces
			return err
		}
	}
	if logs, logsErr := (&plog.ProtoUnmarshaler{}).UnmarshalLogs(data); logsErr == nil {
		into.Logs = logs
		return nil
	}
	if metrics, metricsErr := (&pmetric.ProtoUnmarshaler{}).UnmarshalMetrics(data); metricsErr == nil && metrics.DataPointCount() > 0 {
		return nil
	}
	return fmt.Errorf("not valid OTLP protobuf: %w", err)
}
