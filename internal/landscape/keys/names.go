package keys

import (
	"strings"
	"unicode"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/secret"
)

const longestName = 64

// names makes a run's words fit to store and show: a model can put anything where a name belongs.
type names struct {
	run *run.Run
	// knowing has read the whole run for its secrets. That is slow, and so is left until a name looks like one.
	knowing *secret.Masker
}

func (n *names) clean(s string, limit int) string {
	isPlain := func(r rune) bool { return r >= 'a' && r <= 'z' || r == '_' }
	if len(s) <= limit && len(n.run.Private) == 0 && strings.TrimFunc(s, isPlain) == "" {
		return s
	}
	masker := &secret.Masker{Patterns: n.run.Private}
	if strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("_.- ", r) }) {
		if n.knowing == nil {
			n.knowing = detect.MaskerOf(n.run)
		}
		masker = n.knowing
	}
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return -1
		}
		return r
	}, masker.Quote(s, limit))
}

func (n *names) name(s string) string { return n.clean(s, longestName) }

// label keeps apart two names that masking or cutting would make one.
func label(s string, clean func(string, int) string) string {
	const longest = 120
	if shown := clean(s, longest); shown != s {
		return shown + " #" + hash(s)
	} else if s != "" {
		return shown
	}
	return Unknown
}
