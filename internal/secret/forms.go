package secret

import (
	"strings"
	"unicode"

	"github.com/culprit/culprit/internal/text"
)

// longestToken keeps the search linear in text that is one endless token.
const longestToken = 8 << 10

const longestElement = 256

// tokenAt returns the run of characters, from i on, that keys and tokens are made of.
func tokenAt(s string, i int) string {
	s = s[i:min(len(s), i+longestToken)]
	end := strings.IndexFunc(s, func(r rune) bool {
		return r > unicode.MaxASCII || (!unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.+/=~", r))
	})
	if end >= 0 {
		s = s[:end]
	}
	return strings.TrimRight(s, ".")
}

// looksRandom tells a generated string from a word or a name made of words.
func looksRandom(s string) bool {
	if len(s) < 2 {
		return false
	}
	// Whatever is taken for a secret is not searched again, so longestName also bounds the search of an endless token.
	const longestWord, longestName = 16, 256
	return (len(s) > longestName && !strings.Contains(s, " ")) || strings.ContainsAny(s, "0123456789") ||
		strings.ContainsFunc(s[1:], unicode.IsUpper) || len(s)-strings.LastIndexAny(s, "-_./") > longestWord
}

// assignedAt reads the value given to a name that ends at i: name=value, "name": "value", or "name is value".
func assignedAt(s string, i int, kind Kind) (Span, bool) {
	rest := strings.TrimLeft(s[i:], `\"'* `)
	prose := false
	switch {
	case strings.HasPrefix(rest, ":"), strings.HasPrefix(rest, "="):
		rest = rest[1:]
	case strings.HasPrefix(s[i:], ">") && kind != Token:
		// An XML element, unless it is a placeholder such as <password>.
		element := s[i+1 : min(len(s), i+longestElement)]
		end := strings.IndexByte(element, '<')
		return Span{i + 1, i + 1 + end, kind}, end > 0 && strings.HasPrefix(element[end:], "</") && isSecret(strings.TrimSpace(element[:end]), kind, true)
	case strings.HasPrefix(rest, "is "), strings.HasPrefix(rest, "to "):
		rest, prose = strings.TrimPrefix(rest[2:], ":"), true
	case strings.HasPrefix(rest, "is:"):
		rest = rest[len("is:"):]
	case strings.HasPrefix(s[i:], " ") && kind != Token:
		rest, prose = s[i:], true
	default:
		return Span{}, false
	}
	rest = strings.TrimLeft(rest, " \t*")
	return valueAt(s, len(s)-len(rest), kind, prose)
}

func valueAt(s string, start int, kind Kind, prose bool) (Span, bool) {
	rest := s[start:min(len(s), start+longestToken)]
	opening := len(rest) - len(strings.TrimLeft(rest, `\`))
	if opening < len(rest) && strings.IndexByte("\"'`", rest[opening]) >= 0 {
		quote := rest[:opening+1]
		value := quoted(rest[len(quote):], quote)
		start += len(quote)
		return Span{start, start + len(value), kind}, isSecret(value, kind, true)
	}
	for _, scheme := range [...]string{"Bearer ", "Basic ", "Token "} {
		if strings.HasPrefix(rest, scheme) {
			return valueAt(s, start+len(scheme), kind, prose)
		}
	}
	if end := strings.IndexAny(rest, " \t\r\n\"\\"); end >= 0 {
		rest = rest[:end]
	}
	if end := strings.IndexAny(rest, "&;"); end >= 0 && strings.Contains(rest[end:], "=") {
		rest = rest[:end]
	}
	value := strings.TrimRight(rest, ".,;:)]}*?")
	// In a sentence, "the password is incorrect" gives none away.
	plainWord := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) && r != '-' && r != '\'' }) && !looksRandom(value)
	return Span{start, start + len(value), kind}, isSecret(value, kind, false) && (!prose || !plainWord)
}

// quoted returns s up to its closing quote, or all of it if it was cut short.
func quoted(s, quote string) string {
	for from := 0; ; {
		end := strings.Index(s[from:], quote)
		if end < 0 {
			return s
		}
		if end += from; end == 0 || s[end-1] != '\\' {
			return s[:end]
		}
		from = end + len(quote)
	}
}

func isSecret(value string, kind Kind, quoted bool) bool {
	const shortestPassword, shortestKey, shortestToken = 3, 4, 8
	switch {
	case len(value) < shortestPassword, strings.HasPrefix(value, Masked[:len(Masked)-1]):
		return false
	case !quoted && (value[0] == '{' || value[0] == '[' || value == "null" || value == "None" || value == "true" || value == "false"):
		return false
	case kind == Token:
		return len(value) >= shortestToken && !strings.Contains(value, " ") && looksRandom(value)
	}
	return kind == Password || len(value) >= shortestKey
}

