package landscape

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/landscape/keys"
)

// Spellings holds the masked values behind TARGET keys, where the traces are at hand.
type Spellings map[string]string

// Telling returns the keys that at least half of a block's steps hold, those that set it apart most first.
func (l *Landscape) Telling(b *Block) []string {
	counts := l.keyCounts(b)
	maps.DeleteFunc(counts, func(_ string, n int) bool { return 2*n < len(b.Members) })
	return slices.SortedFunc(maps.Keys(counts), func(x, y string) int {
		return cmp.Or(cmp.Compare(float64(counts[y])*l.Weights[y], float64(counts[x])*l.Weights[x]), cmp.Compare(x, y))
	})
}

func (l *Landscape) keyCounts(b *Block) map[string]int {
	counts := map[string]int{}
	for _, place := range b.Members {
		for _, key := range l.Walks[place.Walk].Sets[place.Step] {
			counts[key]++
		}
	}
	return counts
}

// Tools returns the tools of a block's steps, the most frequent first.
func (l *Landscape) Tools(b *Block) []string {
	counts := map[string]int{}
	for _, place := range b.Members {
		counts[cmp.Or(l.Walks[place.Walk].Steps[place.Step].Keys.First(keys.Tool), "an unnamed tool")]++
	}
	return slices.SortedFunc(maps.Keys(counts), func(x, y string) int { return cmp.Or(counts[y]-counts[x], cmp.Compare(x, y)) })
}

// Name completes "runs that …". It says only what holds for four in five of the block's steps.
func (l *Landscape) Name(b *Block, spellings Spellings) string {
	counts, usual := l.keyCounts(b), keys.Set{}
	var targets []string
	for _, key := range l.Telling(b) {
		if 5*counts[key] < 4*len(b.Members) {
			continue
		}
		if channel, value := keys.Split(key); channel == keys.Target {
			name, _, _ := strings.Cut(value, "=")
			targets = append(targets, cmp.Or(spellings[key], "one particular "+name))
		}
		usual = append(usual, key)
	}
	usual = keys.NewSet(usual...)

	words := []string{deed(l.Tools(b))}
	if command := usual.First(keys.Command); command != "" {
		words = append(words, "("+command+")")
	}
	if len(targets) > 0 {
		words = append(words, "on "+strings.Join(targets[:min(len(targets), 2)], " and "))
	}
	words = append(words, queryWords[usual.First(keys.Novelty)], phaseWords[usual.First(keys.Phase)])
	if skipped := l.skippedRead(b); skipped != "" && usual.Has(keys.Action, keys.Write) {
		words = append(words, "before any `"+skipped+"`")
	}
	for _, result := range resultWords {
		if usual.Has(keys.Observed, result[0]) {
			words = append(words, result[1])
			break
		}
	}
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " ")
}

var (
	queryWords  = map[string]string{"repeat": "with a repeated query", "refine": "with a reworded query"}
	phaseWords  = map[string]string{"early": "early on", "mid": "midway", "late": "near the end"}
	resultWords = [][2]string{
		{keys.TestFailed, "and saw tests fail"},
		{keys.TestPassed, "and saw tests pass"},
		{"rate_limited", "and hit a rate limit"},
		{"timeout", "and timed out"},
		{"permission", "and were refused"},
		{"not_found", "and got \"not found\""},
		{"invalid_argument", "and had an argument rejected"},
		{keys.Error, "and got an error"},
		{keys.Empty, "and got nothing back"},
	}
)

func deed(tools []string) string {
	const named = 3
	var deeds, calls []string
	for _, tool := range tools {
		if tool != keys.Reply {
			calls = append(calls, "`"+tool+"`")
		}
	}
	if len(calls) > named {
		calls = append(calls[:named-1], fmt.Sprint(len(calls)-named+1, " other tools"))
	}
	if len(calls) > 0 {
		deeds = append(deeds, "called "+strings.Join(calls, " or "))
	}
	if slices.Contains(tools, keys.Reply) {
		deeds = append(deeds, "replied to the user")
	}
	return strings.Join(deeds, " or ")
}

// skippedRead is a look-up that most good runs make, and that no visitor had made on reaching the block.
func (l *Landscape) skippedRead(b *Block) string {
	reads := func(steps []keys.Step) map[string]bool {
		tools := map[string]bool{}
		for _, step := range steps {
			if action := step.Keys.First(keys.Action); action == keys.Read || action == keys.Search {
				tools[step.Keys.First(keys.Tool)] = true
			}
		}
		return tools
	}
	if b.Side != Trap {
		return ""
	}
	users := map[string]int{}
	for _, w := range l.Walks {
		if w.Good() {
			for tool := range reads(w.Steps) {
				users[tool]++
			}
		}
	}
	for i, place := range b.Members {
		if i == 0 || place.Walk != b.Members[i-1].Walk {
			for tool := range reads(l.Walks[place.Walk].Steps[:place.Step]) {
				delete(users, tool)
			}
		}
	}
	best, most := "", (len(l.Walks)-l.Failed())/2
	for _, tool := range slices.Sorted(maps.Keys(users)) {
		if users[tool] > most {
			best, most = tool, users[tool]
		}
	}
	return best
}

// Finding sets a block's visitors beside the other runs, in a sentence.
func (l *Landscape) Finding(b *Block, spellings Spellings) string {
	visitors, others := len(b.Visitors), len(l.Walks)-len(b.Visitors)
	did, verb, othersDid := b.Failed, "failed", l.Failed()-b.Failed
	if b.Side == Core {
		did, verb, othersDid = visitors-did, "succeeded", others-othersDid
	}
	finding := fmt.Sprintf("%d of %d runs that %s %s", did, visitors, l.Name(b, spellings), verb)
	if others == 0 {
		return finding
	}
	return fmt.Sprintf("%s; %d of %d others did", finding, othersDid, others)
}
