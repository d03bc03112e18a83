package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/api"
	"github.com/culprit/culprit/internal/memory/atlas"
	"github.com/culprit/culprit/internal/memory/pages"
	"github.com/culprit/culprit/internal/memory/synthetic"
)

func (s *memorySettings) generateCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "generate --database FILE",
		Short:   "Fill a new database with a synthetic history, to see what the pages show",
		Example: "  culprit memory generate --database demo.db\n  culprit memory serve --database demo.db",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if s.database == "" || len(s.tenant) > 0 {
				return errors.New("name a new --database, such as demo.db, and no --tenant, so that no Collector takes the history for a real one")
			}
			database, err := s.locate(true)
			if err == nil {
				err = synthetic.Generate(cmd.Context(), database, time.Now())
			}
			if err == nil {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %d days of synthetic history. To see it, run culprit memory serve with the same --database.\n", synthetic.Days)
			}
			return err
		},
	}
}

func (s *memorySettings) serveCommand() *cobra.Command {
	var port uint16
	var diagnosis settings
	cmd := &cobra.Command{Use: "serve", Short: "Serve the pages and the HTTP API on loopback, with no Collector", Args: cobra.NoArgs}
	cmd.Flags().Uint16Var(&port, "port", 4380, "the port; 0 takes a free one")
	diagnosis.addFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		config, err := diagnosis.config(ctx)
		if err != nil {
			return err
		}
		// The memory is not started: its upkeep would expire runs by a retention that may not be the Collector's.
		return s.open(ctx, false, memory.Options{Settings: *config, Landscapes: atlas.DefaultOptions()}, func(m *memory.Memory, tenant string) error {
			return serveMemory(ctx, cmd, m, tenant, port)
		})
	}
	return cmd
}

func serveMemory(ctx context.Context, cmd *cobra.Command, m *memory.Memory, tenant string, port uint16) error {
	if err := errors.Join(m.Refresh(ctx), m.Chart(ctx)); err != nil {
		return err
	}
	logger := zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig()), zapcore.Lock(zapcore.AddSync(cmd.ErrOrStderr())), zap.WarnLevel))
	handler, err := api.NewHandler(m, api.Options{
		Tenant: func(*http.Request) (string, error) { return tenant, nil }, Pages: pages.New(pages.Options{Logger: logger}), Logger: logger,
	})
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return fmt.Errorf("%w; choose another --port", err)
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	fmt.Fprintf(cmd.OutOrStdout(), "http://%s\n", listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
