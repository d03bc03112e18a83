package display

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

// JSON is json.Marshal for text that may be set among markup or reach a terminal.
func JSON(value any) ([]byte, error) {
	encoded, err := json.Marshal(value)
	return escape(encoded), err
}

// WriteJSON writes value as one line that cannot steer a terminal.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(escaper{w})
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// escaper relies on the encoder's writing each value whole.
type escaper struct{ out io.Writer }

func (e escaper) Write(encoded []byte) (int, error) {
	_, err := e.out.Write(escape(encoded))
	return len(encoded), err
}

// escape adds the controls that JSON allows raw to those that the encoder has escaped.
func escape(encoded []byte) []byte {
	var escaped []byte
	for {
		i := bytes.IndexFunc(encoded, func(r rune) bool { return r >= unicode.MaxASCII && steers(r) })
		if i < 0 && escaped == nil {
			return encoded
		} else if i < 0 {
			return append(escaped, encoded...)
		}
		control, size := utf8.DecodeRune(encoded[i:])
		escaped, encoded = fmt.Appendf(append(escaped, encoded[:i]...), `\u%04x`, control), encoded[i+size:]
	}
}
