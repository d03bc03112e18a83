package judgeextension

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/culprit/culprit/extension/judgeextension/internal/metadata"
	"github.com/culprit/culprit/internal/judge/queue"
	"github.com/culprit/culprit/internal/llm"
)

// telemetry is a queue.Monitor. It counts everything, and logs each kind of trouble once a minute.
type telemetry struct {
	builder *metadata.TelemetryBuilder
	logger  *zap.Logger
}

func newTelemetry(builder *metadata.TelemetryBuilder, logger *zap.Logger) *telemetry {
	return &telemetry{builder, logger.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core {
		return zapcore.NewSamplerWithOptions(core, time.Minute, 1, 0)
	}))}
}

func (t *telemetry) Called(result queue.Result, usage llm.Usage, err error) {
	add(t.builder.ExtensionRootCauseJudgeCalls, 1, "result", string(result))
	add(t.builder.ExtensionRootCauseJudgeTokens, usage.InputTokens, "direction", "input")
	add(t.builder.ExtensionRootCauseJudgeTokens, usage.OutputTokens, "direction", "output")
	if err != nil && result != queue.NoStep {
		t.logger.Warn("A call to the judge ended as "+string(result)+"; the rules' verdict stands", zap.Error(err))
	}
}

var skipWarnings = map[queue.Skip]string{
	queue.SkipQueueFull:   "Runs go unjudged: they do not fit in max_queue_mib",
	queue.SkipMaxWait:     "Runs go unjudged: they waited for max_wait; raise calls_per_minute or concurrency",
	queue.SkipTokenBudget: "Runs go unjudged: too little of tokens_per_day is left until midnight UTC",
	queue.SkipPanic:       "Judging a run panicked; the rules' verdict stands",
}

func (t *telemetry) Skipped(reason queue.Skip, err error) {
	add(t.builder.ExtensionRootCauseJudgeSkips, 1, "reason", string(reason))
	if warning := skipWarnings[reason]; warning != "" {
		t.logger.Warn(warning, zap.Error(err))
	}
}

func add(counter metric.Int64Counter, n int, key, value string) {
	counter.Add(context.Background(), int64(n), metric.WithAttributes(attribute.String(key, value)))
}
