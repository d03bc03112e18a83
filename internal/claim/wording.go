package claim

import (
	"math"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// wording is how far a statement's words stray from the sources, feature by feature.
type wording [featureCount]float64

const (
	always = iota
	// rareShare is the share of its terms that are neither in a source nor common.
	rareShare
	// newName is 1 if it has a name of which no source has any part.
	newName
	// newItem is 1 if one of its rare words is an item of a list, where invention is cheap.
	newItem
	// covered is the largest share of its terms that one sentence of a source has.
	covered
	// answerShare is the share of new words in the whole answer.
	answerShare
	// answerLength is the logarithm of the answer's words, since a long answer has more chances of a false alarm.
	answerLength
	// fromRecords is 1 if the sources are records, which cannot be told without new words.
	fromRecords
	featureCount
)

// A statement is flagged from odds of about one in six, and the evidence is weak up to odds of about one in two.
const (
	doubt  = -1.7
	likely = -0.5
)

func (w *wording) score(weights *wording) (sum float64) {
	for i, x := range w {
		sum += x * weights[i]
	}
	return sum
}

// checkWording weighs the words that no source has. A statement that is neither clearly borne out nor clearly new gets no label.
func (c *checker) checkWording(s *statement) finding {
	if s.aside || len(s.terms) == 0 || silences.In(s.words) || isForeign(s.words) {
		return finding{}
	}
	w, stray := c.measure(s)
	if c.observe != nil {
		c.observe(s, w)
	}
	switch score := w.score(&weights); {
	case stray.term != nil && score > doubt:
		return finding{label: verdict.Unsupported, basis: Wording, weak: score < likely || (w[newName] == 0 && !c.isAccount(s)), start: stray.start, end: stray.end}
	case 2*s.found() >= len(s.terms):
		return finding{label: verdict.Supported}
	}
	return finding{}
}

var (
	speaker = text.NewLexicon("i, i've, i'm, we, we've, we're, my, our")
	// These give advice, a wish or a guess, or tell of an absence, none of which a source would spell out.
	unasserted = text.NewLexicon("you can, you could, you may, you should, you'll, should, might, may, could, would, likely, probably, often, usually, " +
		"typically, be sure, make sure, consider, try, no, nothing, none")
	// These open a sentence that tells the user what to do next.
	nextSteps = text.NewLexicon("send, bring, call, ring, contact, ask, email, reply, tell, come")
	// These ask for words of the model's own.
	commissions = text.NewLexicon("write, draft, compose, suggest, recommend, brainstorm, explain, why, how do i, how can i, should i, joke, poem, story, ideas")
)

// isAccount reports whether s is a sentence that asserts something of the world, in an answer that is meant to keep to its sources.
// A fragment, the writer's report of its own work, and an answer to a task that calls for new words, as programming does, are not.
func (c *checker) isAccount(s *statement) bool {
	if !english.In(s.words) || speaker.In(s.words) || unasserted.In(s.words) || nextSteps.At(s.words) > 0 {
		return false
	}
	if c.ownWords == nil {
		turn := c.Run.Last(run.UserTurn)
		c.ownWords = new((turn != nil && commissions.In(c.Doc(turn.Output).Words)) ||
			slices.ContainsFunc(c.Run.Steps, func(step *run.Step) bool { return cue.Program(step) != "" }))
	}
	return !*c.ownWords
}

// measure gives the features of s, and the stretch of new words that is most to blame, if any is.
func (c *checker) measure(s *statement) (w wording, stray use) {
	w = c.wholes
	streak, weight, heaviest, rare := 0, 0, 0, 0
	for i, u := range s.terms {
		if !c.isNew(u) {
			streak, weight = 0, 0
			continue
		}
		streak, weight = streak+1, weight+1
		if word := c.answer.Raw[u.start:u.end]; u.isName && !isAcronym(word) && !c.nextToKnownName(s, i) {
			w[newName], weight = 1, weight+len(s.terms)
		}
		if !u.isCommon {
			rare++
			w[rareShare], weight = w[rareShare]+1/float64(len(s.terms)+1), weight+2
			if before, after := c.answer.Raw[:u.start], c.answer.Raw[u.end:]; strings.HasPrefix(after, ", and ") ||
				(strings.HasPrefix(after, ",") && strings.HasSuffix(before, ", ")) {
				w[newItem] = 1
			}
		}
		if weight > heaviest {
			heaviest, stray = weight, u
			stray.start = s.terms[i+1-streak].start
		}
	}
	w[covered] = float64(s.together) / float64(len(s.terms)+1)
	if w[newName] == 0 && (rare < 2 || (!english.In(s.words) && len(s.words) < 4)) {
		// One new word is as likely a synonym.
		stray = use{}
	}
	return w, stray
}

// survey measures the answer and its sources as wholes.
func (c *checker) survey(all []*statement) {
	// The head start keeps a few new words from looking like much in an answer of one sentence.
	terms, unknown := 10, 0
	for _, s := range all {
		for _, u := range s.terms {
			if terms++; !s.aside && c.isNew(u) {
				unknown++
			}
		}
	}
	// The weights were fitted to answers of about these lengths, and say nothing of others.
	const shortest, longest = 40, 400
	c.wholes = wording{
		always: 1, answerShare: float64(unknown) / float64(terms), answerLength: math.Log(float64(min(max(len(c.answer.Words), shortest), longest))),
	}
	for _, s := range c.sources {
		if s.observed() && s.JSON && slices.ContainsFunc(s.Values[:min(len(s.Values), maxOperands)], s.fillsField) {
			c.wholes[fromRecords] = 1
		}
	}
}

// isNew reports whether u is a word that no source has.
func (c *checker) isNew(u use) bool {
	return !u.isValue && !u.found() && (!u.isName || !c.hasFormOf(c.answer.Raw[u.start:u.end]))
}

// hasFormOf reports whether a source has another form of name: "Korea" for Korean, "TX" for Texas, "°F" for Fahrenheit.
func (c *checker) hasFormOf(name string) bool {
	if _, isUnit := measures[text.Stem(name)]; isUnit || zones.In(text.Scan(name).Words) || (len(name) > nameRoot && c.has(rootOf(name))) {
		return true
	}
	if day, isDay := weekdays[text.Hash(name)]; isDay && c.mentions(dayNames[day]) {
		return true
	}
	if calendar[text.Stem(name)] && (c.week.rows > 0 || slices.ContainsFunc(c.namedValues(), func(q *quantity) bool { return q.Kind == text.Date })) {
		return true
	}
	name = strings.ToUpper(name)
	return slices.ContainsFunc(c.acronyms, func(acronym string) bool {
		rest, found := name, name[0] == acronym[0]
		for i := 0; found && i < len(acronym); i++ {
			_, rest, found = strings.Cut(rest, acronym[i:i+1])
		}
		return found
	})
}

// A date or a timetable implies these names.
var calendar = stemSet("monday, tuesday, wednesday, thursday, friday, saturday, sunday, january, february, march, april, june, july, " +
	"august, september, october, november, december")

func isAcronym(word string) bool {
	word = strings.TrimSuffix(word, "s")
	return word == strings.ToUpper(word)
}

// nextToKnownName reports whether term i is part of a longer name, of which the sources have another part.
func (c *checker) nextToKnownName(s *statement, i int) bool {
	u := s.terms[i]
	return slices.ContainsFunc(s.terms[max(0, i-1):min(len(s.terms), i+2)], func(other use) bool {
		return other.found() && c.answer.Raw[other.start] <= 'Z' && (other.end+1 == u.start || u.end+1 == other.start)
	})
}
