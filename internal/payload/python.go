package payload

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// fromPython reads what Python's repr writes, which instrumentation falls back on for what it cannot serialise.
// An object, such as Call(name='x'), becomes a JSON object, its private fields as any others.
// The result does not exist if raw is anything else.
func fromPython(raw string) gjson.Result {
	p := python{rest: raw}
	if !p.value(0) || strings.TrimSpace(p.rest) != "" {
		return gjson.Result{}
	}
	return gjson.Parse(p.out.String())
}

// isPythonObject reports whether text begins as Name(field= does.
func isPythonObject(text string) bool {
	class, rest := cutWord(text)
	if class == "" || class[0] < 'A' || class[0] > 'Z' || !strings.HasPrefix(rest, "(") {
		return false
	}
	field, rest := cutWord(rest[1:])
	return field != "" && strings.HasPrefix(rest, "=")
}

// isPrinted reports whether text begins as an object does that was printed and not serialised, in full or cut short.
func isPrinted(text string) bool {
	word, rest := cutWord(strings.TrimPrefix(text, "<"))
	if text != "" && text[0] == '<' {
		return strings.HasPrefix(rest, " object ")
	}
	return isPythonObject(text) || (word != "" && len(rest) > 1 && rest[0] == '=' && strings.IndexByte(`['"`, rest[1]) >= 0)
}

func cutWord(s string) (word, rest string) {
	for i := range len(s) {
		if c := s[i]; (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && c != '_' && c != '.' && c != '-' && c != '+' {
			return s[:i], s[i:]
		}
	}
	return s, ""
}

type python struct {
	rest string
	out  strings.Builder
}

func (p *python) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, " \t\n"), prefix)
	return found
}

func (p *python) value(depth int) bool {
	const deepest = 32
	switch {
	case depth > deepest:
		return false
	case p.skip("["):
		return p.items("[", "]", "]", func() bool { return p.value(depth + 1) })
	case p.skip("("):
		return p.items("[", "]", ")", func() bool { return p.value(depth + 1) })
	case p.skip("{"):
		return p.items("{", "}", "}", func() bool { return p.text() && p.skip(":") && p.write(":") && p.value(depth+1) })
	case p.skip("<"): // An enum, as in <Role.USER: 'user'>.
		_, p.rest = cutWord(p.rest)
		return p.skip(":") && p.value(depth+1) && p.skip(">")
	}
	word, rest := cutWord(p.rest)
	if word == "" {
		return p.text()
	}
	if p.rest = rest; p.skip("(") {
		return p.items("{", "}", ")", func() bool {
			p.skip("")
			word, p.rest = cutWord(p.rest)
			return p.skip("=") && p.write(`"`+strings.TrimLeft(word, "_")+`":`) && p.value(depth+1)
		})
	}
	switch word {
	case "None":
		return p.write("null")
	case "True", "False":
		return p.write(strings.ToLower(word))
	}
	return gjson.Valid(word) && p.write(word)
}

func (p *python) write(s string) bool {
	p.out.WriteString(s)
	return true
}

func (p *python) items(open, shut, end string, item func() bool) bool {
	p.write(open)
	for first := true; !p.skip(end); first = false {
		if !first {
			p.write(",")
		}
		if !item() {
			return false
		}
		p.skip(",")
	}
	return p.write(shut)
}

func (p *python) text() bool {
	quote := "'"
	if !p.skip(quote) {
		if quote = `"`; !p.skip(quote) {
			return false
		}
	}
	var text strings.Builder
	for !strings.HasPrefix(p.rest, quote) {
		if strings.HasPrefix(p.rest, "\n") {
			return false
		}
		char, _, rest, err := strconv.UnquoteChar(p.rest, quote[0])
		if err != nil {
			return false
		}
		text.WriteRune(char)
		p.rest = rest
	}
	p.rest = p.rest[1:]
	encoder := json.NewEncoder(trimmed{&p.out})
	encoder.SetEscapeHTML(false)
	return encoder.Encode(text.String()) == nil
}

// trimmed leaves out the line end that a JSON encoder adds.
type trimmed struct{ *strings.Builder }

func (t trimmed) Write(line []byte) (int, error) {
	_, err := t.Builder.Write(line[:len(line)-1])
	return len(line), err
}
