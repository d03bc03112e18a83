// Package recall finds the past incidents that bear on a problem.
package recall

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/rank"
)

const (
	// MaxSimilar is the most incidents that are kept.
	MaxSimilar = 15
	// MinSimilarity is the least that makes another problem a related one.
	MinSimilarity = 0.5
	// halfLife is the age at which an incident ranks half as high.
	halfLife = 90 * 24 * time.Hour
	// maxHits is how many matches each search passes on, to be compared exactly. The fleet's keeps the closest maxRelated.
	maxHits, maxRelated = 500, 50
)

// Match says why an incident was recalled.
type Match string

// The matches.
const (
	SameProblem Match = "same_problem"
	ByWords     Match = "words"
	ByMeaning   Match = "meaning"
)

// Similar is a past incident that bears on the problem.
type Similar struct {
	entity.Incident
	Summary    string  `json:"summary"`
	Match      Match   `json:"match"`
	Similarity float64 `json:"similarity"`
	ThisAgent  bool    `json:"this_agent"`
}

// Searched says what was looked for, so that "no evidence" can be checked.
type Searched struct {
	Wording  string   `json:"wording"`
	Symptoms []string `json:"symptoms"`
	// ByMeaning is set when embeddings took part.
	ByMeaning bool `json:"by_meaning"`
	// Related counts the other problems that were close enough and have an outcome.
	Related int `json:"related"`
}

// Result is all that was recalled for a problem on an agent.
type Result struct {
	// Incident is the problem's current incident on the agent, if it has one. It is never among Similar.
	Incident string
	Similar  []Similar
	// Attempts are those on Incident and on Similar.
	Attempts []entity.Attempt
	Searched Searched
}

type closeness struct {
	match      Match
	similarity float64
}

// Search holds the fleet's part of a recall, which all agents share.
type Search struct {
	scope     store.Scope
	problem   entity.Problem
	terms     Terms
	byMeaning bool
	related   map[string]closeness
	// isWhole is set if related lacks no match by words, so that an agent's own search could find no other.
	isWhole   bool
	incidents []entity.Incident
	// attempts holds those read so far, by incident.
	attempts map[string][]entity.Attempt
}

// NewSearch searches the fleet. The problem need not be stored. Meanings holds the similarities of the problems
// whose embeddings are close to its own, and is nil without embeddings.
func NewSearch(scope store.Scope, problem entity.Problem, meanings map[string]float64) *Search {
	s := &Search{scope: scope, problem: problem, terms: TermsOf(problem.Category, problem.Wording), byMeaning: meanings != nil}
	s.attempts = map[string][]entity.Attempt{}
	s.related, s.isWhole = s.byWords(store.Search{WithOutcome: true})
	s.addMeanings(s.related, meanings)
	s.related[problem.ID] = closeness{SameProblem, 1}
	closest := slices.SortedFunc(maps.Keys(s.related), func(a, b string) int {
		return cmp.Or(cmp.Compare(s.related[b].similarity, s.related[a].similarity), cmp.Compare(a, b))
	})
	s.incidents = scope.WithOutcomes(append(closest[:min(len(closest), maxRelated)], problem.ID), "", MaxSimilar+1)
	return s
}

// Neighbours lists the problems that may draw on this one's attempts.
func (s *Search) Neighbours(meanings map[string]float64) []string {
	related, _ := s.byWords(store.Search{})
	s.addMeanings(related, meanings)
	return slices.Sorted(maps.Keys(related))
}

// isOpaque reports whether nothing is known of the failure but the kind of step, which relates it to no other.
func isOpaque(p entity.Problem) bool { return p.Category == rank.Unexplained }

func (s *Search) byWords(search store.Search) (related map[string]closeness, isWhole bool) {
	related, search.Limit = map[string]closeness{}, maxHits
	if search.Symptoms, search.Words = s.terms.Symptoms(), s.terms.Words(); len(search.Words) == 0 || isOpaque(s.problem) {
		return related, true
	}
	hits := s.scope.Search(search)
	for _, hit := range hits {
		if similarity := s.terms.Similarity(strings.Fields(hit.Terms)); similarity >= MinSimilarity && hit.Problem != s.problem.ID {
			related[hit.Problem] = closeness{ByWords, similarity}
		}
	}
	return related, len(hits) < maxHits
}

