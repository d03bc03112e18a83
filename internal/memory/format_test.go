package memory

import (
	"database/sql"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/verdict"
)

var writeFormat = flag.Bool("write-format", false, "write testdata's database of the current format")

const oldProblem, oldTrace = "00000000000000aa", "000000000000000000000000000000bb"

func formatFile(version int) string {
	return filepath.Join("testdata", fmt.Sprintf("format-%d.sqlite", version))
}

func execute(t *testing.T, database, statement string, args ...any) {
	db, err := sql.Open("sqlite", database)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(statement, args...)
	require.NoError(t, err)
}

func writeCurrentFormat(t *testing.T) {
	r := newRig(t, filepath.Join(t.TempDir(), "new.db"))
	f := r.finish("trips", timingOut())
	f.Verdict.Problem, f.Verdict.TraceID = oldProblem, oldTrace
	r.store(f)
	r.try(oldProblem, "", "raise the timeout", entity.Success, entity.Success, entity.Failed)
	_, err := r.fleet.ReportOutcome(t.Context(), oldTrace, true, "")
	require.NoError(t, err)
	require.NoError(t, os.RemoveAll(formatFile(store.Format)))
	execute(t, r.options.Database, `PRAGMA page_size = 1024; VACUUM INTO '`+formatFile(store.Format)+`'`)
}

func TestEveryFormatStillOpens(t *testing.T) {
	if *writeFormat {
		writeCurrentFormat(t)
	}
	for version := 1; version <= store.Format; version++ {
		content, err := os.ReadFile(formatFile(version))
		require.NoError(t, err)
		database := filepath.Join(t.TempDir(), "old.db")
		require.NoError(t, os.WriteFile(database, content, 0o600))

		r := newRig(t, database)
		r.store()
		advice := r.Advise(&exchange.Finished{Verdict: verdict.Verdict{Service: "trips", Problem: oldProblem}})
		assert.Equal(t, []verdict.Fix{{Name: "raise the timeout", Confidence: "medium", Record: "worked 2 times of 3"}}, advice.Fixes)
		assert.Equal(t, "raise the timeout", r.analyze("the flight search hangs").Fix)
		detail, err := r.fleet.Run(t.Context(), oldTrace)
		require.NoError(t, err)
		assert.NotEmpty(t, detail.Example.View)
		assert.True(t, detail.Correction.Failed)
		r.try(oldProblem, "", "retry", entity.Failed)
		assert.Equal(t, newRig(t, filepath.Join(t.TempDir(), "new.db")).schema(), r.schema(), "a migration was edited after format %d was kept", version)
	}
}

func TestAFileThatCannotBeUsedIsRefused(t *testing.T) {
	newer, notes := filepath.Join(t.TempDir(), "newer.db"), filepath.Join(t.TempDir(), "notes.txt")
	newRig(t, newer)
	execute(t, newer, `INSERT INTO format_versions (version_id, is_applied) VALUES (?, TRUE)`, store.Format+1)
	require.NoError(t, os.WriteFile(notes, []byte("These are somebody's notes, and no database."), 0o600))
	for database, message := range map[string]string{
		newer: "written by a newer release", notes: "notes.txt", filepath.Join(t.TempDir(), "no", "folder.db"): "no such file",
	} {
		_, err := Open(t.Context(), Options{Database: database})
		require.ErrorContains(t, err, message)
	}
}

// schema names every column of every table, and every index.
func (r *rig) schema() (names []string) {
	require.NoError(r, r.fleet.Read(r.Context(), func(s store.Scope) error {
		names = store.Rows(s, store.Value[string], `SELECT $1 || t.name || '.' || COALESCE(c.name, '')
			FROM sqlite_schema t LEFT JOIN pragma_table_info(t.name) c ORDER BY 1`)
		return nil
	}))
	return names
}

func TestCommandsAndACollectorCanOpenANewFileTogether(t *testing.T) {
	for range 2 {
		options := Options{Database: filepath.Join(t.TempDir(), "culprit.db")}
		var opening sync.WaitGroup
		for range 4 {
			opening.Go(func() {
				if m, err := Open(t.Context(), options); assert.NoError(t, err) {
					assert.NoError(t, m.Close(t.Context()))
				}
			})
		}
		opening.Wait()
	}
}
