package claim

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// flag is a field of a result that says yes, no or nothing.
type flag struct {
	*source
	offset int
	// states gathers every record that has the field. Where they differ, it decides nothing.
	states state
	count  int
	name   []string
	// group is the last word in the name of the object that holds it, if that has a name.
	group string
	// isGroup is set on such an object, which says yes if any of its fields does.
	isGroup bool
}

type state uint8

const (
	yes state = 1 << iota
	no
	unknown
)

const flagWords = "true, yes, false, no, null, none"

var flagPositions = numbered(flagWords)

func isKeyByte(c byte) bool {
	return c == '_' || c == ' ' || c == '-' || (c|0x20 >= 'a' && c|0x20 <= 'z') || (c >= '0' && c <= '9')
}

// inKey reports whether the word that ends at offset is part of a field's name, in JSON or as Python prints a dict.
func inKey(raw string, offset int) bool {
	const longest = 40
	rest := raw[offset:min(len(raw), offset+longest)]
	colon := strings.IndexByte(rest, ':')
	if colon < 1 || (rest[colon-1] != '"' && rest[colon-1] != '\'') {
		return false
	}
	for rest = strings.TrimSuffix(rest[:colon-1], `\`); rest != "" && isKeyByte(rest[0]); {
		rest = rest[1:]
	}
	return rest == ""
}

// keyBefore is the name of the field whose value begins at offset, or empty.
func keyBefore(raw string, offset int) string {
	const longest = 80
	before, isValue := strings.CutSuffix(strings.TrimRight(raw[max(0, offset-longest):offset], ` "'\$-[`), ":")
	name := strings.TrimRight(before, `"'\`)
	if !isValue || name == before {
		return ""
	}
	return name[strings.LastIndexAny(name, `"'`)+1:]
}

func hasHump(word string) bool {
	for i := 1; i < len(word); i++ {
		if word[i] <= 'Z' && word[i] >= 'A' && word[i-1] >= 'a' {
			return true
		}
	}
	return false
}

// nameParts splits "isGiftWrapped" or "gift_wrapped" into its words.
func nameParts(name string) []string { return appendNameParts(nil, name) }

func appendNameParts(parts []string, name string) []string {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		start := 0
		for i := 1; i < len(word); i++ {
			if hasHump(word[i-1 : i+1]) {
				parts, start = append(parts, word[start:i]), i
			}
		}
		parts = append(parts, word[start:])
	}
	return parts
}

func (x *index) readFlag(s *source, w text.Word) {
	const maxFlags = 256
	key := keyBefore(s.Raw, int(w.Start))
	if after := strings.TrimLeft(s.Raw[w.End():], " "); key == "" || after == "" || !strings.ContainsRune("\"',}\r\n\\", rune(after[0])) {
		return
	}
	f := x.flags[key]
	if f == nil {
		if len(x.flags) >= maxFlags {
			return
		}
		f = &flag{source: s, offset: int(w.Start), name: nameParts(key), group: groupOf(s.Raw, int(w.Start))}
		x.flags[key] = f
	}
	if state := state(1) << (flagPositions[w.Hash] / 2); state == yes && f.group != "" {
		x.readGroup(f)
	}
	f.count++
	f.states |= 1 << (flagPositions[w.Hash] / 2)
}

func (x *index) readGroup(member *flag) {
	if key := member.group + "{"; x.flags[key] == nil {
		x.flags[key] = &flag{source: member.source, offset: member.offset, name: []string{member.group}, states: yes, count: 1, isGroup: true}
	}
}

func groupOf(raw string, offset int) string {
	const reach = 400
	before := raw[max(0, offset-reach):offset]
	if brace := strings.LastIndexAny(before, "{}"); brace >= 0 && before[brace] == '{' {
		if parts := nameParts(keyBefore(before, brace)); len(parts) > 0 {
			return parts[len(parts)-1]
		}
	}
	return ""
}

var (
	// Fields with these names are about the call or its paging, and an answer uses the words in other senses.
	plumbing   = stemSet("error, success, ok, next, more, previous, cursor, message, result, data, value, status, id, name, type, note, default")
	possession = text.NewLexicon("has, have, offer, offers, offering, provide, provides, include, includes, including, features, accepts, allows, " +
		"takes, supports, available, with")
	particle = stemSet("is, has, can, was, for, of, to, flag, enabled, allowed, allows, accepts")
)

// decidingFlags returns the flags that have one state and that the answer may speak of, each named by the words
// that tell it from the others.
func (x *index) decidingFlags() (flags []*flag) {
	prefixes := map[string]int{}
	for _, f := range x.flags {
		if len(f.name) > 1 {
			prefixes[f.name[0]]++
		}
	}
	for _, f := range x.flags {
		if len(f.name) > 1 && prefixes[f.name[0]] > 2 {
			f.name = f.name[1:]
		}
		f.name = slices.DeleteFunc(f.name, func(part string) bool { return particle[text.Stem(part)] })
		if len(f.name) == 0 || f.states&(f.states-1) != 0 || plumbing[text.Stem(f.name[len(f.name)-1])] {
			continue
		}
		// More fields of that name than flags means that other records hold some other value in it.
		onlyFlag := func(name string) bool {
			t := x.lookUp(text.Stem(name))
			return t != nil && t.asKey <= f.count
		}
		if slices.ContainsFunc(f.name, onlyFlag) || onlyFlag(strings.Join(f.name, "")) {
			flags = append(flags, f)
		}
	}
	slices.SortFunc(flags, func(a, b *flag) int {
		return cmp.Or(slices.Compare(a.name, b.name), a.offset-b.offset, a.Step.Number-b.Step.Number)
	})
	return flags
}

// mention finds the flag's name among the stems of a statement, as words or written as one.
func (f *flag) mention(answer *text.Doc, s *statement, stems []uint64) (first, last int, found bool) {
	joined := strings.Join(f.name, "")
	if i := slices.Index(stems, text.Stem(joined)); i >= 0 {
		// Stems alone would take "tourists" for "touristy".
		said, named := strings.ToLower(answer.Spelling(s.words[i])), strings.ToLower(joined)
		alike := strings.HasPrefix(said, strings.TrimRight(named, "se")) || strings.HasPrefix(named, strings.TrimRight(said, "se"))
		if alike || len(f.name) == 1 {
			return i, i, alike && (len(f.name) > 1 || !isName(answer, s, i))
		}
	}
	const slack = 2
	last = slices.Index(stems, text.Stem(f.name[len(f.name)-1]))
	first = last
	for _, part := range f.name[:len(f.name)-1] {
		from := max(0, last-len(f.name)-slack)
		i := slices.Index(stems[from:last+1], text.Stem(part))
		if i < 0 {
			return 0, 0, false
		}
		first = min(first, from+i)
	}
	return first, last, last >= 0
}

// namesMemberOf reports whether a statement narrows a group down to one of its fields, as "valet parking" does.
func (c *checker) namesMemberOf(group *flag, stems []uint64) bool {
	return slices.ContainsFunc(c.deciding, func(f *flag) bool {
		return f.group == group.name[0] && slices.Contains(stems, text.Stem(f.name[0]))
	})
}

// checkFlags compares what a statement affirms or denies with the fields that it names.
func (c *checker) checkFlags(s *statement) (worst finding) {
	if len(c.deciding) == 0 || s.aside || silences.In(s.words) {
		return worst
	}
	stems := make([]uint64, len(s.words))
	for i, w := range s.words {
		stems[i] = c.answer.Stem(w)
	}
	for _, f := range c.deciding {
		first, last, found := f.mention(c.answer, s, stems)
		if !found {
			continue
		}
		// If the sources use the word in their prose as well, the statement may rest on that.
		t := c.lookUp(stems[last])
		inProse := t != nil && t.asContent
		if lead := c.lookUp(stems[first]); lead != nil && !lead.asContent {
			inProse = false
		}
		said := polarity(c.answer, s.words, first, last)
		result := finding{basis: Field, start: int(s.words[first].Start), end: s.words[last].End(), source: f.around(f.offset)}
		switch {
		case f.isGroup && (said != no || c.namesMemberOf(f, stems)):
			continue
		case said == f.states:
			result.label = verdict.Supported
		case said == unknown, inProse && !f.isGroup && (f.states == unknown || !slices.Contains(stems, text.Stem(f.group))):
			continue
		case f.states == unknown && first == last && said == yes && !possession.In(s.words):
			continue
		case f.states == unknown:
			result.label = verdict.Unsupported
		default:
			result.label = verdict.Contradicted
		}
		worst = worse(worst, result)
	}
	return worst
}

// fillsField reports whether v is a bare number in a field of a record.
func (s *source) fillsField(v text.Value) bool {
	return v.Start > 0 && s.Raw[v.Start-1] != '"' && keyBefore(s.Raw, int(v.Start)) != ""
}
