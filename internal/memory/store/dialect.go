package store

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // Registers the driver.
)

// dialect is all that differs between the two databases.
type dialect struct {
	name    string
	goose   goose.Dialect
	open    func(database string) (reader, writer *sql.DB, err error)
	session func(on runner, conn *sql.Conn) session
	// in is the condition that a column is in the list that is a numbered argument, and list makes that argument.
	in   string
	list func([]string) any
	// listedRuns follows FROM, and gives the tenant's runs whose trace ids are in $2.
	listedRuns string
	// takeTurn makes other writers wait until the transaction ends.
	takeTurn  string
	isolation sql.IsolationLevel
	scrub     string
	// matches is the condition on problem_search for the query in $2, and byRank puts the best matches first.
	matches, byRank string
	and, or         string
}

var sqliteDialect = dialect{
	name: "sqlite", goose: goose.DialectSQLite3, open: openSQLite,
	session: func(on runner, _ *sql.Conn) session { return &compiling{on: on} },
	in:      `IN (SELECT value FROM json_each($%d))`, list: func(values []string) any { return asJSON{values}.encode() },
	listedRuns: `runs WHERE tenant = $1 AND trace_id IN (SELECT value FROM json_each($2))`,
	scrub:      `PRAGMA wal_checkpoint(TRUNCATE)`,
	matches:    `problem_search MATCH $2`, byRank: `bm25(problem_search)`, and: " AND ", or: " OR ",
}

var postgresDialect = dialect{
	name: "postgres", goose: goose.DialectPostgres, open: openPostgres,
	session: func(on runner, conn *sql.Conn) session { return &batching{on: on, conn: conn} },
	in:      `= ANY($%d)`, list: func(values []string) any { return values },
	// OFFSET forces a look-up for each id. Left to choose, the server reads all runs of a tenant that it takes for small.
	listedRuns: `(SELECT DISTINCT unnest($2::text[]) AS id) AS listed,
		LATERAL (SELECT * FROM runs WHERE tenant = $1 AND trace_id = listed.id OFFSET 0) AS found`,
	// The timeout ends the turn of a Collector that was cut off, which the server would otherwise wait hours for.
	// A plan that was kept from when a table was tiny would read all of it for every row.
	takeTurn: `SELECT set_config('idle_in_transaction_session_timeout', '1min', TRUE), set_config('plan_cache_mode', 'force_custom_plan', TRUE),
		pg_advisory_xact_lock(hashtext('culprit ' || current_schema()))`,
	// At a stricter level, which a server may default to, a writer would not see what was written while it waited.
	isolation: sql.LevelReadCommitted,
	matches:   `document @@ to_tsquery('simple', $2)`, byRank: `ts_rank(document, to_tsquery('simple', $2), 1) DESC`, and: " & ", or: " | ",
}

const maxReaders = 8

// IsServer reports whether database names a PostgreSQL server rather than a file.
func IsServer(database string) bool {
	return strings.HasPrefix(database, "postgres://") || strings.HasPrefix(database, "postgresql://")
}

// CheckName returns an error if database can name neither a file nor a server. The error never quotes a password.
func CheckName(database string) error {
	switch {
	case IsServer(database):
		if _, err := pgx.ParseConfig(database); err != nil {
			return errors.New("the URL must look like postgres://user:password@host:5432/name, with special characters percent-encoded")
		}
	case database == "", database == ":memory:", strings.Contains(database, "://"), strings.Contains(database, "password="):
		return errors.New("it must be the path of a file, or a URL that begins with postgres://")
	}
	return nil
}

func openSQLite(path string) (reader, writer *sql.DB, err error) {
	if err := CheckName(path); err != nil {
		return nil, nil, err
	}
	// SQLite would make the file readable by all, and its errors do not name the path. An existing file is not
	// opened here, since closing it would release the locks that this process holds on it.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		file.Close()
	} else if !errors.Is(err, os.ErrExist) {
		return nil, nil, err
	}
	name := "file:" + url.PathEscape(path) + "?_pragma=busy_timeout(10000)&_pragma=cache_size(-8192)"
	if reader, err = sql.Open("sqlite", name+"&_pragma=query_only(1)"); err != nil {
		return nil, nil, err
	}
	writer, err = sql.Open("sqlite", name+"&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=secure_delete(1)&_pragma=journal_size_limit(67108864)")
	if err != nil {
		return nil, nil, errors.Join(err, reader.Close())
	}
	limit(reader, maxReaders)
	limit(writer, 1)
	return reader, writer, nil
}

func openPostgres(address string) (reader, writer *sql.DB, err error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, nil, CheckName(address)
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 5*time.Second)
	reader, writer = stdlib.OpenDB(*config), stdlib.OpenDB(*config)
	limit(reader, maxReaders)
	limit(writer, 2)
	return reader, writer, nil
}

func limit(pool *sql.DB, connections int) {
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
}

// query asks for a term of each group. Terms are ASCII letters and digits in lower case, so they need no quoting.
func (d *dialect) query(groups ...[]string) string {
	var parts []string
	for _, group := range groups {
		parts = append(parts, fmt.Sprintf("(%s)", strings.Join(group, d.or)))
	}
	return strings.Join(parts, d.and)
}