// addMeanings does not ask for a shared symptom of a description that names none, as its words may be any.
func (s *Search) addMeanings(related map[string]closeness, meanings map[string]float64) {
	for id, other := range s.scope.ProblemsByID(slices.Collect(maps.Keys(meanings))) {
		terms := TermsOf(other.Category, other.Wording)
		compatible := s.terms.SharesSymptom(terms) || len(s.terms.SymptomNames()) == 0 || len(terms.SymptomNames()) == 0
		if compatible && id != s.problem.ID && !isOpaque(s.problem) && !isOpaque(other) && meanings[id] > related[id].similarity {
			related[id] = closeness{ByMeaning, meanings[id]}
		}
	}
}

// For adds a second search, of the agent's own history, and chooses among both. The agent may be entity.AnyAgent.
func (s *Search) For(agent string, now time.Time) Result {
	result := Result{Searched: Searched{Wording: s.problem.Wording, Symptoms: s.terms.SymptomNames(), ByMeaning: s.byMeaning}}
	related, incidents := s.related, s.incidents
	if agent != entity.AnyAgent {
		if !s.isWhole {
			related, _ = s.byWords(store.Search{Agent: agent})
			maps.Copy(related, s.related)
		}
		incidents = append(s.scope.WithOutcomes(slices.Sorted(maps.Keys(related)), agent, MaxSimilar+1), incidents...)
		own, _ := s.scope.LatestIncident(s.problem.ID, agent)
		result.Incident = own.ID
	}

	var candidates []Similar
	seen, others := map[string]bool{result.Incident: true}, map[string]bool{}
	for _, incident := range incidents {
		if !seen[incident.ID] {
			c := related[incident.Problem]
			candidates = append(candidates, Similar{Incident: incident, Match: c.match, Similarity: c.similarity, ThisAgent: incident.Agent == agent})
			seen[incident.ID], others[incident.Problem] = true, true
		}
	}
	delete(others, s.problem.ID)
	result.Similar, result.Searched.Related = choose(candidates, now), len(others)

	ids := []string{result.Incident}
	for _, similar := range result.Similar {
		ids = append(ids, similar.ID)
	}
	result.Attempts = s.attemptsOn(ids)
	return result
}

func (s *Search) attemptsOn(incidents []string) (attempts []entity.Attempt) {
	unread := slices.DeleteFunc(slices.Clone(incidents), func(id string) bool { return id == "" || s.attempts[id] != nil })
	for _, a := range s.scope.AttemptsOn(unread...) {
		s.attempts[a.Incident] = append(s.attempts[a.Incident], a)
	}
	for _, id := range incidents {
		attempts = append(attempts, s.attempts[id]...)
	}
	return attempts
}

// Summarize gives each similar incident its problem's summary.
func (s *Search) Summarize(similar []Similar) {
	var problems []string
	for _, incident := range similar {
		problems = append(problems, incident.Problem)
	}
	found := s.scope.ProblemsByID(problems)
	for i := range similar {
		similar[i].Summary = found[similar[i].Problem].Summary
	}
}

// choose puts this agent's incidents first, and then orders by similarity times recency.
func choose(candidates []Similar, now time.Time) []Similar {
	weight := func(s Similar) float64 {
		return s.Similarity * math.Exp2(-float64(max(0, now.Sub(s.OutcomeAt)))/float64(halfLife))
	}
	slices.SortFunc(candidates, func(a, b Similar) int {
		if a.ThisAgent != b.ThisAgent {
			if a.ThisAgent {
				return -1
			}
			return 1
		}
		return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(a.ID, b.ID))
	})
	return append([]Similar{}, candidates[:min(len(candidates), MaxSimilar)]...)
}
