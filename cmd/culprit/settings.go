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
	"go.opentelemetry.io/collector/confmap/provider/yamlprovider"
	"go.uber.org/zap"
	"go.yaml.in/yaml/v3"

	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/yamlfile"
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
	config, err := s.config(ctx)
	if err != nil {
		return nil, err
	}
	return engine.New(*config, component.TelemetrySettings{Logger: zap.NewNop()})
}

func (s *settings) config(ctx context.Context) (*engine.Config, error) {
	config := rootcauseprocessor.NewFactory().CreateDefaultConfig().(*rootcauseprocessor.Config)
	if s.path != "" {
		var file map[string]any
		if err := yamlfile.Read(s.path, &file); err != nil {
			return nil, err
		}
		if err := s.load(ctx, file, config); err != nil {
			return nil, fmt.Errorf("%s: %w", s.path, err)
		}
	}
	return &config.Diagnosis, nil
}

func (s *settings) load(ctx context.Context, file map[string]any, config *rootcauseprocessor.Config) error {
	// The other components may refer to secrets that only the Collector's host has.
	if processors, whole := file["processors"]; whole || file["service"] != nil {
		file = map[string]any{"processors": processors}
	}
	conf, err := expand(ctx, file)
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

// expand fills in ${env:NAME} and ${file:PATH}, as the Collector does.
func expand(ctx context.Context, file map[string]any) (*confmap.Conf, error) {
	content, err := yaml.Marshal(file)
	if err != nil {
		return nil, err
	}
	resolver, err := confmap.NewResolver(confmap.ResolverSettings{
		URIs: []string{"yaml:" + string(content)}, DefaultScheme: "env",
		ProviderFactories: []confmap.ProviderFactory{yamlprovider.NewFactory(), fileprovider.NewFactory(), envprovider.NewFactory()},
	})
	if err != nil {
		return nil, err
	}
	return resolver.Resolve(ctx)
}

// block finds the processor's settings in a whole configuration, under its id, or at the top.
func (s *settings) block(conf *confmap.Conf) (*confmap.Conf, error) {
	whole := conf.IsSet("processors")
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
