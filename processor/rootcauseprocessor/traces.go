package rootcauseprocessor

import (
	"context"
	"fmt"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor"

	"github.com/culprit/culprit/internal/assemble"
	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/judge"
	"github.com/culprit/culprit/internal/memory/exchange"
)

type tracesProcessor struct {
	id        component.ID
	storage   *component.ID
	memory    *component.ID
	assembler *assemble.Assembler
	telemetry *telemetry
	release   func()
	judge     *component.ID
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
	return &tracesProcessor{
		id: set.ID, storage: config.Storage, judge: config.Judge, memory: config.Memory,
		assembler: assembler, telemetry: telemetry, release: release,
	}, nil
}

func (p *tracesProcessor) Capabilities() consumer.Capabilities {
	return consumer.Capabilities{MutatesData: p.assembler.Hold}
}

func (p *tracesProcessor) Start(ctx context.Context, host component.Host) error {
	if err := p.telemetry.observe(p.assembler.Usage); err != nil {
		return err
	}
	if p.judge != nil {
		found, err := findExtension[judge.Judge](host, *p.judge, "a root_cause_judge extension")
		if err != nil {
			return fmt.Errorf("judge: %w", err)
		}
		p.assembler.Judge = found
	}
	if err := p.findMemory(host); err != nil {
		return fmt.Errorf("memory: %w", err)
	}
	if p.storage == nil {
		if p.assembler.Hold {
			p.assembler.Logger.Warn("mode is hold and storage is not set, so a crash loses the spans that are being held")
		}
		return p.assembler.Start(ctx, nil)
	}
	// The journal is read in append mode too, so that changing the mode strands no span.
	provider, err := findExtension[storage.Extension](host, *p.storage, "a storage extension, such as file_storage")
	if err != nil {
		return fmt.Errorf("storage: %w", err)
	}
	client, err := provider.GetClient(ctx, component.KindProcessor, p.id, "")
	if err != nil {
		return fmt.Errorf("storage: opening %q: %w", p.storage, err)
	}
	return p.assembler.Start(ctx, client)
}

func (p *tracesProcessor) findMemory(host component.Host) error {
	if p.memory == nil {
		return nil
	}
	memory, err := findExtension[exchange.Memory](host, *p.memory, "a root_cause_memory extension")
	if err != nil {
		return err
	}
	p.assembler.Memory = memory
	p.assembler.Warner, _ = memory.(exchange.Warner)
	return memory.CheckTenancy(p.assembler.MetadataKeys)
}

func (p *tracesProcessor) ConsumeTraces(ctx context.Context, traces ptrace.Traces) error {
	return p.assembler.ConsumeTraces(ctx, traces)
}

func (p *tracesProcessor) Shutdown(ctx context.Context) error {
	defer p.release()
	defer p.telemetry.builder.Shutdown()
	return p.assembler.Shutdown(ctx)
}
