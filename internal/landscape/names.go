package landscape

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/landscape/keys"
)

// Spellings holds the masked values behind the hashes of TARGET keys, where the traces are at hand.
type Spellings map[string]string

func (s Spellings) spell(target string) string {
	name, hash := keys.SplitTarget(target)
	switch value, known := s[hash]; {
	case known:
		return Code(strings.TrimPrefix(name+"="+value, "="))
	case name == "":
		return "one particular value"
	}
	return "one value of " + Code(name)
}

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
		if channel, value := keys.Split(key); channel == keys.Target && (targets == nil || l.Weights[key] > math.Ln2) {
			// A second target is left out if most of the task's steps have it.
			targets = append(targets, spellings.spell(value))
		}
		usual = append(usual, key)
	}
	usual = keys.NewSet(usual...)

	words := []string{deed(l.Tools(b), usual)}
	if command := usual.First(keys.Command); command != "" {
		words = append(words, "("+command+")")
	}
	if len(targets) > 0 {
		words = append(words, "on "+strings.Join(targets[:min(len(targets), 2)], " and "))
	}
	words = append(words, queryWords[usual.First(keys.Novelty)], phaseWords[usual.First(keys.Phase)])
	if b.Side == Trap && usual.Has(keys.Action, keys.Write) {
		if skipped := l.skippedRead(b); skipped != "" {
			words = append(words, "before any "+Code(skipped))
		}
	}
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " ")
}

var (
	queryWords = map[string]string{"repeat": "with a repeated query", "refine": "with a reworded query"}
	phaseWords = map[string]string{"early": "early on", "mid": "midway", "late": "near the end"}
	// The result is in the verb, since "… and got an error failed" cannot be read.
	resultVerbs = [][2]string{
		{keys.TestFailed, "saw tests fail in"},
		{keys.TestPassed, "saw tests pass in"},
		{"rate_limited", "hit a rate limit in"},
		{"timeout", "timed out in"},
		{"permission", "were refused by"},
		{"not_found", `got "not found" from`},
		{"invalid_argument", "had an argument rejected by"},
		{keys.Error, "got an error from"},
		{keys.Empty, "got nothing from"},
	}
)

// Code marks a trace's text in a sentence.
func Code(s string) string { return "`" + strings.ReplaceAll(s, "`", "'") + "`" }

func deed(tools []string, usual keys.Set) string {
	const named = 3
	verb, reply := "called", "replied to the user"
	if i := slices.IndexFunc(resultVerbs, func(r [2]string) bool { return usual.Has(keys.Observed, r[0]) }); i >= 0 {
		verb, reply = resultVerbs[i][1], resultVerbs[i][1]+" the model"
	}
	var deeds, calls []string
	for _, tool := range tools {
		if tool != keys.Reply {
			calls = append(calls, Code(tool))
		}
	}
	if len(calls) > named {
		calls = append(calls[:named-1], fmt.Sprint(len(calls)-named+1, " other tools"))
	}
	if len(calls) > 0 {
		deeds = append(deeds, verb+" "+strings.Join(calls, " or "))
	}
	if slices.Contains(tools, keys.Reply) {
		deeds = append(deeds, reply)
	}
	return strings.Join(deeds, " or ")
}

// skippedRead is a look-up that no visitor had made on reaching the block, and that most good runs had by then.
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
	made, latest := map[string]bool{}, 0
	for i, place := range b.Members {
		if i == 0 || place.Walk != b.Members[i-1].Walk {
			maps.Copy(made, reads(l.Walks[place.Walk].Steps[:place.Step]))
			latest = max(latest, place.Step)
		}
	}
	users := map[string]int{}
	for _, w := range l.Walks {
		if w.Good() {
			for tool := range reads(w.Steps[:min(len(w.Steps), latest+1)]) {
				users[tool]++
			}
		}
	}
	best, most := "", (len(l.Walks)-l.Failed())/2
	for _, tool := range slices.Sorted(maps.Keys(users)) {
		if users[tool] > most && !made[tool] {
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
