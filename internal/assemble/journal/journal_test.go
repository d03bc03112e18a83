package journal

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strings"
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

func held(data string) Item { return Item{Held, []byte(data)} }

func write(t *testing.T, j *Journal, tenant string, items ...string) ID {
	var data []Item
	for _, item := range items {
		data = append(data, held(item))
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
		want := []Record{{first + 1, "a=1", held("two")}, {last, "", held("last")}}
		assert.Equal(t, want, recovery.Records)

		want = append(want, Record{write(t, j, "", "after"), "", held("after")})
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
	good := encodeRecord("tenant", held("payload"))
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
		value := encodeRecord("", held("x"))
		value[4] = Version + 1
		binary.BigEndian.PutUint32(value, crc32.Checksum(value[4:], castagnoli))
		require.NoError(t, client.Set(t.Context(), id.key(), value))

		_, _, err := Open(t.Context(), client)
		require.ErrorContains(t, err, "it has version 3 and this build reads up to version 2")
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

func TestRemovedRecordsNeverOutweighTheLiveOnes(t *testing.T) {
	eachStorage(t, func(t *testing.T, disk *journaltest.Storage, client storage.Client) {
		const live = 10
		j, _ := open(t, client)
		var ids []ID
		for i := range 200 {
			if ids = append(ids, write(t, j, "", strings.Repeat("x", 1000))); len(ids) > live {
				require.NoError(t, j.Remove(t.Context(), ids[:1]))
				ids = ids[1:]
			}
			if i%7 == 0 {
				var recovery Recovery
				j, recovery = open(t, client)
				require.Len(t, recovery.Records, len(ids))
				require.Equal(t, ids[0], recovery.Records[0].ID)
			}
			require.LessOrEqual(t, len(disk.Records()), 3*live, "the live, as many dead, and their tombstones")
		}
		require.NoError(t, j.Close(t.Context()))
		assert.Len(t, disk.Records(), live)
	})
}

func TestDeferredRecordGoesWithTheNextWrite(t *testing.T) {
	disk := &journaltest.Storage{}
	j, _ := open(t, disk)
	id := j.Defer("a=1", Item{Cut, []byte("why")})
	assert.Empty(t, disk.Records())
	require.NoError(t, j.Remove(t.Context(), nil))
	_, recovery := open(t, disk)
	assert.Equal(t, []Record{{id, "a=1", Item{Cut, []byte("why")}}}, recovery.Records)
}

func TestStoredFormat(t *testing.T) {
	assert.Equal(t, "spans/00000000000000ff", ID(255).key())
	value := encodeRecord("a=b", Item{Logs, []byte("xy")})
	assert.Equal(t, "\x02\x02\x03a=bxy", string(value[4:]))
	assert.Equal(t, crc32.Checksum(value[4:], crc32.MakeTable(crc32.Castagnoli)), binary.BigEndian.Uint32(value))
}

func FuzzDecodeRecord(f *testing.F) {
	f.Add([]byte("\x00\x03a=bxy"))
	f.Add([]byte("\xff\xff"))
	f.Fuzz(func(t *testing.T, body []byte) {
		record, err := decodeRecord(1, seal(append(make([]byte, headerBytes), body...)))
		if err != nil {
			require.ErrorIs(t, err, errCorrupt)
			return
		}
		again, err := decodeRecord(1, encodeRecord(record.Tenant, record.Item))
		require.NoError(t, err)
		assert.Equal(t, record, again)
	})
}
