package eval

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/culprit/culprit/internal/run"
)

// Label is what is known of one run. Other fields of its line are ignored.
type Label struct {
	TraceID string `json:"trace_id"`
	Failed  *bool  `json:"failed"`
	// Causes are the spans that it is right to blame: nil if unknown, empty if the step at fault has no span.
	Causes       []string `json:"root_cause_span_ids"`
	Hallucinated *bool    `json:"hallucinated"`
	// TaskID keeps runs in one fold. It may be a string or a number.
	TaskID   any    `json:"task_id"`
	TaskType string `json:"task_type"`
	// File and LogsFile hold the run, if it is to be read apart from the set's other files.
	File     string `json:"file"`
	LogsFile string `json:"logs_file"`

	line int
}

const maxLabelBytes = 16 << 20

func readLabels(path string) (labels []Label, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLabelBytes)
	seen := map[[2]string]int{}
	for line := 1; lines.Scan(); line++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		label := Label{line: line}
		if err := label.parse(lines.Bytes()); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, line, err)
		}
		key := [2]string{label.File, label.TraceID}
		if seen[key] > 0 {
			return nil, fmt.Errorf("%s:%d: trace %s is already labelled on line %d", path, line, label.TraceID, seen[key])
		}
		seen[key], labels = line, append(labels, label)
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return nil, fmt.Errorf("%s has a line of more than 16 MiB", path)
	} else if err != nil {
		return nil, err
	}
	if len(labels) == 0 {
		return nil, fmt.Errorf("%s holds no label", path)
	}
	return labels, nil
}

func (l *Label) parse(line []byte) (err error) {
	var wrongType *json.UnmarshalTypeError
	if err = json.Unmarshal(line, l); errors.As(err, &wrongType) && wrongType.Field != "" {
		return fmt.Errorf(`%s cannot be a JSON %s; a label looks like {"trace_id": "…", "failed": true, "root_cause_span_ids": ["…"]}`, wrongType.Field, wrongType.Value)
	} else if err != nil {
		return fmt.Errorf("each line must be one JSON object: %w", err)
	}
	if l.TraceID, err = canonicalID(l.TraceID, len(run.TraceID{})); err != nil {
		return fmt.Errorf("trace_id %w", err)
	}
	for i, id := range l.Causes {
		if l.Causes[i], err = canonicalID(id, len(run.SpanID{})); err != nil {
			return fmt.Errorf("each of root_cause_span_ids %w", err)
		}
	}
	switch {
	case l.Failed == nil && (l.Hallucinated == nil || l.Causes != nil):
		return errors.New(`the label needs "failed": true or false`)
	case len(l.Causes) > 0 && !*l.Failed:
		return errors.New("a run that did not fail has no root_cause_span_ids")
	}
	return nil
}

// canonicalID takes an id as trace viewers show it: in either case, perhaps with 0x or without its leading zeros.
func canonicalID(id string, size int) (string, error) {
	digits := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(id)), "0x")
	padded := strings.Repeat("0", max(0, 2*size-len(digits))) + digits
	if decoded, err := hex.DecodeString(padded); err != nil || digits == "" || len(decoded) != size {
		return "", fmt.Errorf("must be %d hex digits, not %.80q", 2*size, id)
	}
	return padded, nil
}

func (l *Label) hasCause() bool { return l.Failed != nil && *l.Failed && l.Causes != nil }

// accepts reports whether it is right to blame the span. The empty id stands for a step that was not recorded.
func (l *Label) accepts(spanID string) bool {
	return slices.Contains(l.Causes, spanID) || (len(l.Causes) == 0 && spanID == "")
}
