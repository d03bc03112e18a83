package text

import (
	"math"
	"strings"
)

// Value is something that can travel from step to step and be recognised again in another spelling.
type Value struct {
	// Key is equal for two spellings of one value: "$1,840.50" and "1840.5", "Nov 6" and "2026-11-06".
	Key uint64
	// Number is a figure's size without its sign, a date's year (0 if not stated), or a time's minute of the day.
	Number     float64
	Start, End uint32
	Kind       Kind
	// Decimals is the number of digits written after a figure's decimal mark.
	Decimals uint8
	// Alternative marks a second reading of the value before it, as with 01/02/2026.
	Alternative bool
}

// Kind is the sort of a value.
type Kind uint8

// The sorts of value. An Identifier mixes letters and digits; an Address is a URL, an e-mail address or a path.
const (
	Figure Kind = iota + 1
	Date
	Time
	Identifier
	Address
)

func (k Kind) String() string {
	return [...]string{"", "figure", "date", "time", "identifier", "address"}[k]
}

// Same reports whether v and other are one value. A date with no year is the same as that day of any year.
func (v Value) Same(other Value) bool {
	return v.Key == other.Key && (v.Kind != Date || v.Number == 0 || other.Number == 0 || v.Number == other.Number)
}

// FigureKey is the Key of the figure n.
func FigureKey(n float64) uint64 {
	// Rounding hides the noise of binary fractions, so that 0.1+0.2 is 0.3.
	return mix(Figure, math.Float64bits(math.Round(math.Abs(n)*1e6)))
}

func mix(kind Kind, bits uint64) uint64 {
	bits = (bits ^ bits>>32 ^ uint64(kind)<<56) * 0x9e3779b97f4a7c15
	return bits ^ bits>>29
}

// joiners are the bytes that may hold the words of one value together.
var joiners = [256]bool{'-': true, '_': true, '.': true, '/': true, ':': true, '@': true, '+': true}

type valueScanner struct {
	s     string
	out   []Value
	first int // where this text's values begin in out
}

// at reads the values that begin with the word at start, and returns the offset from which to look for more.
// In JSON outside a string, bare is set: a comma there separates two figures.
func (v *valueScanner) at(start int, bare bool) int {
	s := v.s
	if isDigit(s[start]) {
		if end, ok := v.dateOrTime(start); ok {
			return end
		}
	}
	end, shape, joins := start, Shape(0), 0
	for {
		for ; end < len(s) && shapes[s[end]] != 0; end++ {
			shape |= shapes[s[end]]
		}
		if end+1 >= len(s) || !joiners[s[end]] || shapes[s[end+1]] == 0 || s[end] == ':' {
			break
		}
		end++
		joins++
	}
	token := s[start:end]
	switch {
	case strings.HasPrefix(s[end:], "://"):
		return v.url(start, end+len("://"))
	case joins > 0 && isAddress(token, start > 0 && s[start-1] == '/'):
		v.addNamed(Address, start, end, token)
		return end
	case shape&Digit == 0:
		return end
	case isDigit(token[0]) && !isCode(token, shape, joins):
		return v.figure(start, bare)
	case len(token) >= 3 && (joins == 0 || strings.ContainsAny(token, "-_") || isDigit(token[0]) || hasMixedWord(token)):
		v.addNamed(Identifier, start, end, token)
		return end
	}
	// "Rs.500" or "page/2": the figure is picked up at its own word.
	return start + max(strings.IndexAny(token, "./+"), 1)
}

func hasMixedWord(token string) bool {
	return strings.ContainsAny(token[:strings.IndexAny(token, "./+@")], "0123456789")
}

// isCode reports whether a token that starts with a digit names something rather than counts it.
func isCode(token string, shape Shape, joins int) bool {
	const maxExactDigits = 15
	if shape == Digit {
		return (joins == 0 && len(token) > maxExactDigits) ||
			(strings.Count(token, "-") >= 2 && !strings.Contains(token, ".")) ||
			(strings.Count(token, ".") >= 2 && !strings.Contains(token, "-") && !isGrouped(token, '.'))
	}
	unit := strings.TrimLeft(token, "0123456789.")
	if strings.ContainsAny(unit, "0123456789") {
		// A range such as "10-15kg", unless letters and digits alternate.
		return !strings.HasPrefix(unit, "-") || strings.ContainsAny(strings.TrimLeft(unit, "-0123456789."), "0123456789")
	}
	const maxUnit = 3
	return joins == 0 && shape&Lower == 0 && len(unit) > maxUnit
}

func isAddress(token string, rooted bool) bool {
	if at := strings.IndexByte(token, '@'); at >= 0 {
		return strings.Contains(token[at:], ".")
	}
	slash := strings.LastIndexByte(token, '/')
	if slash < 0 {
		return strings.HasPrefix(token, "www.")
	}
	return !isDigit(token[0]) && (rooted || strings.Contains(token, "."))
}

func (v *valueScanner) url(start, host int) int {
	end := host
	for end < len(v.s) && v.s[end] > ' ' && !strings.ContainsRune("\"'<>\\`]", rune(v.s[end])) {
		end++
	}
	end = host + len(strings.TrimRight(v.s[host:end], ".,;:!?)*"))
	if end > host {
		v.addNamed(Address, start, end, v.s[host:end])
	}
	return end
}

// addNamed adds a value whose key is made of name's letters and digits alone, so that "CG-204" is "cg204".
func (v *valueScanner) addNamed(kind Kind, start, end int, name string) {
	name = strings.TrimPrefix(name, "www.")
	key := uint64(14695981039346656037)
	for i := range len(name) {
		if shapes[name[i]] != 0 {
			key = (key ^ uint64(name[i]|0x20)) * 1099511628211
		}
	}
	v.out = append(v.out, Value{Kind: kind, Key: mix(kind, key), Start: uint32(start), End: uint32(end)})
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// digits reads the whole number at s[i:] and returns the offset past it.
func digits(s string, i int) (n, end int) {
	const saturated = 1e17
	for end = i; end < len(s) && isDigit(s[end]); end++ {
		if n < saturated {
			n = n*10 + int(s[end]-'0')
		}
	}
	return n, end
}
