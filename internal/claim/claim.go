// Package claim checks the statements of a run's final answer against the run's sources. One pass over the sources
// finds the answer's words and values; each check then looks at a statement from one side, and the gravest result stands.
package claim

import (
	"slices"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// Claim is one checked statement.
type Claim struct {
	// Start and End are byte offsets in the answer.
	Start, End int
	Label      verdict.Label
	// Basis is the evidence against a claim that is not supported.
	Basis Basis
	// Source is the passage that decides the label. Its Text is nil when there is none.
	Source flow.Origin
	// AtStart and AtEnd mark the words of the answer that the sources do not bear out.
	AtStart, AtEnd int
	// Certain is set on a contradiction that is enough to fail the run.
	Certain bool
	// Weak is set when the statement is as likely to be sound, and only put in other words.
	Weak bool
	// FailedWrite is the call that the statement wrongly reports as done.
	FailedWrite *run.Step
}

// Basis is a kind of evidence against a statement.
type Basis uint8

// The kinds, weakest first.
const (
	// Wording is words or names that no source has.
	Wording Basis = iota + 1
	// Negation is a "not" that only the statement or only its source has.
	Negation
	// Field is a yes, a no, a null or a day's hours in a result.
	Field
	// Value is a figure, date, time, identifier or address.
	Value
	// Deed is a write that failed.
	Deed
)

// finding is what one check makes of a statement. Its label is empty if the check cannot tell.
type finding struct {
	label         verdict.Label
	basis         Basis
	certain, weak bool
	start, end    int
	source        flow.Origin
}

var byGravity = []verdict.Label{"", verdict.Supported, verdict.Unsupported, verdict.Stale, verdict.Contradicted}

func worse(a, b finding) finding {
	graver := slices.Index(byGravity, b.label) - slices.Index(byGravity, a.label)
	if !a.certain && (b.certain || graver > 0 || (graver == 0 && (b.basis > a.basis || (b.basis == a.basis && a.weak && !b.weak)))) {
		return b
	}
	return a
}

// checker holds the work on one answer.
type checker struct {
	*flow.Graph
	index
	answer   *text.Doc
	failures cue.Failures
	// inEnglish is set when the answer is, and comparable when its sources are too.
	inEnglish, comparable bool
	// wholes has the features that all statements share.
	wholes   wording
	deciding []*flag
	undone   *undone
	part     *source

	scores         []tally
	figures, named []*quantity
	searches       int
	totals         map[column]running
	// derived holds the values of the answer that were found to follow from the sources.
	derived    map[uint64]bool
	mentioned  map[*text.Lexicon]bool
	successors map[*source]*source
	ownWords   *bool
	weekdays   *[daysInWeek]bool
	// observe is shown the features of each statement, so that the weights can be fitted.
	observe func(*statement, wording)
}

// HasSources reports whether the run recorded anything that an answer could be checked against.
func HasSources(g *flow.Graph) bool {
	return slices.ContainsFunc(g.Passages(), func(p flow.Passage) bool { return p.Step.Kind.Observes() && !p.Context && !p.Step.IsAnswer })
}

// Check labels each statement of the answer that can be checked. It stops one past verdict.MaxClaims.
func Check(g *flow.Graph, failures cue.Failures) []Claim { return check(g, failures, nil) }

func check(g *flow.Graph, failures cue.Failures, observe func(*statement, wording)) (claims []Claim) {
	if g.Run.AnswerStep == nil || !HasSources(g) {
		return nil
	}
	answer := g.Doc(g.Run.Answer)
	c := &checker{
		Graph: g, answer: answer, failures: failures, observe: observe,
		index:   index{vocabulary: vocabulary{terms: make(map[uint64]*term, min(len(answer.Words), 1<<10))}, flags: map[string]*flag{}},
		derived: map[uint64]bool{}, mentioned: map[*text.Lexicon]bool{}, successors: map[*source]*source{},
	}
	for _, s := range c.prepare() {
		if claim := c.judge(s); claim.Label != "" {
			if claims = append(claims, claim); len(claims) > verdict.MaxClaims {
				break
			}
		}
	}
	return claims
}

// prepare splits the answer, and reads the sources if it states anything.
func (c *checker) prepare() (all []*statement) {
	const maxStatements = 5 * verdict.MaxClaims
	for s := range statements(c.answer) {
		if s.aside && len(s.values) == 0 && !cue.ReportsSuccess(s.words) {
			continue
		}
		c.learn(c.answer, s)
		if all = append(all, s); len(all) == maxStatements {
			break
		}
	}
	if len(all) == 0 {
		return nil
	}
	c.sources = sourcesOf(c.Graph, c.failures)
	balance := 0
	for _, s := range c.sources {
		c.read(s)
		if s.observed() && isForeign(s.Words) {
			balance -= len(s.Words)
		} else if s.observed() {
			balance += len(s.Words)
		}
	}
	c.inEnglish = !isForeign(c.answer.Words)
	c.comparable = c.inEnglish && balance >= 0
	c.scores, c.deciding, c.undone = make([]tally, len(c.segments)), c.decidingFlags(), c.lastUndone()
	c.part = c.lastPart()
	c.survey(all)
	return all
}

func (c *checker) judge(s *statement) Claim {
	closest := c.closest(s)
	f := worse(worse(c.checkValues(s, closest), c.checkStale(s)), c.checkRecord(s))
	if c.inEnglish {
		f = worse(worse(worse(f, c.checkDeed(s)), c.checkWhole(s)), worse(c.checkFlags(s), c.checkSchedule(s)))
	}
	if c.comparable {
		f = worse(f, worse(c.checkNegation(s, closest), c.checkWording(s)))
	}
	if f.label == "" {
		return Claim{}
	}
	if found := s.found(); f.label == verdict.Unsupported && 2*found >= len(s.terms) && found > 1 {
		f.label = verdict.Partial
	}
	// What has no source here may have one in the turns that were not seen.
	f.weak = f.weak || (c.Run.LacksHistory() && !f.certain && f.basis != Deed)
	if f.source.Step == nil && f.label != verdict.Unsupported {
		f.source = c.quote(closest, s)
	}
	claim := Claim{Start: s.start, End: s.end, Label: f.label, Source: f.source, Certain: f.certain, Weak: f.weak}
	if f.label != verdict.Supported {
		claim.Basis, claim.AtStart, claim.AtEnd = f.basis, f.start, f.end
	}
	if f.basis == Deed {
		claim.FailedWrite = c.undone.Step
	}
	return claim
}
