package text

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	hashSeed  = 2166136261
	hashPrime = 16777619
)

// shapes gives each ASCII letter and digit its Shape, and all other bytes none.
var shapes = func() (t [256]Shape) {
	for c := 'a'; c <= 'z'; c++ {
		t[c], t[c-'a'+'A'] = Lower, Upper
	}
	for c := '0'; c <= '9'; c++ {
		t[c] = Digit
	}
	return t
}()

// LooksLikeJSON reports whether s is bracketed as a JSON object, or as an array, is.
func LooksLikeJSON(s string) bool {
	s = strings.TrimSpace(s)
	if len(s) < 2 {
		return false
	}
	first, last := s[0], s[len(s)-1]
	if first == '[' && last == ']' {
		// Prose starts with a bracket too: "[1] A footnote [2]".
		end := strings.IndexAny(s[1:], `]{["`)
		return s[end+1] != ']' || end+2 == len(s)
	}
	return first == '{' && last == '}'
}

// scan appends the words and values of d.Raw to d's slices.
func (d *Doc) scan() {
	s := d.Raw
	d.JSON = LooksLikeJSON(s)
	words, values := d.Words, valueScanner{s: s, out: d.Values, first: len(d.Values)}
	quoted, valuesFrom := false, 0
	for i := 0; i < len(s); {
		c := s[i]
		if shapes[c] == 0 {
			if c < utf8.RuneSelf && c != '\\' {
				quoted = quoted != (c == '"')
				i++
				continue
			}
			if r, size := d.runeAt(i); !isWordRune(r) {
				i += size
				continue
			}
		}

		start, hash, shape := i, uint32(hashSeed), Shape(0)
		for {
			for ; i < len(s) && shapes[s[i]] != 0; i++ {
				shape |= shapes[s[i]]
				hash = (hash ^ uint32(s[i]|0x20)) * hashPrime
			}
			if i == len(s) || (s[i] < utf8.RuneSelf && s[i] != '\\' && s[i] != '\'') {
				break
			}
			r, size := d.runeAt(i)
			if r == '\'' || r == '’' {
				if i+size == len(s) || shapes[s[i+size]]&(Lower|Upper) == 0 || shape&Digit != 0 {
					break
				}
				r = '\''
			} else if !isWordRune(r) || (i > start && (isUnspaced(r) || shape == Digit)) {
				break
			} else if shape |= NonASCII; unicode.IsUpper(r) {
				shape |= Upper
			} else {
				shape |= Lower
			}
			hash = (hash ^ uint32(unicode.ToLower(r))) * hashPrime
			i += size
			if isUnspaced(r) {
				break
			}
		}
		words = append(words, Word{Hash: hash, Start: uint32(start), Len: uint16(min(i-start, math.MaxUint16)), Shape: shape})

		if start >= valuesFrom && shape&NonASCII == 0 && (shape&Digit != 0 || (i+1 < len(s) && joiners[s[i]] && s[i+1] != ' ')) {
			valuesFrom = values.at(start, d.JSON && !quoted)
		}
	}
	d.Words, d.Values = words, values.out
}

// runeAt decodes the character at i, which in JSON may be an escape.
func (d *Doc) runeAt(i int) (r rune, size int) {
	s := d.Raw[i:]
	if s[0] != '\\' || !d.JSON || len(s) < 2 {
		return utf8.DecodeRuneInString(s)
	}
	if s[1] == 'u' && len(s) >= 6 {
		if code, err := strconv.ParseUint(s[2:6], 16, 16); err == nil && code >= utf8.RuneSelf {
			return rune(code), 6
		}
		return ' ', 6
	}
	return ' ', 2
}

func isWordRune(r rune) bool {
	return r >= utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsMark(r))
}

// isUnspaced reports whether r is from a script that puts no spaces between words. Each such character counts as a word.
func isUnspaced(r rune) bool {
	return r >= 0x0e00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}
