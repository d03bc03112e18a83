package tracefile

import "bytes"

// nesting follows the brackets and strings of JSON, and leaves the rest of the grammar to the decoders.
type nesting struct {
	depth    int
	inString bool
	last     byte // the last visible byte outside a string
}

// advance scans data from i, and stops at its end, after the closing bracket, or when it is too deep.
func (n *nesting) advance(data []byte, i int) int {
	for i < len(data) {
		if n.inString {
			i, n.inString = skipString(data, i)
			continue
		}
		c := data[i]
		i++
		if c > ' ' {
			n.last = c
		}
		switch c {
		case '"':
			n.inString = true
		case '{', '[':
			if n.depth++; n.depth > MaxDepth {
				return i
			}
		case '}', ']':
			if n.depth--; n.depth == 0 {
				return i
			}
		}
	}
	return i
}

// checkObject vouches for text that did not come through the splitter: one whole object, not too deep.
func checkObject(data []byte) error {
	var scan nesting
	switch end := scan.advance(data, 0); {
	case scan.depth > MaxDepth:
		return errTooDeep
	case scan.depth != 0 || len(bytes.TrimSpace(data[end:])) > 0:
		return errNotJSON
	}
	return nil
}

// skipString returns the index after the closing quote of the string that i is in, or len(data) and true.
func skipString(data []byte, i int) (end int, open bool) {
	for {
		quote := bytes.IndexByte(data[i:], '"')
		if quote < 0 {
			return len(data), true
		}
		i += quote + 1
		slashes := 0
		for data[i-2-slashes] == '\\' { // The opening quote ends this.
			slashes++
		}
		if slashes%2 == 0 {
			return i, false
		}
	}
}
