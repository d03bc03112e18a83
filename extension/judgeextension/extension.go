package judgeextension

import (
	"context"
	"fmt"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/otel/metric"

	"github.com/culprit/culprit/internal/judge"
	"github.com/culprit/culprit/internal/judge/model"
	"github.com/culprit/culprit/internal/judge/queue"
)

type judgeExtension struct {
	config    *Config
	telemetry *telemetry
	ledger    *ledger
	// These are nil until Start. The Collector starts extensions before any processor.
	model *model.Model
	queue *queue.Queue
}

var _ judge.Judge = (*judgeExtension)(nil)

func (e *judgeExtension) Start(_ context.Context, host component.Host) (err error) {
	if err = e.ledger.find(host, e.config.Storage); err != nil {
		return fmt.Errorf("storage: %w", err)
	}
	if e.model, err = model.New(e.config.Model); err != nil {
		return err
	}
	e.queue = queue.Start(e.config.Limits, e.ledger, e.model, e.telemetry)
	return e.telemetry.builder.RegisterExtensionRootCauseJudgeQueueSizeCallback(func(_ context.Context, observer metric.Int64Observer) error {
		observer.Observe(int64(e.queue.Bytes()))
		return nil
	})
}

func (e *judgeExtension) Offer(question judge.Question) { e.queue.Offer(question) }

func (e *judgeExtension) Shutdown(ctx context.Context) error {
	if e.queue != nil {
		e.queue.Close()
		e.model.Close()
	}
	e.telemetry.builder.Shutdown()
	return e.ledger.client.Close(ctx)
}
