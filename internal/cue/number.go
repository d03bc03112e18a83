package cue

import (
	"strings"

	"github.com/culprit/culprit/internal/text"
)

const numberNames = "zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, thirteen, fourteen, fifteen, " +
	"sixteen, seventeen, eighteen, nineteen, twenty, thirty, forty, fifty, sixty, seventy, eighty, ninety, hundred"

// NumberWords holds the words that Spelled reads.
var NumberWords = text.NewLexicon(numberNames)

var numbers = func() map[uint32]float64 {
	const twenty = 20
	byHash := map[uint32]float64{}
	for i, name := range strings.Split(numberNames, ", ") {
		byHash[text.Hash(name)] = float64(max(i, twenty+10*(i-twenty)))
	}
	return byHash
}()

// Spelled reads a number up to a hundred that words begins with, such as "twenty-nine", and counts its words.
func Spelled(words []text.Word) (n float64, count int) {
	if NumberWords.At(words) == 0 {
		return 0, 0
	}
	if n = numbers[words[0].Hash]; n >= 20 && NumberWords.At(words[1:]) > 0 && numbers[words[1].Hash] < 10 {
		return n + numbers[words[1].Hash], 2
	}
	return n, 1
}
