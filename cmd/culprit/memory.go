package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/store"
)

// memorySettings is where a command finds the memory. It opens the database itself, so no Collector need be running,
// and one that is sees the changes within a second or two.
type memorySettings struct {
	database string
	tenant   []string
}

func (s *memorySettings) addFlags(cmd *cobra.Command) {
	cmd.PersistentFlags().StringVar(&s.database, "database", "", "the extension's SQLite `file` or postgres:// URL (default $CULPRIT_DATABASE, or culprit.db)")
	cmd.PersistentFlags().StringArrayVar(&s.tenant, "tenant", nil, "the tenant, as `key=value` for each of the processor's metadata_keys")
}

// open makes a new file only if mayCreate is set, so that a mistyped path does not pass for an empty memory.
func (s *memorySettings) open(ctx context.Context, mayCreate bool) (*memory.Memory, memory.Fleet, error) {
	database, tenant, err := s.locate(mayCreate)
	if err != nil {
		return nil, memory.Fleet{}, err
	}
	m, err := memory.Open(ctx, memory.Options{Database: database})
	if err != nil {
		return nil, memory.Fleet{}, err
	}
	return m, m.Fleet(tenant), nil
}

func (s *memorySettings) locate(mayCreate bool) (database, encodedTenant string, err error) {
	tenant := url.Values{}
	for _, pair := range s.tenant {
		key, value, found := strings.Cut(pair, "=")
		if !found || key == "" {
			return "", "", fmt.Errorf("--tenant must be key=value, such as x-tenant=acme, not %q", pair)
		}
		tenant.Add(strings.ToLower(key), value)
	}
	database = cmp.Or(s.database, os.Getenv("CULPRIT_DATABASE"), "culprit.db")
	if err := store.CheckName(database); err != nil {
		return "", "", fmt.Errorf("--database: %w", err)
	}
	if !mayCreate && !store.IsServer(database) {
		if _, err := os.Stat(database); err != nil {
			return "", "", fmt.Errorf("%w; name the extension's database with --database", err)
		}
	}
	return database, tenant.Encode(), nil
}

func (s *memorySettings) use(cmd *cobra.Command, mayCreate bool, work func(context.Context, memory.Fleet) error) error {
	m, fleet, err := s.open(cmd.Context(), mayCreate)
	if err != nil {
		return err
	}
	return errors.Join(work(cmd.Context(), fleet), m.Close(cmd.Context()))
}

func newMemoryCommand() *cobra.Command {
	s := &memorySettings{}
	cmd := &cobra.Command{
		Use:   "memory",
		Short: "List problems, get recommendations, and record the fixes that were tried",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	s.addFlags(cmd)
	cmd.AddCommand(s.listCommand(), s.recommendCommand(), s.recordCommand(), s.importCommand(), s.exportCommand(), s.generateCommand(), s.serveCommand())
	return cmd
}
