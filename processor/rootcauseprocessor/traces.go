package rootcauseprocessor

import (
	"context"
	"fmt"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor"

	"github.com/culprit/culprit/internal/assemble"
	"github.com/culprit/culprit/internal/assemble/journal"
	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/extensions"
	"github.com/culprit/culprit/internal/judge"
	"github.com/culprit/culprit/internal/memory/exchange"
)

type tracesProcessor struct {
	id        component.ID
	config    *Config
	assembler *assemble.Assembler
	telemetry *telemetry
	release   func()
}

func newTracesProcessor(set processor.Settings, config *Config, next consumer.Traces, release func()) (*tracesProcessor, error) {
	diagnosis, err := engine.New(config.Diagnosis, set.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	telemetry, err := newTelemetry(set)
	if err != nil {
		return nil, err
	}
	assembler := assemble.New(assemble.Settings{
		Hold: config.holds(),
		Timing: assemble.Timing{
			RootWait: config.RootWait, IdleTimeout: config.IdleTimeout, MaxAge: config.MaxAge, LateWindow: config.LateWindow,
		},
		MaxBytes:     config.MaxBufferMiB << 20,
		MetadataKeys: config.MetadataKeys,
		WarningSpans: config.WarningSpans,
		Reader:       diagnosis.Reader(),
		Diagnose:     diagnosis.Diagnose,
		Examine:      diagnosis.Examine,
		Next:         next,
		Monitor:      telemetry,
		Logger:       set.Logger,
	})
	return &tracesProcessor{id: set.ID, config: config, assembler: assembler, telemetry: telemetry, release: release}, nil
}

func (p *tracesProcessor) Capabilities() consumer.Capabilities {
	return consumer.Capabilities{MutatesData: p.assembler.Hold}
}

func (p *tracesProcessor) Start(ctx context.Context, host component.Host) error {
	if err := p.telemetry.observe(p.assembler.Usage); err != nil {
		return err
	}
	if p.config.Judge != nil {
		found, err := extensions.Find[judge.Judge](host, *p.config.Judge, "a root_cause_judge extension")
		if err != nil {
			return fmt.Errorf("judge: %w", err)
		}
		p.assembler.Judge = found
	}
	if err := p.findMemory(host); err != nil {
		return fmt.Errorf("memory: %w", err)
	}
	// The journal is read in append mode too, so that changing the mode strands no span.
	storage := p.config.Storage
	if storage == nil {
		storage = extensions.UsedStorage(ctx, host, component.KindProcessor, p.id, "", journal.BoundsKey)
	}
	if storage == nil && p.assembler.Hold {
		if storage = extensions.DefaultStorage(host); storage == nil {
			p.assembler.Logger.Warn("mode is hold and the Collector has no storage extension, so a crash loses the spans that are being held")
		}
	}
	if storage == nil {
		return p.assembler.Start(ctx, nil)
	}
	client, err := extensions.OpenStorage(ctx, host, *storage, component.KindProcessor, p.id, "")
	if err != nil {
		return fmt.Errorf("storage: %w", err)
	}
	return p.assembler.Start(ctx, client)
}

func (p *tracesProcessor) findMemory(host component.Host) error {
	if p.config.Memory == nil {
		return nil
	}
	extension, err := extensions.Find[exchange.Extension](host, *p.config.Memory, "a root_cause_memory extension")
	if err != nil {
		return err
	}
	p.assembler.Memory, err = extension.Join(exchange.Processor{
		ID: p.id.String(), MetadataKeys: p.assembler.MetadataKeys, Settings: p.config.Diagnosis, Revise: p.assembler.Revise,
	})
	p.assembler.Warner, _ = p.assembler.Memory.(exchange.Warner)
	return err
}

func (p *tracesProcessor) ConsumeTraces(ctx context.Context, traces ptrace.Traces) error {
	return p.assembler.ConsumeTraces(ctx, traces)
}

func (p *tracesProcessor) Shutdown(ctx context.Context) error {
	defer p.release()
	defer p.telemetry.builder.Shutdown()
	return p.assembler.Shutdown(ctx)
}