// isOption reports whether w may be the -p, -u or --user of a command.
func isOption(s string, w text.Word) bool {
	return w.Start >= 2 && s[w.Start-1] == '-' && (s[w.Start-2] == ' ' || (s[w.Start-2] == '-' && s[w.Start:w.End()] == "user")) && (s[w.Start] == 'p' || s[w.Start] == 'u')
}

// optionAt reads the password of the option at i: curl's -u user:password, and the -p of the commands that mean one by it.
func optionAt(s string, i int) (Span, bool) {
	const reach = 256
	command := s[max(0, i-reach):i]
	command = command[strings.LastIndexAny(command, "|;")+1:]
	option, rest, _ := strings.Cut(s[i:min(len(s), i+reach)], " ")
	switch user, _, paired := strings.Cut(rest, ":"); {
	case (option == "u" || option == "user") && strings.Contains(command, "curl "):
		if paired && !strings.Contains(user, " ") {
			return valueAt(s, i+len(option)+len(user)+len(" :"), Password, false)
		}
	case option == "p" && (strings.HasSuffix(command, "sshpass -") || strings.Contains(command, " login ")):
		return valueAt(s, min(len(s), i+len("p ")), Password, false)
	case s[i] == 'p' && strings.Contains(command, "mysql"):
		return valueAt(s, i+1, Password, false)
	}
	return Span{}, false
}

// opaqueAt reads a long run of random letters and digits around w, and not before from: the key of a vendor that we do not know.
// The ids of calls and of most records are shorter.
func opaqueAt(s string, from int, w text.Word) (Span, bool) {
	const shortestWord, shortest, reach = 8, 32, 128
	if w.Len < shortestWord {
		return Span{}, false
	}
	inRun := func(c byte) bool { return isDigit(c) || (c|0x20)-'a' < 26 || c == '-' || c == '_' }
	start, end := int(w.Start), w.End()
	for start > max(from, int(w.Start)-reach) && inRun(s[start-1]) {
		start--
	}
	for end < min(len(s), w.End()+reach) && inRun(s[end]) {
		end++
	}
	// In a name made of words, capitals are few.
	capitals := 0
	for i := start; i < end; i++ {
		if s[i]-'A' < 26 {
			capitals++
		}
	}
	return Span{start, end, Opaque}, end-start >= shortest && 9*capitals >= 2*(end-start)
}

// urlPasswordAt reads the password of scheme://user:password@host.
func urlPasswordAt(s string, host int) (Span, bool) {
	const longestAuthority = 512
	authority := s[host:min(len(s), host+longestAuthority)]
	if end := strings.IndexAny(authority, "/ \n\""); end >= 0 {
		authority = authority[:end]
	}
	colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	return Span{host + colon + 1, host + at, Password}, colon >= 0 && at > colon+1
}

func privateKeyAt(s string, start int) (Span, bool) {
	const longestHeader = 48
	if !strings.Contains(s[start:min(len(s), start+longestHeader)], "PRIVATE KEY") {
		return Span{}, false
	}
	length := strings.Index(s[start:], "-----END")
	if length < 0 {
		length = len(s) - start
	}
	return Span{start, start + length, Key}, true
}

// cardAt reads 13 to 19 digits, perhaps in groups, that begin as a card's do and pass the Luhn check.
func cardAt(s string, start int) (Span, bool) {
	const shortest, longest, smallestGroup = 13, 19, 3
	if s[start] < '2' || s[start] > '6' || (start > 1 && s[start-1] == '.' && isDigit(s[start-2])) {
		return Span{}, false
	}
	var sums [2]int // with the even, and with the odd, digits doubled
	card, count, group := Span{Start: start, Kind: Card}, 0, 0
	for i := start; count <= longest; i++ {
		if i < len(s) && isDigit(s[i]) {
			digit := int(s[i] - '0')
			sums[count%2] += digit*2%10 + digit*2/10
			sums[1-count%2] += digit
			count++
			group++
			continue
		}
		if count >= shortest && sums[count%2]%10 == 0 {
			card.End = i
		}
		if group < smallestGroup || i+1 >= len(s) || (s[i] != ' ' && s[i] != '-' && (s[i] != '.' || group != len("0000"))) || !isDigit(s[i+1]) {
			break
		}
		group = 0
	}
	return card, card.End > 0
}

func isDigit(c byte) bool { return c-'0' <= 9 }
