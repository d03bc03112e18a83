package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// Tx is a Read or a Write in progress. Its own methods span all tenants; those of a Scope see only one.
type Tx struct {
	ctx     context.Context
	dialect *dialect
	on      executor
	err     error
}

type executor interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Scope is one tenant's part of the database. In its statements $1 is the tenant, and arguments begin at $2.
type Scope struct {
	tx     *Tx
	tenant string
}

// Tenant narrows tx to one tenant.
func (tx *Tx) Tenant(tenant string) Scope { return Scope{tx, tenant} }

// Rows runs a query of one tenant and scans each row into the fields of a T. The query must compare tenant with $1.
// A time.Time, as an argument or a field, stands for a column of milliseconds.
func Rows[T any](s Scope, fields func(*T) []any, query string, args ...any) []T {
	return collect(s.tx, fields, query, append([]any{s.tenant}, args...)...)
}

// Row is Rows for at most one row.
func Row[T any](s Scope, fields func(*T) []any, query string, args ...any) (row T, found bool) {
	if rows := Rows(s, fields, query, args...); len(rows) > 0 {
		return rows[0], true
	}
	return row, false
}

// Value is the fields of a row that has one column.
func Value[T any](v *T) []any { return []any{v} }

func (s Scope) exec(query string, args ...any) int {
	return s.tx.exec(query, append([]any{s.tenant}, args...)...)
}

func (tx *Tx) result(err error) error {
	if tx.err != nil {
		return unavailable(tx.err)
	}
	return err
}

// exec returns the number of rows that were changed.
func (tx *Tx) exec(query string, args ...any) int {
	if tx.err != nil {
		return 0
	}
	var result sql.Result
	if result, tx.err = tx.on.ExecContext(tx.ctx, query, toColumns(args)...); tx.err != nil {
		return 0
	}
	changed, _ := result.RowsAffected() // Both drivers know it.
	return int(changed)
}

func collect[T any](tx *Tx, fields func(*T) []any, query string, args ...any) []T {
	all := []T{}
	if tx.err != nil {
		return all
	}
	var rows *sql.Rows
	if rows, tx.err = tx.on.QueryContext(tx.ctx, query, toColumns(args)...); tx.err != nil {
		return all
	}
	defer rows.Close()
	var row, zero T
	targets := fields(&row)
	for i, target := range targets {
		if t, isTime := target.(*time.Time); isTime {
			targets[i] = millis{t}
		}
	}
	for rows.Next() {
		if tx.err = rows.Scan(targets...); tx.err != nil {
			return all
		}
		all, row = append(all, row), zero
	}
	tx.err = rows.Err()
	return all
}

// toColumns lets the pointers that a row is scanned into also serve to write it.
func toColumns(args []any) []any {
	for i, arg := range args {
		switch value := reflect.Indirect(reflect.ValueOf(arg)); {
		case value.Kind() == reflect.String:
			// PostgreSQL refuses what this removes.
			args[i] = strings.ToValidUTF8(strings.ReplaceAll(value.String(), "\x00", ""), "")
		case value.Type() == reflect.TypeFor[time.Time]():
			args[i] = int64(0)
			if t := value.Interface().(time.Time); !t.IsZero() {
				args[i] = t.UnixMilli()
			}
		default:
			args[i] = value.Interface()
		}
	}
	return args
}

type millis struct{ to *time.Time }

func (m millis) Scan(column any) error {
	var n sql.NullInt64
	err := n.Scan(column)
	if n.Int64 != 0 {
		*m.to = time.UnixMilli(n.Int64).UTC()
	}
	return err
}

// asJSON is a column of JSON text, in which the empty string stands for null.
type asJSON struct{ value any }

func (j asJSON) Scan(column any) error {
	var text sql.NullString
	if err := text.Scan(column); err != nil || text.String == "" {
		return err
	}
	if raw, isRaw := j.value.(*json.RawMessage); isRaw { // Checking it would cost as much as making it did.
		*raw = []byte(text.String)
		return nil
	}
	return json.Unmarshal([]byte(text.String), j.value)
}

func (j asJSON) Value() (driver.Value, error) {
	if raw, isRaw := j.value.(*json.RawMessage); isRaw {
		return string(*raw), nil
	}
	encoded, err := json.Marshal(j.value)
	if string(encoded) == "null" {
		return "", err
	}
	return string(encoded), err
}

// placeholders reads like "$2, $3, $4".
func placeholders(first, count int) string {
	list := make([]string, count)
	for i := range list {
		list[i] = "$" + strconv.Itoa(first+i)
	}
	return strings.Join(list, ", ")
}

// among returns the list for an IN, and args with the values added. There must be at least one value.
func among(values []string, args ...any) (list string, all []any) {
	list = "(" + placeholders(len(args)+2, len(values)) + ")"
	for _, value := range values {
		args = append(args, value)
	}
	return list, args
}

// upsert is the statement that writes a whole row. The table's key is the tenant and the first column.
func upsert(table, columns string) string {
	names := strings.Split(columns, ", ")
	var changes []string
	for _, name := range names[1:] {
		changes = append(changes, name+" = excluded."+name)
	}
	return "INSERT INTO " + table + " (tenant, " + columns + ") VALUES (" + placeholders(1, len(names)+1) + ")" +
		" ON CONFLICT (tenant, " + names[0] + ") DO UPDATE SET " + strings.Join(changes, ", ")
}

// preparing compiles each statement once for its transaction.
type preparing struct {
	tx         *sql.Tx
	statements map[string]*sql.Stmt
}

func (p *preparing) statement(ctx context.Context, query string) (statement *sql.Stmt, err error) {
	if statement = p.statements[query]; statement == nil {
		statement, err = p.tx.PrepareContext(ctx, query)
		p.statements[query] = statement
	}
	return statement, err
}

// The driver starts a goroutine for each statement that can be cancelled. The transaction still ends with ctx.

func (p *preparing) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := p.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.Exec(args...)
}

func (p *preparing) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := p.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.Query(args...)
}
