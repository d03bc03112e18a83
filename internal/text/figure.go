package text

import (
	"math"
	"strings"
	"unicode/utf8"
)

// figure reads a number, with its thousands and decimal marks in either convention.
func (v *valueScanner) figure(start int, bare bool) int {
	s := v.s
	whole, end := digits(s, start)
	number, mark := float64(whole), byte('.')
	if spaced, next := spacedThousands(s, start); !bare && next > end {
		number, end = spaced, next
		if end < len(s) && s[end] == ',' {
			mark = ','
		}
	} else if !bare && end+1 < len(s) && (s[end] == ',' || s[end] == '.') && isDigit(s[end+1]) {
		var group byte
		group, mark = marksOf(s[start:])
		for group != 0 && end+1 < len(s) && s[end] == group {
			thousands, next := digits(s, end+1)
			if next-end != len(",000") {
				break
			}
			number, end = number*1000+float64(thousands), next
		}
	}
	decimals := 0
	if end+1 < len(s) && s[end] == mark && isDigit(s[end+1]) {
		const maxDecimals = 15
		_, next := digits(s, end+1)
		decimals = min(next-end-1, maxDecimals)
		fraction, _ := digits(s[:end+1+decimals], end+1)
		number, end = number+float64(fraction)/math.Pow10(decimals), next
	}
	v.out = append(v.out, Value{
		Kind: Figure, Key: FigureKey(number), Number: number, Decimals: uint8(decimals), Start: uint32(start), End: uint32(end),
	})
	return end
}

// spacedThousands reads the whole part of "1 840,50". A plain space may as well part two figures, so it counts
// only before cents or a euro sign.
func spacedThousands(s string, start int) (number float64, end int) {
	whole, end := digits(s, start)
	if end-start > len("000") || s[start] == '0' {
		return 0, 0
	}
	number, plain := float64(whole), false
	for range 4 {
		space, size := utf8.DecodeRuneInString(s[end:])
		if space != ' ' && space != '\u00a0' && space != '\u202f' {
			break
		}
		group, next := digits(s, end+size)
		if next-end-size != len("000") {
			break
		}
		number, end, plain = number*1000+float64(group), next, plain || space == ' '
	}
	if plain && !strings.HasPrefix(s[end:], " €") {
		if _, cents := digits(s, end+1); !strings.HasPrefix(s[end:], ",") || cents-end != len(",00") {
			return 0, 0
		}
	}
	return number, end
}

// marksOf tells which of comma and full stop groups thousands (0 for neither) and which starts the decimals.
func marksOf(s string) (group, decimal byte) {
	const longest = 32
	end := 0
	for end < min(len(s), longest) && (isDigit(s[end]) || s[end] == ',' || s[end] == '.') {
		end++
	}
	s = strings.TrimRight(s[:end], ",.")
	comma := strings.LastIndexByte(s, ',')
	whole, _, _ := strings.Cut(s, ".")
	switch {
	case isGrouped(whole, ','):
		return ',', '.'
	case comma < 0 && strings.Count(s, ".") > 1 && isGrouped(s, '.'):
		return '.', ','
	case comma >= 0 && isGrouped(s[:comma], '.'):
		return '.', ','
	case comma == len(s)-len(",00") && comma == strings.IndexAny(s, ",."):
		return 0, ','
	}
	return 0, '.'
}

// isGrouped reports whether s is a whole number written in thousands, such as 1,840,000.
func isGrouped(s string, mark byte) bool {
	_, i := digits(s, 0)
	if i == 0 || i > 3 || i == len(s) || s[0] == '0' {
		return false
	}
	for i < len(s) {
		_, next := digits(s, i+1)
		if s[i] != mark || next-i != len(",000") {
			return false
		}
		i = next
	}
	return true
}
