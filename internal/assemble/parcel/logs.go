package parcel

import (
	"fmt"

	"github.com/klauspost/compress/s2"
	"go.opentelemetry.io/collector/pdata/plog"
)

// PackLogs encodes a copy of records, without their resources and without those that are nested too deep.
// It returns nil if none is left.
func PackLogs(records []plog.LogRecord) []byte {
	logs := plog.NewLogs()
	copies := logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords()
	for _, record := range records {
		if !TooDeep(record.Body()) && shallow(record.Attributes(), MaxDepth) {
			record.CopyTo(copies.AppendEmpty())
		}
	}
	if copies.Len() == 0 {
		return nil
	}
	plain, _ := new(plog.ProtoMarshaler).MarshalLogs(logs) // It has no way to fail.
	return Compress(nil, plain)
}

// ParseLogs is the inverse of PackLogs. There is at least one record.
func ParseLogs(data []byte) (plog.Logs, error) {
	plain, err := s2.Decode(nil, data)
	if err != nil {
		return plog.Logs{}, fmt.Errorf("%w: %w", errMalformed, err)
	}
	logs, err := new(plog.ProtoUnmarshaler).UnmarshalLogs(plain)
	if err != nil || logs.LogRecordCount() == 0 {
		return plog.Logs{}, errMalformed
	}
	return logs, nil
}
