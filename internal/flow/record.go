package flow

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// Mixup is a value that was taken from one record of a list, by someone who speaks of another.
type Mixup struct {
	// Meant is the same field of the record that is spoken of, and Name the word that marks that record out.
	Meant Argument
	Name  string
}

// MixedUp finds v in one record of a JSON list, where spoken names one other record and none of also names the one that has v.
func (g *Graph) MixedUp(v text.Value, list *run.Text, spoken []text.Word, also ...[]text.Word) (Mixup, bool) {
	taken, found := g.onlyField(v, list)
	record, field := splitPath(taken.Path)
	if !found || record == "" {
		return Mixup{}, false
	}
	fields := g.Arguments(list)
	var mixup Mixup
	for name, owner := range marks(fields, record) {
		possessive := text.Hash(name.spelling + "'s")
		isName := func(w text.Word) bool { return w.Hash == name.hash || w.Hash == possessive }
		switch named := slices.ContainsFunc(spoken, isName); {
		case owner == record && (named || slices.ContainsFunc(also, func(words []text.Word) bool { return slices.ContainsFunc(words, isName) })):
			return Mixup{}, false
		case owner == record || owner == "" || !named:
		case mixup.Name != "" && mixup.Meant.Path != owner+field:
			return Mixup{}, false
		case mixup.Name == "" || name.spelling < mixup.Name:
			mixup = Mixup{Argument{Path: owner + field}, name.spelling}
		}
	}
	i := slices.IndexFunc(fields, func(a Argument) bool { return a.Path == mixup.Meant.Path })
	if mixup.Name == "" || i < 0 {
		return Mixup{}, false
	}
	return Mixup{fields[i], mixup.Name}, true
}

// onlyField is the field of t that holds v and nothing else, if t has v just once, inside a list, and is short enough to be read whole.
func (g *Graph) onlyField(v text.Value, t *run.Text) (Argument, bool) {
	doc := g.Doc(t)
	i := slices.IndexFunc(doc.Values, v.Same)
	if !doc.JSON || i < 0 || slices.ContainsFunc(doc.Values[i+1:], v.Same) || strings.Count(t.Value, ",") >= maxArguments {
		return Argument{}, false
	}
	before, written := t.Value[:doc.Values[i].Start], doc.Source(doc.Values[i])
	if strings.Count(before, "[") <= strings.Count(before, "]") || strings.LastIndexByte(before, '{') < strings.IndexByte(before, '[') {
		return Argument{}, false
	}
	for _, a := range g.Arguments(t) {
		if a.Value == written || (a.Type == gjson.Number && v.Kind == text.Figure && text.FigureKey(gjson.Parse(a.Value).Num) == v.Key) {
			return a, true
		}
	}
	return Argument{}, false
}

// splitPath cuts "items.2.price" after its last index, into the record and the field. A path with no index has no record.
func splitPath(path string) (record, field string) {
	for end := len(path); end > 0; {
		start := strings.LastIndexByte(path[:end], '.') + 1
		if start < end && strings.Trim(path[start:end], "0123456789") == "" {
			return path[:end], path[end:]
		}
		end = start - 1
	}
	return "", path
}

type mark struct {
	hash     uint32
	spelling string
}

var labels = text.NewLexicon("name, title, label, type, kind, city, plan, product, item, customer, account, region, company, model, symbol")

// marks gives each word in the labels of record and its neighbours the one record that has it, or none if several do.
func marks(fields []Argument, record string) map[mark]string {
	const shortestWord, longestLabel = 3, 60
	list, owners := strings.TrimRight(record, "0123456789"), map[mark]string{}
	for _, a := range fields {
		owner, _ := splitPath(a.Path)
		if a.Type != gjson.String || len(a.Value) > longestLabel || owner == "" || strings.TrimRight(owner, "0123456789") != list || !a.Is(labels) {
			continue
		}
		label := text.Scan(a.Value)
		for _, w := range label.Words {
			name := mark{w.Hash, strings.ToLower(label.Spelling(w))}
			if earlier, seen := owners[name]; seen && earlier != owner {
				owners[name] = ""
			} else if w.Len >= shortestWord || (w.Len > 1 && w.Shape == text.Upper|text.Lower) {
				owners[name] = owner
			}
		}
	}
	return owners
}
