package flow

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// Argument is one scalar of a call's arguments, or of any other JSON.
type Argument struct {
	// Path leads to it, as in "flights.0.date". Name is the last key on the way. Both are empty for plain text.
	Path, Name string
	Value      string
	Type       gjson.Type
}

// Is reports whether the last word of its name, which says what it is, is one of nouns.
func (a Argument) Is(nouns *text.Lexicon) bool {
	words := text.NameWords(a.Name)
	return nouns.In(words[max(0, len(words)-1):])
}

const (
	maxArguments     = 256
	maxArgumentDepth = 8
)

// Arguments is Scalars, worked out once for each text.
func (g *Graph) Arguments(t *run.Text) []Argument {
	arguments, known := g.arguments[t]
	if !known && t != nil {
		arguments = Scalars(t)
		g.arguments[t] = arguments
	}
	return arguments
}

// Scalars lists the scalars of a JSON text, or the text itself if it is no JSON.
func Scalars(t *run.Text) []Argument {
	switch {
	case t == nil:
		return nil
	case text.LooksLikeJSON(t.Value):
		return flatten(make([]Argument, 0, min(1+strings.Count(t.Value, ","), maxArguments)), gjson.Parse(t.Value), Argument{}, 0)
	}
	return []Argument{{Value: t.Value, Type: gjson.String}}
}

func flatten(into []Argument, value gjson.Result, at Argument, depth int) []Argument {
	if value.Type != gjson.JSON || depth == maxArgumentDepth {
		at.Value, at.Type = value.String(), value.Type
		return append(into, at)
	}
	for key, child := range value.ForEach {
		if len(into) >= maxArguments {
			break
		}
		inner := Argument{Path: key.Str, Name: key.Str}
		if key.Type != gjson.String {
			inner = Argument{Path: strconv.Itoa(int(key.Num)), Name: at.Name}
		}
		if at.Path != "" {
			inner.Path = at.Path + "." + inner.Path
		}
		into = flatten(into, child, inner, depth+1)
	}
	return into
}
