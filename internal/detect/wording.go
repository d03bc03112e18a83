package detect

import (
	"slices"
	"strings"
	"unicode"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/secret"
	"github.com/culprit/culprit/internal/text"
)

// wording is an error's message without its values, so that the same error reads the same in every run.
func (c *Case) wording(f *cue.Failure) string {
	const longest = 16
	doc := c.Doc(f.Message)
	written := map[uint32]bool{}
	for _, w := range c.Doc(f.Step.Arguments).Words {
		written[w.Hash] = true
	}
	// A secret is a value too, though it may look like a word.
	var visible *text.Doc
	if quoted := c.Masker.Quote(doc.Raw, 64*longest); strings.Contains(quoted, secret.Masked) {
		visible = text.Scan(quoted)
	}
	var words []string
	values := doc.Values
	for _, w := range c.complaint(f) {
		for len(values) > 0 && values[0].End <= w.Start {
			values = values[1:]
		}
		// Frameworks put the error's class before its message, and their own advice on the lines after it.
		if len(words) == longest || (len(words) > 1 && strings.HasSuffix(strings.TrimRight(doc.Raw[:w.Start], " "), "\n")) {
			break
		}
		word, inValue := strings.ToLower(doc.Spelling(w)), len(values) > 0 && values[0].Start <= w.Start
		inValue = inValue || visible != nil && !slices.ContainsFunc(visible.Words, func(v text.Word) bool { return v.Hash == w.Hash })
		if !inValue && !written[w.Hash] && !inID(doc.Raw, w) && !strings.HasSuffix(word, "error") && !strings.HasSuffix(word, "exception") {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

// inID reports whether a word has a digit, or is joined by hyphens to one that has, as in 8841-AC.
func inID(raw string, w text.Word) bool {
	const reach = 64
	ends := func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	before, after := raw[max(0, int(w.Start)-reach):w.Start], raw[w.Start:min(len(raw), w.End()+reach)]
	if end := strings.IndexFunc(after, ends); end >= 0 {
		after = after[:end]
	}
	return w.Shape&text.Digit != 0 || strings.ContainsFunc(before[strings.LastIndexFunc(before, ends)+1:]+after, unicode.IsDigit)
}

// complaint is the words of an error after any echo of the whole call, which names every argument and so none.
func (c *Case) complaint(f *cue.Failure) []text.Word {
	const longestEcho = 2 << 10
	doc, arguments := c.Doc(f.Message), c.Arguments(f.Step.Arguments)
	opening := doc.Raw[:min(len(doc.Raw), longestEcho)]
	end := 0
	for _, a := range arguments {
		at := strings.Index(opening, a.Name)
		if at < 0 || !strings.Contains(opening[at:], a.Value) {
			return doc.Words
		}
		end = max(end, at)
	}
	closing := strings.IndexByte(opening[end:], '}')
	if open := strings.LastIndexByte(opening[:end], '{'); open >= 0 && closing >= 0 { // The call may be echoed twice.
		end += strings.LastIndex(opening[open:], opening[open:end+closing+1])
	}
	after := slices.IndexFunc(doc.Words, func(w text.Word) bool { return int(w.Start) > end+closing })
	if len(arguments) < 2 || closing < 0 || after < 0 {
		return doc.Words
	}
	return doc.Words[after:]
}

func (c *Case) complaintText(f *cue.Failure) string {
	if words := c.complaint(f); len(words) < len(c.Doc(f.Message).Words) {
		return f.Message.Value[words[0].Start:]
	}
	return f.Message.String()
}
