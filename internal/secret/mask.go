package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// Masked stands where a secret was.
const Masked = "[masked]"

// Masker quotes content safely. Beyond what looks like a secret, it masks the values that were seen as secrets
// elsewhere in the run, since an error or an answer may repeat a password without naming it.
// The zero value knows no such values.
type Masker struct {
	// Patterns match whatever else the user wants masked. If one has a group, only its first group is.
	Patterns []*regexp.Regexp
	known    []string
}

// maxKnown bounds the cost of a quotation. Further secrets are still masked wherever they look like one.
const maxKnown = 1024

// Learn remembers a secret value, and reports whether it is new.
func (m *Masker) Learn(value string, kind Kind) bool {
	const shortest = 4
	// Prose such as "password: required" must not hide that word everywhere.
	plain := kind != Card && !IsDistinct(value) && commonWords.In(text.Scan(value).Words)
	if plain || kind == Opaque || len(value) < shortest || len(m.known) == maxKnown || slices.Contains(m.known, value) {
		return false
	}
	m.known = append(m.known, value)
	return true
}

var commonWords = text.NewLexicon("the, this, your, must, required, string, please, invalid, incorrect, missing, none, enter, when, that")

// IsDistinct reports whether a secret is unlike any word, so that meeting it again can only mean that it was copied.
func IsDistinct(value string) bool {
	const shortest = 8
	return len(value) >= shortest && looksRandom(value) && !strings.ContainsAny(value, "<>{}*") &&
		!strings.Contains(strings.ToLower(value), "your") && !strings.Contains(value, "EXAMPLE")
}

// Quote returns s masked, as valid UTF-8, and cut to at most limit bytes.
func (m *Masker) Quote(s string, limit int) string { return m.Excerpt(s, 0, len(s), limit) }

// Excerpt is Quote for s[start:end]. It looks beyond both ends, so that a secret is masked though the excerpt
// holds only part of it, or not the name that gives it away.
func (m *Masker) Excerpt(s string, start, end, limit int) string {
	const margin = 256
	cut := end-start > limit+margin
	if cut {
		end = start + limit + margin
	}
	from := max(0, start-margin)
	window := s[from:min(len(s), end+margin)]
	start, end = start-from, end-from

	var out strings.Builder
	for _, span := range m.spans(window) {
		if span.End > start && span.Start < end {
			if span.Start >= start || out.Len() == 0 {
				out.WriteString(window[start:max(start, span.Start)])
				out.WriteString(Masked)
			}
			start = min(span.End, end)
		}
	}
	out.WriteString(window[start:end])
	if cut {
		out.WriteString(display.Ellipsis)
	}
	return display.Cap(strings.ToValidUTF8(out.String(), ""), limit)
}

func (m *Masker) spans(s string) []Span {
	library := text.NewLibrary()
	defer library.Release()
	spans := Find(library.Doc(&run.Text{Value: s}))
	for _, pattern := range m.Patterns {
		group := 2 * min(1, pattern.NumSubexp())
		for _, match := range pattern.FindAllStringSubmatchIndex(s, -1) {
			if match[group] < 0 {
				spans = append(spans, Span{Start: match[0], End: match[1]})
			} else if match[group] < match[group+1] {
				spans = append(spans, Span{Start: match[group], End: match[group+1]})
			}
		}
	}
	for _, value := range m.known {
		// A long secret, such as a private key, can begin before the window or end after it.
		const overlap = 48
		if len(value) > overlap && len(s) >= overlap {
			if i := strings.Index(value, s[:overlap]); i >= 0 {
				spans = append(spans, Span{Start: 0, End: min(len(s), len(value)-i)})
			}
		}
		head := value[:min(len(value), overlap)]
		for from := 0; from < len(s); {
			i := strings.Index(s[from:], head)
			if i < 0 {
				break
			}
			spans = append(spans, Span{Start: from + i, End: min(len(s), from+i+len(value))})
			from += i + len(value)
		}
	}
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	return spans
}
