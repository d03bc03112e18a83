package store

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/memory/entity"
)

func open(t *testing.T, database string) *DB {
	db, err := Open(database)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	require.NoError(t, db.Migrate(t.Context()))
	return db
}

func TestAScrubThatAReaderBlocksIsAnError(t *testing.T) {
	path := filepath.Join(t.TempDir(), "culprit.db")
	db := open(t, path)
	_, err := db.writer.Exec(`PRAGMA busy_timeout = 10`)
	require.NoError(t, err)
	put := func(key string) {
		require.NoError(t, db.Write(t.Context(), func(tx *Tx) error { tx.PutProcessor(Processor{ID: "one", MetadataKeys: []string{key}}); return nil }))
	}
	isInLog := func() bool {
		log, err := os.ReadFile(path + "-wal")
		require.NoError(t, err)
		return bytes.Contains(log, []byte("to be erased"))
	}
	put("to be erased")
	reading, err := db.reader.Query(`SELECT id FROM processors`)
	require.NoError(t, err)
	require.True(t, reading.Next())
	put("")

	require.ErrorIs(t, db.Scrub(t.Context()), entity.ErrUnavailable)
	assert.True(t, isInLog())
	require.NoError(t, reading.Close())
	require.NoError(t, db.Scrub(t.Context()))
	assert.False(t, isInLog())
}
