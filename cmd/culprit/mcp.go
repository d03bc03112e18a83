package main

import (
	"context"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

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
			engine, err := diagnosis.engine(cmd.Context())
			if err != nil {
				return err
			}
			// Each call opens the memory, so that trace files can be diagnosed where there is none yet.
			server := mcpserver.New(cmd.Root().Version, engine, func(ctx context.Context, work func(memory.Fleet) error) error {
				m, fleet, err := stored.open(ctx, false)
				if err != nil {
					return err
				}
				defer m.Close(ctx)
				return work(fleet)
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
