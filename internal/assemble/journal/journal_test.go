package journal

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/extension/xextension/storage"

	"github.com/culprit/culprit/internal/assemble/journal/journaltest"
)

func eachStorage(t *testing.T, test func(*testing.T, *journaltest.Storage, storage.Client)) {
	plain, walking := &journaltest.Storage{}, &journaltest.Storage{}
	t.Run("bounds", func(t *testing.T) { test(t, plain, plain) })
	t.Run("walk", func(t *testing.T) { test(t, walking, journaltest.Walking{Storage: walking}) })
}

func open(t *testing.T, client storage.Client) (*Journal, Recovery) {
	j, recovery, err := Open(t.Context(), client)
	require.NoError(t, err)
	return j, recovery
}

func write(t *testing.T, j *Journal, tenant string, items ...string) ID {
	var data [][]byte
	for _, item := range items {
		data = append(data, []byte(item))
	}
	first, err := j.Append(t.Context(), tenant, data)
	require.NoError(t, err)
	return first
}

func TestRecordsStayUntilRemoved(t *testing.T) {
	eachStorage(t, func(t *testing.T, _ *journaltest.Storage, client storage.Client) {
		j, recovery := open(t, client)
		assert.Empty(t, recovery)
		first := write(t, j, "a=1", "one", "two", "three")
		require.NoError(t, j.Remove(t.Context(), []ID{first, first + 2}))
		// A gap wider than one page of reads.
		for i := range 3000 {
			require.NoError(t, j.Remove(t.Context(), []ID{write(t, j, "", fmt.Sprint(i))}))
		}
		last := write(t, j, "", "last")

		j, recovery = open(t, client)
		want := []Record{{first + 1, "a=1", []byte("two")}, {last, "", []byte("last")}}
		assert.Equal(t, want, recovery.Records)

		want = append(want, Record{write(t, j, "", "after"), "", []byte("after")})
		_, recovery = open(t, client)
		assert.Equal(t, want, recovery.Records, "a second crash loses nothing of the first")
	})
}

func TestBoundsFollowTheOldestRecord(t *testing.T) {
	disk := &journaltest.Storage{}
	j, _ := open(t, disk)
	for range 5000 {
		require.NoError(t, j.Remove(t.Context(), []ID{write(t, j, "", "x")}))
	}
	write(t, j, "", "x")
	crashed := disk.Clone()
	open(t, crashed)
	assert.Equal(t, 2, crashed.Batches(), "one read of the bounds and one of the record")
}

func TestDamageCostsOnlyItsRecord(t *testing.T) {
	good := encodeRecord("tenant", []byte("payload"))
	damaged := [][]byte{make([]byte, len(good))}
	for i := range good {
		flipped := append([]byte{}, good...)
		flipped[i] ^= 0x10
		damaged = append(damaged, good[:i], flipped)
	}
	eachStorage(t, func(t *testing.T, _ *journaltest.Storage, client storage.Client) {
		j, _ := open(t, client)
		middle := write(t, j, "", "before", "middle", "after") + 1
		for _, value := range damaged {
			require.NoError(t, client.Set(t.Context(), middle.key(), value))
			_, recovery := open(t, client)
			assert.Equal(t, []ID{middle}, recovery.Corrupt, "%x", value)
			assert.Len(t, recovery.Records, 2)
		}
	})
}

func TestAnotherVersionIsLeftAlone(t *testing.T) {
	eachStorage(t, func(t *testing.T, disk *journaltest.Storage, client storage.Client) {
		j, _ := open(t, client)
		id := write(t, j, "", "x")
		value := encodeRecord("", []byte("x"))
		value[4] = Version + 1
		binary.BigEndian.PutUint32(value, crc32.Checksum(value[4:], castagnoli))
		require.NoError(t, client.Set(t.Context(), id.key(), value))

		_, _, err := Open(t.Context(), client)
		require.ErrorContains(t, err, "it has version 2 and this build reads version 1")
		assert.Len(t, disk.Records(), 1)
	})
}

func TestFailedDeletionIsMadeUpFor(t *testing.T) {
	disk := &journaltest.Storage{}
	j, _ := open(t, disk)
	id := write(t, j, "", "x")
	disk.Fail(storage.ErrStorageFull)
	require.ErrorIs(t, j.Remove(t.Context(), []ID{id}), storage.ErrStorageFull)
	disk.Fail(nil)
	require.NoError(t, j.Close(t.Context()))
	assert.Empty(t, disk.Records())
}

func TestStoredFormat(t *testing.T) {
	assert.Equal(t, "spans/00000000000000ff", ID(255).key())
	value := encodeRecord("a=b", []byte("xy"))
	assert.Equal(t, "\x01\x03a=bxy", string(value[4:]))
	assert.Equal(t, crc32.Checksum(value[4:], crc32.MakeTable(crc32.Castagnoli)), binary.BigEndian.Uint32(value))
}

func FuzzDecodeRecord(f *testing.F) {
	f.Add([]byte("\x03a=bxy"))
	f.Add([]byte("\xff\xff"))
	f.Fuzz(func(t *testing.T, body []byte) {
		record, err := decodeRecord(1, seal(append(make([]byte, headerBytes), body...)))
		if err != nil {
			require.ErrorIs(t, err, errCorrupt)
			return
		}
		again, err := decodeRecord(1, encodeRecord(record.Tenant, record.Data))
		require.NoError(t, err)
		assert.Equal(t, record, again)
	})
}
