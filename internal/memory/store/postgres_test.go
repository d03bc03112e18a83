//go:build integration

package store

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/pgtest"
)

func TestAWriterThatFallsSilentLosesItsTurn(t *testing.T) {
	database := pgtest.Start(t).NewDatabase(t)
	silent, waiting := open(t, database), open(t, database)
	impatient := postgresDialect
	impatient.takeTurn = strings.Replace(impatient.takeTurn, "'1min'", "'200ms'", 1)
	silent.dialect = &impatient

	err := silent.Write(t.Context(), func(tx *Tx) error {
		tx.PutProcessor(Processor{ID: "silent"})
		tx.Processors() // Sends it.
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		assert.NoError(t, waiting.Write(ctx, func(tx *Tx) error { tx.PutProcessor(Processor{ID: "waiting"}); return nil }))
		return nil
	})
	require.ErrorIs(t, err, entity.ErrUnavailable)
	require.NoError(t, silent.Read(t.Context(), func(tx *Tx) error {
		assert.Equal(t, []Processor{{ID: "waiting"}}, tx.Processors())
		return nil
	}))
}

// The server knows nothing of a new database or tenant until it next gathers statistics, and what it knew may be outgrown.
func TestFindingRunsReadsNoOthers(t *testing.T) {
	server := pgtest.Start(t)
	for _, statistics := range []string{`SELECT 1`, `ANALYZE runs`} {
		db := open(t, server.NewDatabase(t))
		const batch = 500
		for n := range 12 {
			require.NoError(t, db.Write(t.Context(), func(tx *Tx) error {
				read := func() int {
					return collect(tx, Value[int], `SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'runs'`)[0]
				}
				var ids []string
				for i := range batch {
					ids = append(ids, fmt.Sprintf("%032x", n*batch+i))
				}
				before, scope := read(), tx.Tenant("")
				assert.Empty(t, scope.Runs(ids))
				if n > 9 { // A table of a few pages may well be read whole.
					assert.Less(t, read()-before, batch, statistics)
				} else if n < 7 {
					ids = ids[:1] // The table stays tiny while the server settles on a plan.
				}
				for _, id := range ids {
					scope.PutRun(&entity.Run{TraceID: id})
				}
				assert.Len(t, scope.Runs(append(ids, ids[0])), len(ids))
				if n == 0 {
					tx.exec(statistics)
				}
				return nil
			}))
		}
	}
}
