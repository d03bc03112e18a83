package assemble

import (
	"time"

	"go.opentelemetry.io/collector/consumer"
	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/dialect"
	"github.com/culprit/culprit/internal/judge"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// Settings are all that an Assembler depends on.
type Settings struct {
	// Hold makes agent spans wait for their verdict. Otherwise they pass at once, and batches are only read.
	Hold bool
	Timing
	MaxBytes     int
	MetadataKeys []string

	Reader *dialect.Reader
	// Diagnose is called concurrently.
	Diagnose func(*run.Run) verdict.Verdict
	Next     consumer.Traces
	Monitor  Monitor
	Logger   *zap.Logger

	// Judge may be set until Start.
	Judge judge.Judge
	// Memory may be set until Start. It advises on every verdict and is told of it, and Examine replaces Diagnose.
	Memory  exchange.Memory
	Examine func(*run.Run) (verdict.Verdict, diagnose.Detail)
	// Warner may be set until Start. Open runs are checked against its traps, and WarningSpans sends each warning on too.
	Warner       exchange.Warner
	WarningSpans bool
}

// Timing says when a run is complete, and for how long it can then be revised.
type Timing struct {
	RootWait, IdleTimeout, MaxAge, LateWindow time.Duration
}

// grace is how much longer than us a processor after us must wait, to find our verdict.
func (t Timing) grace() time.Duration { return t.RootWait + time.Second }

// Cut is why we ended a run that had not ended by itself. It is empty for one that had.
type Cut string

// The reasons for a cut.
const (
	CutMaxAge   Cut = "max_age"
	CutMemory   Cut = "memory"
	CutShutdown Cut = "shutdown"
)

// Limit names a bound that was hit.
type Limit string

// The limits.
const (
	// LimitContent is a run with content that was too large to read.
	LimitContent Limit = "content"
	// LimitLateWindow is a finished run that was evicted before its late window ended.
	LimitLateWindow Limit = "late_window"
	// LimitLogs is log records that were not joined, or were forgotten before their spans came, for want of room.
	LimitLogs Limit = "logs"
	// LimitHold is a trace's part of a request that passed at once, being too large for the buffer or nested too deep.
	LimitHold Limit = "hold"
	// LimitPassedSpans is the older half of the cache of passed roots and errors being dropped.
	LimitPassedSpans Limit = "passed_spans"
	// LimitDecidedTraces is the older half of the cache of traces with a final verdict being dropped.
	LimitDecidedTraces Limit = "decided_traces"
	// LimitTurns is a turn being forgotten, because its conversation has too many.
	LimitTurns Limit = "turns"
)

// JournalOperation is what the journal was doing when it failed.
type JournalOperation string

// The operations.
const (
	JournalRead   JournalOperation = "read"
	JournalWrite  JournalOperation = "write"
	JournalDelete JournalOperation = "delete"
)

// Monitor counts what an operator should be able to see. It is called concurrently, at times with the buffer
// locked, so it must be quick and must not call the Assembler.
type Monitor interface {
	Diagnosed(took time.Duration)
	Decided(*verdict.Verdict)
	ReleasedEarly(Cut)
	LimitHit(Limit)
	Panicked()
	JournalFailed(JournalOperation)
	Retried()
	// Refused spans were pushed back to their sender.
	Refused(spans int)
	// Dropped spans were refused for good by the next consumer.
	Dropped(spans int)
	// TooLate spans passed after their run's verdict had become final.
	TooLate(spans int)
}

// Usage is how full the buffer is.
type Usage struct {
	OpenRuns int
	// OpenBytes belong to runs that wait for more spans, LeavingBytes to those being diagnosed or delivered,
	// and FinishedBytes to those in their late window.
	OpenBytes, LeavingBytes, FinishedBytes int
}
