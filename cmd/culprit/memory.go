package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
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
	// processor has the mask patterns that the database does not hold.
	processor settings
}

func (s *memorySettings) addFlags(cmd *cobra.Command) {
	cmd.PersistentFlags().StringVar(&s.database, "database", "", "the extension's SQLite `file` or postgres:// URL (default $CULPRIT_DATABASE, or culprit.db)")
	cmd.PersistentFlags().StringArrayVar(&s.tenant, "tenant", nil, "the tenant's `name`, or key=value for each of several metadata_keys")
}

// locate lets a file be missing only if mayCreate is set, so that a mistyped path does not pass for an empty memory.
func (s *memorySettings) locate(mayCreate bool) (database string, err error) {
	database = cmp.Or(s.database, os.Getenv("CULPRIT_DATABASE"), "culprit.db")
	if err := store.CheckName(database); err != nil {
		return "", fmt.Errorf("--database: %w", err)
	}
	if !mayCreate && !store.IsServer(database) {
		if _, err := os.Stat(database); err != nil {
			return "", fmt.Errorf("%w; name the extension's database with --database", err)
		}
	}
	return database, nil
}

// tenantIn encodes --tenant as the processor does. It refuses one that no run could have, whose attempts nobody would see.
func (s *memorySettings) tenantIn(ctx context.Context, m *memory.Memory) (string, error) {
	keys, err := m.TenantKeys(ctx)
	if err != nil {
		return "", err
	}
	if len(keys) > 0 && len(s.tenant) == 0 {
		return "", fmt.Errorf("this memory tells tenants apart by %s, so name one with --tenant", strings.Join(keys, " and "))
	}
	tenant := url.Values{}
	for _, pair := range s.tenant {
		key, value, found := strings.Cut(pair, "=")
		if !found && len(keys) == 1 {
			key, value = keys[0], pair
		} else if !found || key == "" {
			return "", fmt.Errorf("--tenant must be key=value, such as x-tenant=acme, not %q", pair)
		}
		if key = strings.ToLower(key); len(keys) > 0 && !slices.Contains(keys, key) {
			return "", fmt.Errorf("--tenant: this memory tells tenants apart by %s, not %q", strings.Join(keys, " and "), key)
		}
		if value != "" { // The runs that came without the header.
			tenant.Add(key, value)
		}
	}
	return tenant.Encode(), nil
}

// open gives work the memory, and the tenant that the flags name.
func (s *memorySettings) open(ctx context.Context, mayCreate bool, options memory.Options, work func(*memory.Memory, string) error) (err error) {
	if options.Database, err = s.locate(mayCreate); err != nil {
		return err
	}
	m, err := memory.Open(ctx, options)
	if err != nil {
		return err
	}
	tenant, err := s.tenantIn(ctx, m)
	if err == nil {
		err = work(m, tenant)
	}
	return errors.Join(err, m.Close(ctx))
}

func (s *memorySettings) use(cmd *cobra.Command, mayCreate bool, work func(context.Context, memory.Fleet) error) error {
	config, err := s.processor.config(cmd.Context())
	if err != nil {
		return err
	}
	return s.open(cmd.Context(), mayCreate, memory.Options{Settings: *config}, func(m *memory.Memory, tenant string) error {
		return work(cmd.Context(), m.Fleet(tenant))
	})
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
	writers := []*cobra.Command{s.recordCommand(), s.importCommand()}
	for _, writer := range writers {
		s.processor.addFlags(writer)
	}
	cmd.AddCommand(append(writers, s.listCommand(), s.recommendCommand(), s.exportCommand(), s.generateCommand(), s.serveCommand())...)
	return cmd
}
