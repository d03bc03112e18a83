// Package store keeps the memory in SQLite or PostgreSQL. Its SQL is the same for both, but for what is in dialect.go.
//
// Work is done in a Read or a Write. Their statements return no errors: the first failure silences the rest,
// and is the error of the whole, wrapped in entity.ErrUnavailable.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/culprit/culprit/internal/memory/entity"
)

// DB is safe for concurrent use, also by several processes.
type DB struct {
	dialect        *dialect
	reader, writer *sql.DB
	reading        session
	migrated       atomic.Bool
	migrating      chan struct{}
}

// Open takes a file's path or a postgres:// URL. It creates the file, but does not connect yet.
func Open(database string) (*DB, error) {
	db := &DB{dialect: &sqliteDialect, migrating: make(chan struct{}, 1)}
	if IsServer(database) {
		db.dialect = &postgresDialect
	}
	var err error
	if db.reader, db.writer, err = db.dialect.open(database); err != nil {
		return nil, err
	}
	db.reading = db.dialect.session(db.reader, nil)
	return db, nil
}

// Close ends all connections.
func (db *DB) Close() error { return errors.Join(db.reader.Close(), db.writer.Close()) }

// Read runs work that only reads. Each statement sees what was committed before it began.
func (db *DB) Read(ctx context.Context, work func(*Tx) error) error {
	if err := db.Migrate(ctx); err != nil {
		return err
	}
	tx := &Tx{ctx: ctx, dialect: db.dialect, on: db.reading}
	return tx.result(work(tx))
}

// Write runs work in one transaction, which is durable when Write returns nil and undone otherwise.
// Writers take turns, across all processes, so work may read a row and then change it.
func (db *DB) Write(ctx context.Context, work func(*Tx) error) error {
	if err := db.Migrate(ctx); err != nil {
		return err
	}
	conn, err := db.writer.Conn(ctx)
	if err != nil {
		return unavailable(err)
	}
	defer conn.Close()
	transaction, err := conn.BeginTx(ctx, &sql.TxOptions{Isolation: db.dialect.isolation})
	if err != nil {
		return unavailable(err)
	}
	defer transaction.Rollback() //nolint:errcheck // It fails after every commit.
	tx := &Tx{ctx: ctx, dialect: db.dialect, on: db.dialect.session(transaction, conn)}
	if db.dialect.takeTurn != "" {
		tx.change(db.dialect.takeTurn)
	}
	if err := tx.result(work(tx)); err != nil {
		return err
	}
	if err := tx.on.flush(ctx); err != nil {
		return unavailable(err)
	}
	return unavailable(transaction.Commit())
}

// Ping returns nil if the database answers.
func (db *DB) Ping(ctx context.Context) error {
	return db.Read(ctx, func(tx *Tx) error {
		collect(tx, Value[int64], `SELECT latest FROM advice_sequence`)
		return nil
	})
}

// Scrub removes the copies of deleted rows that the database's own log still holds, where a client can.
func (db *DB) Scrub(ctx context.Context) error {
	if db.dialect.scrub == "" {
		return nil
	}
	var blocked, pages, moved int
	err := db.writer.QueryRowContext(ctx, db.dialect.scrub).Scan(&blocked, &pages, &moved)
	if err == nil && blocked != 0 { // SQLite does not count this as an error.
		err = errors.New("a long read or write keeps deleted rows in the log")
	}
	return unavailable(err)
}

func unavailable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", entity.ErrUnavailable, err)
}
