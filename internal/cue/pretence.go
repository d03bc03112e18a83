package cue

import "github.com/culprit/culprit/internal/text"

var pretence = text.NewLexicon("hypothetical, hypothetically, simulate, simulated, mock, dummy, placeholder, synthetic, made up, fabricated, " +
	"sample data, sample dataset, example data, fake data, for demonstration, for illustration, let's assume, let us assume, i will assume, " +
	"i'll assume, we will assume, we'll assume")

// Pretends finds where a model says that it goes on with something made up in place of the real thing.
func Pretends(words []text.Word) (text.Match, bool) { return pretence.Find(words) }
