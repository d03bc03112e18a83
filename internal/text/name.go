package text

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync/atomic"
)

type splitName struct {
	name  string
	words []Word
}

// The same few names of tools and fields come up in every run, so the latest are kept split.
var (
	splitNames [1 << 10]atomic.Pointer[splitName]
	nameSeed   = maphash.MakeSeed()
)

// NameWords splits an identifier such as "getUserDetails" or "GET_user-details" into its words. The result must not be changed.
func NameWords(name string) []Word {
	const longestKept = 64
	slot := &splitNames[maphash.String(nameSeed, name)%uint64(len(splitNames))]
	if known := slot.Load(); known != nil && known.name == name {
		return known.words
	}
	var spaced strings.Builder
	for i := range len(name) {
		if i > 0 && shapes[name[i]] == Upper &&
			(shapes[name[i-1]] == Lower || (shapes[name[i-1]] == Upper && i+1 < len(name) && shapes[name[i+1]] == Lower)) {
			spaced.WriteByte(' ')
		}
		spaced.WriteByte(name[i])
	}
	words := slices.Clip(Scan(spaced.String()).Words)
	if len(name) <= longestKept {
		slot.Store(&splitName{strings.Clone(name), words})
	}
	return words
}
