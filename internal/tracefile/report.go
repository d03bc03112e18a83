package tracefile

import (
	"errors"
	"fmt"
	"io"
)

// maxErrors bounds the messages about one file; the rest are counted.
const maxErrors = 20

// reporter hands results to the caller and decides which faults are worth a message. Text that is no trace
// is a fault in JSON lines, but expected in console output and in a folder's other files, so it is held
// until the file shows what it is.
type reporter struct {
	yield      func(Batch, error) bool
	file       fileState
	folderUsed bool // a file of the current folder gave a batch or an error
}

type fileState struct {
	hasData, console bool
	held             []*Error // the first strays
	strays           int
	errors           int
}

// take reports whether the caller wants more.
func (r *reporter) take(j *job) bool {
	if j.last {
		return r.finish(j.source, j.err)
	}
	if j.batch != (Batch{}) && !j.batch.empty() {
		r.file.hasData = true
		r.file.console = r.file.console || j.console
		if !r.release() || !r.yield(j.batch, nil) {
			return false
		}
	}
	if j.err == nil {
		return true
	}
	err := &Error{File: j.source.name, Line: j.line, Cause: j.err}
	if j.message > 0 {
		err.Cause = fmt.Errorf("message %d: %w", j.message, j.err)
	}
	if !j.stray {
		return r.fail(err)
	}
	if r.file.strays++; len(r.file.held) < maxErrors {
		r.file.held = append(r.file.held, err)
	}
	return !r.file.hasData || r.release()
}

func (r *reporter) release() bool {
	held, strays := r.file.held, r.file.strays
	r.file.held, r.file.strays = nil, 0
	if r.file.console {
		return true
	}
	for _, err := range held {
		if !r.fail(err) {
			return false
		}
	}
	r.file.errors += strays - len(held)
	return true
}

func (r *reporter) fail(err *Error) bool {
	r.file.errors++
	return r.file.errors > maxErrors || r.yield(newBatch(), err)
}

func (r *reporter) finish(src *source, readErr error) bool {
	file := r.file
	used := file.hasData || file.errors > 0 || readErr != nil || src.folder && r.folderUsed
	r.file, r.folderUsed = fileState{}, src.found && (used || r.folderUsed)

	fail := func(line int, cause error) bool {
		return r.yield(newBatch(), &Error{File: src.name, Line: line, Cause: cause})
	}
	if file.errors > maxErrors && !fail(0, fmt.Errorf("%d more parts could not be read", file.errors-maxErrors)) {
		return false
	}
	switch {
	case errors.Is(readErr, io.ErrUnexpectedEOF):
		return fail(0, fmt.Errorf("the file is cut off: %w", readErr))
	case readErr != nil:
		return fail(0, readErr)
	case used || src.found:
		return true
	case len(file.held) > 0:
		return fail(file.held[0].Line, fmt.Errorf("%w: %w", ErrNoTraces, file.held[0].Cause))
	default:
		return fail(0, ErrNoTraces)
	}
}
