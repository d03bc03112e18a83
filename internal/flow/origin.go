package flow

import (
	"iter"
	"slices"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// Source returns where v was first supplied before step: by the user, a tool, a document or the instructions,
// in this turn or an earlier one.
func (g *Graph) Source(v text.Value, step *run.Step) (Origin, bool) {
	g.index()
	if origin, found := g.lookUp(g.given, v); found && origin.Precedes(step) {
		return origin, true
	}
	for turn := range g.turns {
		turn.index()
		if origin, found := turn.lookUp(turn.given, v); found {
			return origin, true
		}
	}
	return Origin{}, false
}

// First returns where v first appears in this run. If that is no Supplied passage, its step made the value up or worked it out.
func (g *Graph) First(v text.Value) (Origin, bool) {
	g.index()
	written, isWritten := g.lookUp(g.first, v)
	given, isGiven := g.lookUp(g.given, v)
	if isGiven && (!isWritten || given.Precedes(written.Step)) {
		return given, true
	}
	return written, isWritten
}

// maxPhraseBytes bounds a search by words; anything longer is prose, not a value.
const maxPhraseBytes = 200

// Trace follows what step wrote back to where it began: the first passage before step that holds it, in any spelling.
// Replayed history gives way to the earlier turn that it replays.
func (g *Graph) Trace(written string, step *run.Step) (Origin, bool) {
	if len(written) > maxPhraseBytes {
		return Origin{}, false
	}
	find := func(g *Graph) (Origin, bool) { return g.mention(text.Phrase(written), step) }
	if doc := text.Scan(written); len(doc.Values) > 0 && doc.Values[0].Start <= 1 && int(doc.Values[0].End) == len(written) {
		find = func(g *Graph) (Origin, bool) {
			origin, found := g.First(doc.Values[0])
			return origin, found && origin.Precedes(step)
		}
	}
	origin, found := find(g)
	if found && (!origin.Context || origin.Role == run.RoleSystem) {
		return origin, true
	}
	for turn := range g.turns {
		if earlier, ok := find(turn); ok {
			if origin, found = earlier, true; !earlier.Context {
				break
			}
		}
	}
	return origin, found
}

func (g *Graph) mention(phrase *text.Lexicon, step *run.Step) (Origin, bool) {
	for _, p := range g.passages {
		if !p.Precedes(step) {
			continue
		}
		if match, found := phrase.Find(g.Doc(p.Text).Words); found {
			return Origin{p, match.Start, match.End}, true
		}
	}
	return Origin{}, false
}

// Supplied yields, newest first, the texts that came from outside the models before step, in this turn and the earlier ones.
func (g *Graph) Supplied(step *run.Step) iter.Seq[Passage] {
	return func(yield func(Passage) bool) {
		seen := map[uint64]bool{}
		from := func(turn *Graph) bool {
			for _, p := range slices.Backward(turn.passages) {
				if !p.Supplied() || !p.Precedes(step) || (p.Turn != nil && seen[p.Text.Hash]) {
					continue
				}
				if seen[p.Text.Hash] = true; !yield(p) {
					return false
				}
			}
			return true
		}
		if from(g) {
			g.turns(from)
		}
	}
}
