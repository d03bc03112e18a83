package text

// Stem is equal for most forms of one English word: "seat", "Seats" and "seating". It is the word's first letters,
// less its ending, packed into a number.
func Stem(word string) uint64 {
	const kept, shortest = 6, 3
	n := len(word)
	at := func(fromEnd int) byte { return word[n-fromEnd] | 0x20 }
	if n > shortest && n < kept+len("ings") {
		if at(1) == 's' && at(2) != 's' {
			if n--; word[n-1] == '\'' {
				n--
			}
		}
		full := n
		switch {
		case n >= shortest+3 && at(1) == 'g' && at(2) == 'n' && at(3) == 'i':
			n -= 3
		case n >= shortest+2 && at(1) == 'd' && at(2) == 'e', n >= shortest+3 && at(1) == 'y' && at(2) == 'l':
			n -= 2
		case n > shortest && at(1) == 'e':
			n--
		}
		if n > shortest && (at(1) == 'y' || at(1) == 'i' || (at(1) == at(2) && (n < full || at(1) == 'l' || at(1) == 's'))) {
			n--
		}
	}
	var stem uint64
	for i := range min(n, kept) {
		stem = stem<<8 | uint64(word[i]|0x20)
	}
	return stem
}

// Stem is the stem of a word of d. A word with digits or with letters beyond ASCII has only its own form.
func (d *Doc) Stem(w Word) uint64 {
	if w.Shape&(Digit|NonASCII) != 0 {
		return 1<<63 | uint64(w.Hash)
	}
	return Stem(d.Spelling(w))
}
