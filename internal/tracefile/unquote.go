package tracefile

import (
	"bytes"

	"github.com/go-faster/jx"
)

// unquoter decodes JSON strings. Each model call repeats the tools and the history of the one before, as lists of
// objects, so it remembers the last such lists and decodes only what a string adds to one of them.
type unquoter struct {
	lists        [32]list
	oldest       int
	decoder      jx.Decoder
	quoted, text []byte
}

// list is a decoded string. Its stem is how it was written, from after the opening quote to before the last bracket.
type list struct {
	stem []byte
	text string
}

const maxRememberedBytes = 1 << 20

// unquote decodes the string that data begins with, and says how many bytes that took.
func (u *unquoter) unquote(data []byte) (text string, size int, ok bool) {
	known := u.longestStem(data[1:])
	from := 1 + len(known.stem)
	size, open := skipString(data, from)
	if open {
		return "", 0, false
	}
	added := data[from : size-1]
	if known.text != "" && string(added) == "]" {
		return known.text, size, true
	}

	u.quoted = append(append(u.quoted[:0], '"'), data[from:size]...)
	u.decoder.ResetBytes(u.quoted)
	var err error
	if u.text, err = u.decoder.StrAppend(u.text[:0]); err != nil {
		return "", 0, false
	}
	text = known.text[:max(0, len(known.text)-1)] + string(u.text)

	if size <= maxRememberedBytes && bytes.HasSuffix(added, []byte("}]")) {
		if known.text == "" {
			known, u.oldest = &u.lists[u.oldest], (u.oldest+1)%len(u.lists)
			known.stem = known.stem[:0]
		}
		known.stem, known.text = append(known.stem, added[:len(added)-1]...), text
	}
	return text, size, true
}

var noList list

func (u *unquoter) longestStem(data []byte) *list {
	const tail = 32 // Histories begin alike, so their ends tell them apart sooner.
	longest := &noList
	for i := range u.lists {
		stem := u.lists[i].stem
		if n := len(stem); n > len(longest.stem) && n < len(data) &&
			bytes.HasSuffix(data[:n], stem[max(0, n-tail):]) && bytes.HasPrefix(data, stem) {
			longest = &u.lists[i]
		}
	}
	return longest
}
