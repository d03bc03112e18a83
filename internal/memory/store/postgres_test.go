//go:build integration

package store

import (
	"context"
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
