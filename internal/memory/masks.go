package memory

import (
	"context"
	"regexp/syntax"
	"slices"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/store"
)

// withheld is stored in place of a pattern that would give away what it hides. No real pattern is empty.
const withheld = ""

var errLacksMask = entity.Errorf(entity.ErrInvalid, "a pattern of the processor's mask spells out text, so the database does not hold it; "+
	"give the Collector's configuration with --config, or use that Collector's API")

// masks lists the patterns of every processor that feeds the database, or has fed it. If one was withheld, and this
// memory has been given no configuration, it returns the others with errLacksMask.
func (m *Memory) masks(ctx context.Context) (patterns []string, err error) {
	joined := m.processors.all()
	patterns = slices.Clone(m.options.Settings.Mask)
	isConfigured := len(joined) > 0 || len(patterns) > 0
	for _, p := range joined {
		patterns = append(patterns, p.Settings.Mask...)
	}
	err = m.db.Read(ctx, func(tx *store.Tx) (err error) {
		for _, p := range tx.Processors() {
			for _, pattern := range p.Mask {
				if pattern != withheld {
					patterns = append(patterns, pattern)
				} else if !isConfigured {
					err = errLacksMask
				}
			}
		}
		return err
	})
	return slices.Compact(slices.Sorted(slices.Values(patterns))), err
}

func storableMask(patterns []string) []string {
	patterns = slices.Clone(patterns)
	for i, pattern := range patterns {
		if parsed, err := syntax.Parse(pattern, syntax.Perl); err != nil || spellsOut(parsed) {
			patterns[i] = withheld
		}
	}
	return patterns
}

// spellsOut reports whether a pattern, or one of its alternatives, gives a text rather than a shape: it has no
// repetition, and no choice as wide as that of a digit. A lone dot is taken for one that was not escaped.
func spellsOut(re *syntax.Regexp) bool {
	const digits = 10
	switch re.Op {
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		return isSpace(re.Sub[0])
	case syntax.OpCharClass:
		choices := 0
		for bounds := range slices.Chunk(re.Rune, 2) {
			choices += int(bounds[1]-bounds[0]) + 1
		}
		return choices < digits
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, spellsOut)
	case syntax.OpQuest:
		return true
	}
	return !slices.ContainsFunc(re.Sub, func(part *syntax.Regexp) bool { return !spellsOut(part) })
}

// isSpace tells the gap between a name's words.
func isSpace(re *syntax.Regexp) bool { return len(re.Rune) > 0 && slices.Max(re.Rune) <= ' ' }
