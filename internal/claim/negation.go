package claim

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

var (
	// These begin a new predicate, which an earlier negator does not reach.
	predicates = text.NewLexicon("and it, and is, and has, and have, and the, and they, and there, and are, and does, and offers, and provides, " +
		"and accepts, and allows, and includes, with, it is, it has, it does, they do, which")
	denials = text.NewLexicon("is not, are not, is also not, are also not, is currently not, isn't, aren't, was not, were not, wasn't, weren't, is unavailable, are unavailable, " +
		"not available, not included, not allowed, not offered, not accepted, not supported, is disabled, are disabled, is off, is false")
	copulas = text.NewLexicon("is, are, was, were")
	verbs   = text.NewLexicon("is, are, was, were, has, have, does, do, offers, provides, accepts, allows, includes, it, they, there")
)

func negates(words []text.Word, i int) bool {
	return negators.At(words[i:]) > 0 && notNegators.At(words[i:]) == 0 && (i == 0 || notNegators.At(words[i-1:]) == 0)
}

// polarity says whether a sentence affirms or denies words[first:last+1].
func polarity(d *text.Doc, words []text.Word, first, last int) state {
	const reach = 16
	gap := func(i int) string { return d.Raw[words[i].End():words[i+1].Start] }
	if last+1 < len(words) && strings.ContainsAny(gap(last), ":|") && negates(words, last+1) {
		return no
	}
	// What has a verb of its own is out of reach of a negator before the last comma: "it has no bar, breakfast is served".
	const near = 3
	following := words[last+1 : min(len(words), last+1+near)]
	governed, isSubject := false, copulas.In(following) && !strings.Contains(d.Raw[words[last].End():following[len(following)-1].Start], ",")
	for i := first - 1; i >= max(0, first-reach); i-- {
		if isSubject && strings.Contains(gap(i), ",") && contrasts.In(words[:i]) {
			break
		}
		if strings.ContainsAny(gap(i), ";(") || contrasts.At(words[i:]) > 0 || (predicates.At(words[i:]) > 0 && !negates(words, i+1)) {
			break
		}
		if negates(words, i) {
			return no
		}
		if verbs.At(words[i:]) > 0 {
			if governed = true; i > 0 && strings.Contains(gap(i-1), ",") {
				break
			}
		}
	}
	for i := last + 1; i < min(len(words), last+reach); i++ {
		if denials.At(words[i:]) > 0 && words[i-1].Hash != and {
			if governed && i > last+1 {
				return unknown
			}
			return no
		}
		if verbs.At(words[i:]) > 0 || contrasts.At(words[i:]) > 0 || strings.Contains(gap(i-1), ";") {
			break
		}
	}
	return yes
}

// A sentence with one of these neither plainly affirms nor plainly denies.
var qualifiers = text.Union(conditions, contrasts, text.NewLexicon("until, unless, whether, without, only, few, rarely, hardly, refused, denied, failed"))

var and = text.Hash("and")

// checkNegation finds a statement that repeats its closest source sentence, but for a "not" that only one of them has.
func (c *checker) checkNegation(s *statement, closest segment) finding {
	if s.aside || closest.source == nil || !closest.observed() || silences.In(s.words) || len(s.words) > maxSegmentWords || 4*s.together < 3*len(s.terms) {
		return finding{}
	}
	theirs := closest.Words[closest.first:closest.end]
	if negators.In(s.words) == negators.In(theirs) || qualifiers.In(theirs) || qualifiers.In(s.words) {
		return finding{}
	}
	denier, denying, affirmer, affirming := c.answer, s.words, closest.Doc, theirs
	if negators.In(theirs) {
		denier, denying, affirmer, affirming = affirmer, affirming, denier, denying
	}
	affirmed := contentStems(affirmer, affirming)
	for i := range denying {
		if !negates(denying, i) {
			continue
		}
		// The other must have the words on both sides of the negator, in the same order.
		before, after := contentStems(denier, denying[:i]), contentStems(denier, denying[i+1:])
		if len(before) == 0 || len(after) == 0 || inKey(denier.Raw, denying[i-1].End()) {
			continue
		}
		around := append([]uint64{before[len(before)-1]}, after[:min(len(after), 2)]...)
		if at := slices.Index(affirmed, around[0]); at >= 0 && slices.Equal(affirmed[at:min(len(affirmed), at+len(around))], around) {
			return finding{label: verdict.Contradicted, basis: Negation, start: s.start, end: s.end, source: c.quote(closest, s)}
		}
	}
	return finding{}
}

func contentStems(d *text.Doc, words []text.Word) (stems []uint64) {
	for i, w := range words {
		if grammar.At(words[i:]) == 0 {
			stems = append(stems, d.Stem(w))
		}
	}
	return stems
}
