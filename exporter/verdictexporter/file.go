package verdictexporter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer/consumererror"
)

// FileConfig configures the file destination.
type FileConfig struct {
	// Path names the file to which verdicts are appended, one JSON line each.
	Path string `mapstructure:"path"`
}

// Validate checks the path.
func (c *FileConfig) Validate() error {
	switch {
	case c.Path == "":
		return errors.New("path is required, such as verdicts.jsonl")
	case strings.HasPrefix(c.Path, "~/"):
		return errors.New("path: ~ is not expanded; write ${env:HOME}")
	default:
		return nil
	}
}

type file struct {
	path string
	mu   sync.Mutex
}

// start finds out at once whether the file can be written, and ends a line that a crash cut short.
func (f *file) start(context.Context, component.Host) error {
	if endsMidLine(f.path) {
		return f.append([]byte("\n"))
	}
	return f.append(nil)
}

func endsMidLine(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	in, err := os.Open(path)
	if err != nil {
		return false
	}
	defer in.Close()
	var last [1]byte
	_, err = in.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}

func (*file) maxRecords() int { return math.MaxInt32 }

func (f *file) send(_ context.Context, records []record) error {
	var lines bytes.Buffer
	for i := range records {
		if err := records[i].WriteJSON(&lines); err != nil {
			return consumererror.NewPermanent(err)
		}
	}
	return f.append(lines.Bytes())
}

// append opens the file anew each time, so that it can be rotated or removed with no signal to the Collector.
// Only the owner may read what it creates, since verdicts quote users.
func (f *file) append(lines []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return fmt.Errorf("file.path: %w", err)
	}
	out, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("file.path: %w", err)
	}
	written, err := out.Write(lines)
	if err != nil && written > 0 {
		err = errors.Join(err, takeBack(out, written))
	}
	return errors.Join(err, out.Close())
}

// takeBack removes the part of a write that fitted on a full disk, so that the retry neither repeats nor breaks a line.
func takeBack(out *os.File, written int) error {
	info, err := out.Stat()
	if err != nil {
		return err
	}
	return out.Truncate(info.Size() - int64(written))
}

func (*file) shutdown(context.Context) error { return nil }
