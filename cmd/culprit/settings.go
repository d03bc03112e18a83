package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/confmap/provider/envprovider"
	"go.opentelemetry.io/collector/confmap/provider/fileprovider"
	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/processor/rootcauseprocessor"
)

const processorType = "root_cause"

// settings is where a command finds the processor's configuration, so that both give the same verdicts.
type settings struct {
	path, processor string
}

func (s *settings) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.path, "config", "", "a Collector configuration, or just the root_cause processor's block, as a YAML `file`")
	cmd.Flags().StringVar(&s.processor, "processor", "", "the processor's `id` in --config, if it has several")
}

func (s *settings) engine(ctx context.Context) (*engine.Engine, error) {
	config := rootcauseprocessor.NewFactory().CreateDefaultConfig().(*rootcauseprocessor.Config)
	if s.path != "" {
		if err := s.load(ctx, config); err != nil {
			return nil, fmt.Errorf("%s: %w", s.path, err)
		}
	}
	return engine.New(config.Diagnosis, component.TelemetrySettings{Logger: zap.NewNop()})
}

func (s *settings) load(ctx context.Context, config *rootcauseprocessor.Config) error {
	resolver, err := confmap.NewResolver(confmap.ResolverSettings{
		URIs: []string{"file:" + s.path}, DefaultScheme: "env",
		ProviderFactories: []confmap.ProviderFactory{fileprovider.NewFactory(), envprovider.NewFactory()},
	})
	if err != nil {
		return err
	}
	conf, err := resolver.Resolve(ctx)
	if err != nil {
		return err
	}
	if conf, err = s.block(conf); err != nil {
		return err
	}
	if err := conf.Unmarshal(config); err != nil {
		return err
	}
	return config.Diagnosis.Validate()
}

// block finds the processor's settings in a whole configuration, under its id, or at the top.
func (s *settings) block(conf *confmap.Conf) (*confmap.Conf, error) {
	whole := conf.IsSet("processors") || conf.IsSet("service")
	if whole {
		var err error
		if conf, err = conf.Sub("processors"); err != nil {
			return nil, err
		}
	}
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(conf.ToStringMap())), func(id string) bool {
		kind, _, _ := strings.Cut(id, "/")
		return kind != processorType || (s.processor != "" && id != s.processor)
	})
	switch {
	case len(ids) == 1:
		return conf.Sub(ids[0])
	case len(ids) > 1:
		return nil, fmt.Errorf("choose one of %s with --processor", strings.Join(ids, ", "))
	case s.processor != "":
		return nil, fmt.Errorf("there is no processor %s", s.processor)
	case whole:
		return nil, fmt.Errorf("there is no %s under processors", processorType)
	}
	return conf, nil
}
