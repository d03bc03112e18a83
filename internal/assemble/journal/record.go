package journal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// Version is that of the stored format, which docs/operations.md specifies. Version 1 had only Held records.
const Version = 2

// BoundsKey is in every storage that a journal has written to.
const BoundsKey = "bounds"

const (
	recordPrefix = "spans/"
	versionAt    = 4 // after the checksum
	headerBytes  = versionAt + 1
	idBytes      = 8
)

var (
	errCorrupt = errors.New("the checksum does not match")
	errVersion = errors.New("unknown journal format")

	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// ID numbers a record. Zero is no record.
type ID uint64

// Keys have a fixed width so that they sort in the order of writing, which is cheapest for a B-tree.
func (id ID) key() string { return fmt.Sprintf("%s%016x", recordPrefix, uint64(id)) }

func parseKey(key string) (ID, bool) {
	digits, found := strings.CutPrefix(key, recordPrefix)
	id, err := strconv.ParseUint(digits, 16, 64)
	return ID(id), found && err == nil
}

// Kind says what a record holds. The values are stored.
type Kind byte

// The kinds.
const (
	// Held is a parcel of spans that must be delivered.
	Held Kind = iota
	// Passed is a parcel of spans that have left already, and bear on a verdict that is still to come.
	Passed
	// Logs is log records that do so.
	Logs
	// Cut is the trace id of a run that was released early, and the reason.
	Cut
	// tombstone lists records that have been removed.
	tombstone
)

// Item is what is stored.
type Item struct {
	Kind Kind
	Data []byte
}

// Record is one entry of the journal.
type Record struct {
	ID     ID
	Tenant string
	Item
}

func encodeRecord(tenant string, item Item) []byte {
	value := make([]byte, headerBytes, headerBytes+1+binary.MaxVarintLen32+len(tenant)+len(item.Data))
	return seal(append(protowire.AppendString(append(value, byte(item.Kind)), tenant), item.Data...))
}

func decodeRecord(id ID, value []byte) (Record, error) {
	body, err := unseal(value)
	if err != nil {
		return Record{}, err
	}
	kind := Held
	if value[versionAt] > 1 && len(body) > 0 {
		kind, body = Kind(body[0]), body[1:]
	}
	tenant, end := protowire.ConsumeString(body)
	if end < 0 || kind > tombstone {
		return Record{}, errCorrupt
	}
	return Record{id, tenant, Item{kind, body[end:]}}, nil
}

func encodeTombstone(ids []ID) []byte {
	data := make([]byte, 0, idBytes*len(ids))
	for _, id := range ids {
		data = binary.BigEndian.AppendUint64(data, uint64(id))
	}
	return encodeRecord("", Item{tombstone, data})
}

func decodeTombstone(data []byte) (ids []ID) {
	for ; len(data) >= idBytes; data = data[idBytes:] {
		ids = append(ids, ID(binary.BigEndian.Uint64(data)))
	}
	return ids
}

// bounds enclose the ids in use, for storage that cannot list its keys.
type bounds struct{ first, next ID }

func (b bounds) encode() []byte {
	value := binary.BigEndian.AppendUint64(make([]byte, headerBytes), uint64(b.first))
	return seal(binary.BigEndian.AppendUint64(value, uint64(b.next)))
}

func decodeBounds(value []byte) (bounds, error) {
	body, err := unseal(value)
	if err != nil {
		return bounds{}, err
	}
	if len(body) != 2*idBytes {
		return bounds{}, errCorrupt
	}
	return bounds{first: ID(binary.BigEndian.Uint64(body)), next: ID(binary.BigEndian.Uint64(body[idBytes:]))}, nil
}

// seal fills in the header. The checksum covers the version, so damage is never taken for a newer format.
func seal(value []byte) []byte {
	value[versionAt] = Version
	binary.BigEndian.PutUint32(value, crc32.Checksum(value[versionAt:], castagnoli))
	return value
}

func unseal(value []byte) ([]byte, error) {
	if len(value) < headerBytes || binary.BigEndian.Uint32(value) != crc32.Checksum(value[versionAt:], castagnoli) {
		return nil, errCorrupt
	}
	if value[versionAt] > Version {
		return nil, fmt.Errorf("%w: it has version %d and this build reads up to version %d; "+
			"start and stop the build that wrote it, which empties it", errVersion, value[versionAt], Version)
	}
	return value[headerBytes:], nil
}
