package judgeextension

import (
	"context"
	"fmt"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/extensioncapabilities"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/otel/metric"

	"github.com/culprit/culprit/internal/judge"
	"github.com/culprit/culprit/internal/judge/model"
	"github.com/culprit/culprit/internal/judge/queue"
)

type judgeExtension struct {
	id        component.ID
	config    *Config
	telemetry *telemetry
	// These are nil until Start. The Collector starts extensions before any processor.
	model   *model.Model
	queue   *queue.Queue
	storage storage.Client
}

var (
	_ judge.Judge                     = (*judgeExtension)(nil)
	_ extensioncapabilities.Dependent = (*judgeExtension)(nil)
)

// Dependencies has the storage start before the judge, and stop after it.
func (e *judgeExtension) Dependencies() []component.ID {
	if e.config.Storage == nil {
		return nil
	}
	return []component.ID{*e.config.Storage}
}

func (e *judgeExtension) Start(ctx context.Context, host component.Host) error {
	ledger, err := e.openLedger(ctx, host)
	if err != nil {
		return fmt.Errorf("storage: %w", err)
	}
	if e.model, err = model.New(e.config.Model); err != nil {
		return err
	}
	e.queue = queue.Start(e.config.Limits, ledger, e.model, e.telemetry)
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
	if e.storage != nil {
		return e.storage.Close(ctx)
	}
	return nil
}
