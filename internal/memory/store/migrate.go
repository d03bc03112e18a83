package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

// Format is the version of the stored format. Version N is made by migrations/N.sql, and then N.sqlite.sql or
// N.postgres.sql where there is one. Each needs a database in ../testdata that later releases must still open:
// go test ./internal/memory -run TestEveryFormat -write-format
const Format = 3

// ErrNewerFormat is the error for a database that a later release has written.
var ErrNewerFormat = errors.New("the database was written by a newer release of Culprit")

//go:embed migrations
var migrations embed.FS

// Migrate brings the database to Format. Read and Write call it, so a server that was down at first is no obstacle.
func (db *DB) Migrate(ctx context.Context) error {
	if db.migrated.Load() {
		return nil
	}
	select {
	case db.migrating <- struct{}{}:
		defer func() { <-db.migrating }()
	case <-ctx.Done():
		return unavailable(ctx.Err())
	}
	err := db.migrate(ctx)
	// SQLite has no lock for goose to take, so another process may come first to any step.
	for step := 0; step <= Format && err != nil && db.dialect == &sqliteDialect; step++ {
		err = db.migrate(ctx)
	}
	db.migrated.Store(err == nil)
	return unavailable(err)
}

func (db *DB) migrate(ctx context.Context) error {
	var current int
	if db.reader.QueryRowContext(ctx, `SELECT MAX(version_id) FROM format_versions`).Scan(&current) == nil && current == Format {
		return nil // The usual case takes no lock.
	}
	options := []goose.ProviderOption{goose.WithTableName("format_versions"), goose.WithDisableGlobalRegistry(true)}
	for version := int64(1); version <= Format; version++ {
		options = append(options, goose.WithGoMigrations(goose.NewGoMigration(version, &goose.GoFunc{RunTx: db.migration(version)}, nil)))
	}
	if db.dialect == &postgresDialect {
		locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 60))
		if err != nil {
			return err
		}
		options = append(options, goose.WithSessionLocker(locker))
	}
	provider, err := goose.NewProvider(db.dialect.goose, db.writer, nil, options...)
	if err != nil {
		return err
	}
	found, err := provider.GetDBVersion(ctx)
	if err != nil {
		return err
	}
	if found > Format {
		return fmt.Errorf("%w: its format is %d, and this one knows up to %d", ErrNewerFormat, found, Format)
	}
	_, err = provider.Up(ctx)
	return err
}

func (db *DB) migration(version int64) func(context.Context, *sql.Tx) error {
	return func(ctx context.Context, tx *sql.Tx) error {
		for _, suffix := range []string{"", "." + db.dialect.name} {
			script, err := migrations.ReadFile(fmt.Sprintf("migrations/%d%s.sql", version, suffix))
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if _, err := tx.ExecContext(ctx, string(script)); err != nil {
				return err
			}
		}
		return nil
	}
}
