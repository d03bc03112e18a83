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

// Version is that of the stored format, which docs/operations.md specifies.
const Version = 1

const (
	recordPrefix = "spans/"
	boundsKey    = "bounds"
	headerBytes  = 5 // a checksum and a version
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

// Record is one entry of the journal.
type Record struct {
	ID     ID
	Tenant string
	Data   []byte
}

func encodeRecord(tenant string, data []byte) []byte {
	value := make([]byte, headerBytes, headerBytes+binary.MaxVarintLen32+len(tenant)+len(data))
	return seal(append(protowire.AppendString(value, tenant), data...))
}

func decodeRecord(id ID, value []byte) (Record, error) {
	body, err := unseal(value)
	if err != nil {
		return Record{}, err
	}
	tenant, end := protowire.ConsumeString(body)
	if end < 0 {
		return Record{}, errCorrupt
	}
	return Record{ID: id, Tenant: tenant, Data: body[end:]}, nil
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
	if len(body) != 16 {
		return bounds{}, errCorrupt
	}
	return bounds{first: ID(binary.BigEndian.Uint64(body)), next: ID(binary.BigEndian.Uint64(body[8:]))}, nil
}

// seal fills in the header. The checksum covers the version, so damage is never taken for a newer format.
func seal(value []byte) []byte {
	value[4] = Version
	binary.BigEndian.PutUint32(value, crc32.Checksum(value[4:], castagnoli))
	return value
}

func unseal(value []byte) ([]byte, error) {
	if len(value) < headerBytes || binary.BigEndian.Uint32(value) != crc32.Checksum(value[4:], castagnoli) {
		return nil, errCorrupt
	}
	if value[4] != Version {
		return nil, fmt.Errorf("%w: it has version %d and this build reads version %d; "+
			"start and stop the build that wrote it, which empties it", errVersion, value[4], Version)
	}
	return value[headerBytes:], nil
}
