package main

import (
	"context"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
	"go.opentelemetry.io/collector/component"
	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/mcpserver"
	"github.com/culprit/culprit/internal/memory"
)

func newMCPCommand() *cobra.Command {
	var diagnosis settings
	var stored memorySettings
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Give a coding agent verdicts, evidence and recommendations, as an MCP server on standard input and output",
		Example: "  culprit mcp --database /var/lib/culprit/culprit.db",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := diagnosis.config(cmd.Context())
			if err != nil {
				return err
			}
			engine, err := engine.New(*config, component.TelemetrySettings{Logger: zap.NewNop()})
			if err != nil {
				return err
			}
			// Each call opens the memory, so that trace files can be diagnosed where there is none yet.
			server := mcpserver.New(cmd.Root().Version, engine, func(ctx context.Context, work func(memory.Fleet) error) error {
				return stored.open(ctx, false, memory.Options{Settings: *config}, func(m *memory.Memory, tenant string) error { return work(m.Fleet(tenant)) })
			})
			return server.Run(cmd.Context(), &mcp.IOTransport{Reader: io.NopCloser(cmd.InOrStdin()), Writer: keptOpen{cmd.OutOrStdout()}})
		},
	}
	diagnosis.addFlags(cmd)
	stored.addFlags(cmd)
	return cmd
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }
