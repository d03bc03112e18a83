package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"iter"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// Tx is a Read or a Write in progress. Its own methods span all tenants; those of a Scope see only one.
type Tx struct {
	ctx     context.Context
	dialect *dialect
	on      session
	err     error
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

// Each is Rows for a long list. A row is good until the next, and the loop must run no statement.
func Each[T any](s Scope, fields func(*T) []any, query string, args ...any) iter.Seq[*T] {
	return each(s.tx, fields, query, append([]any{s.tenant}, args...)...)
}

// In follows a column in a condition, and asks for its value to be in the []string that is argument n.
// One argument serves for a list of any length, so no limit on variables is met and each statement is compiled once.
func (s Scope) In(n int) string { return fmt.Sprintf(s.tx.dialect.in, n) }

// Row is Rows for at most one row.
func Row[T any](s Scope, fields func(*T) []any, query string, args ...any) (row T, found bool) {
	if rows := Rows(s, fields, query, args...); len(rows) > 0 {
		return rows[0], true
	}
	return row, false
}

// Value is the fields of a row that has one column.
func Value[T any](v *T) []any { return []any{v} }

func (s Scope) exec(query string, args ...any) { s.tx.exec(query, append([]any{s.tenant}, args...)...) }

func (s Scope) change(query string, args ...any) int {
	return s.tx.change(query, append([]any{s.tenant}, args...)...)
}

func (tx *Tx) result(err error) error {
	if tx.err != nil {
		return unavailable(tx.err)
	}
	return err
}

// exec may put a statement off until the next one whose result is needed.
func (tx *Tx) exec(query string, args ...any) {
	if tx.err == nil {
		tx.err = tx.on.exec(tx.ctx, query, tx.toColumns(args))
	}
}

// change is exec at once. It returns the number of rows that were changed.
func (tx *Tx) change(query string, args ...any) (rows int) {
	if tx.err == nil {
		rows, tx.err = tx.on.change(tx.ctx, query, tx.toColumns(args))
	}
	return rows
}

func collect[T any](tx *Tx, fields func(*T) []any, query string, args ...any) []T {
	all := []T{}
	for row := range each(tx, fields, query, args...) {
		all = append(all, *row)
	}
	return all
}

func each[T any](tx *Tx, fields func(*T) []any, query string, args ...any) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		if tx.err != nil {
			return
		}
		var rows *sql.Rows
		if rows, tx.err = tx.on.query(tx.ctx, query, tx.toColumns(args)); tx.err != nil {
			return
		}
		defer rows.Close()
		var row, zero T
		targets := fields(&row)
		for i, target := range targets {
			if t, isTime := target.(*time.Time); isTime {
				targets[i] = millis{t}
			}
		}
		for ; rows.Next(); row = zero {
			if tx.err = rows.Scan(targets...); tx.err != nil || !yield(&row) {
				return
			}
		}
		tx.err = rows.Err()
	}
}

// toColumns lets the pointers that a row is scanned into also serve to write it.
func (tx *Tx) toColumns(args []any) []any {
	for i, arg := range args {
		switch value := reflect.Indirect(reflect.ValueOf(arg)); {
		case value.Kind() == reflect.String:
			args[i] = storable(value.String())
		case value.Type() == reflect.TypeFor[time.Time]():
			args[i] = int64(0)
			if t := value.Interface().(time.Time); !t.IsZero() {
				args[i] = t.UnixMilli()
			}
		case value.Type() == reflect.TypeFor[[]string]():
			list := make([]string, value.Len())
			for j := range list {
				list[j] = storable(value.Index(j).String())
			}
			args[i] = tx.dialect.list(list)
		case value.Type() == reflect.TypeFor[asJSON]():
			args[i] = value.Interface().(asJSON).encode()
		default:
			args[i] = value.Interface()
		}
	}
	return args
}

// storable removes what PostgreSQL refuses in text.
func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
}

type millis struct{ to *time.Time }

func (m millis) Scan(column any) error {
	n, isNumber := column.(int64)
	if !isNumber {
		return fmt.Errorf("a time cannot be a %T", column)
	}
	if n != 0 {
		*m.to = time.UnixMilli(n).UTC()
	}
	return nil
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

func (j asJSON) encode() string {
	if raw, isRaw := j.value.(*json.RawMessage); isRaw {
		return string(*raw)
	}
	encoded, _ := json.Marshal(j.value) // No stored type can fail.
	if string(encoded) == "null" {
		return ""
	}
	return string(encoded)
}

// placeholders reads like "$2, $3, $4".
func placeholders(first, count int) string {
	list := make([]string, count)
	for i := range list {
		list[i] = "$" + strconv.Itoa(first+i)
	}
	return strings.Join(list, ", ")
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
