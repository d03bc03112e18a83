package rootcauseprocessor

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.uber.org/zap"
)

// logsProcessor shows log records to the traces processor of the same id, and passes them on untouched.
type logsProcessor struct {
	logger  *zap.Logger
	shared  *shared
	next    consumer.Logs
	release func()
}

func (*logsProcessor) Capabilities() consumer.Capabilities { return consumer.Capabilities{} }

func (p *logsProcessor) Start(context.Context, component.Host) error {
	if p.shared.assembler == nil {
		p.logger.Warn("This processor is in no traces pipeline, so it has no spans to join log records to")
	}
	return nil
}

func (p *logsProcessor) ConsumeLogs(ctx context.Context, logs plog.Logs) error {
	if p.shared.assembler != nil {
		p.shared.assembler.ReadLogs(ctx, logs)
	}
	return p.next.ConsumeLogs(ctx, logs)
}

func (p *logsProcessor) Shutdown(context.Context) error {
	p.release()
	return nil
}
