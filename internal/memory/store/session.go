package store

import (
	"context"
	"database/sql"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// session runs statements in the way that is quickest on its database.
type session interface {
	query(ctx context.Context, query string, args []any) (*sql.Rows, error)
	change(ctx context.Context, query string, args []any) (rows int, err error)
	// exec may put its statement off until another method is called.
	exec(ctx context.Context, query string, args []any) error
	flush(ctx context.Context) error
}

// runner is a pool or a transaction.
type runner interface {
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func changed(result sql.Result, err error) (int, error) {
	if err != nil {
		return 0, err
	}
	rows, err := result.RowsAffected()
	return int(rows), err
}

// compiling is for SQLite, whose driver would compile a statement each time. A statement is not cancelled once it has
// begun, since the driver takes a goroutine for that.
type compiling struct {
	on         runner
	statements sync.Map
}

func (c *compiling) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	if known, found := c.statements.Load(query); found {
		return known.(*sql.Stmt), ctx.Err()
	}
	statement, err := c.on.PrepareContext(ctx, query)
	if err == nil {
		c.statements.Store(query, statement)
	}
	return statement, err
}

func (c *compiling) query(ctx context.Context, query string, args []any) (*sql.Rows, error) {
	statement, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.Query(args...)
}

func (c *compiling) change(ctx context.Context, query string, args []any) (int, error) {
	statement, err := c.statement(ctx, query)
	if err != nil {
		return 0, err
	}
	return changed(statement.Exec(args...))
}

func (c *compiling) exec(ctx context.Context, query string, args []any) error {
	_, err := c.change(ctx, query, args)
	return err
}

func (*compiling) flush(context.Context) error { return nil }

// batching is for PostgreSQL, where the time goes into round trips. Only a transaction has a conn, and may exec.
type batching struct {
	on    runner
	conn  *sql.Conn
	batch pgx.Batch
}

func (b *batching) query(ctx context.Context, query string, args []any) (*sql.Rows, error) {
	if err := b.flush(ctx); err != nil {
		return nil, err
	}
	return b.on.QueryContext(ctx, query, args...)
}

func (b *batching) change(ctx context.Context, query string, args []any) (int, error) {
	if err := b.flush(ctx); err != nil {
		return 0, err
	}
	return changed(b.on.ExecContext(ctx, query, args...))
}

func (b *batching) exec(ctx context.Context, query string, args []any) error {
	const most = 1000
	if b.batch.Queue(query, args...); b.batch.Len() < most {
		return nil
	}
	return b.flush(ctx)
}

func (b *batching) flush(ctx context.Context) error {
	if b.batch.Len() == 0 {
		return nil
	}
	batch := b.batch
	b.batch = pgx.Batch{}
	return b.conn.Raw(func(conn any) error { return conn.(*stdlib.Conn).Conn().SendBatch(ctx, &batch).Close() })
}
