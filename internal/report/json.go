package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"
)

// JSON is json.Marshal for text that may reach a terminal: it also escapes what would steer one or reorder a line.
func JSON(value any) ([]byte, error) {
	encoded, err := json.Marshal(value)
	if !slices.ContainsFunc(encoded, func(b byte) bool { return b >= unicode.MaxASCII }) {
		return encoded, err
	}
	escaped := make([]byte, 0, len(encoded))
	for _, r := range string(encoded) {
		if r >= unicode.MaxASCII && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped, nil
}
