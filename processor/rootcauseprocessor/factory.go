package rootcauseprocessor

import (
	"context"
	"fmt"
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/processor"

	"github.com/culprit/culprit/internal/assemble"
	"github.com/culprit/culprit/processor/rootcauseprocessor/internal/metadata"
)

// NewFactory returns the factory of the root_cause processor.
func NewFactory() processor.Factory {
	f := &factory{shared: map[*Config]*shared{}}
	return processor.NewFactory(metadata.Type, createDefaultConfig,
		processor.WithTraces(f.createTraces, metadata.TracesStability),
		processor.WithLogs(f.createLogs, metadata.LogsStability),
	)
}

// factory links the processors that the Collector makes, one for each pipeline, from one block of configuration.
type factory struct {
	mu     sync.Mutex
	shared map[*Config]*shared
}

// shared lives until the last of its processors has shut down. The assembler runs for as long as the traces
// processor does, since only then is it sure that the components after that one are running.
type shared struct {
	// assembler is nil if there is no traces pipeline. The Collector creates all processors before it starts any.
	assembler *assemble.Assembler
	users     int
}

func (f *factory) createTraces(_ context.Context, set processor.Settings, cfg component.Config, next consumer.Traces) (processor.Traces, error) {
	config := cfg.(*Config)
	state, release := f.acquire(config)
	if state.assembler != nil {
		release()
		return nil, fmt.Errorf("%s is in two traces pipelines, but a run's spans can only leave by one; "+
			"give the second pipeline a processor of its own, such as %s/2", set.ID, metadata.Type)
	}
	p, err := newTracesProcessor(set, config, next, release)
	if err != nil {
		release()
		return nil, err
	}
	state.assembler = p.assembler
	return p, nil
}

func (f *factory) createLogs(_ context.Context, set processor.Settings, cfg component.Config, next consumer.Logs) (processor.Logs, error) {
	state, release := f.acquire(cfg.(*Config))
	return &logsProcessor{logger: set.Logger, shared: state, next: next, release: release}, nil
}

func (f *factory) acquire(config *Config) (state *shared, release func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	state = f.shared[config]
	if state == nil {
		state = &shared{}
		f.shared[config] = state
	}
	state.users++
	return state, sync.OnceFunc(func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if state.users--; state.users == 0 {
			delete(f.shared, config)
		}
	})
}
