package keys

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zeebo/xxh3"

	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// Object is something that a call acts on: a record, a file, a host or a table.
type Object struct {
	// Name and Value are as the call has them, and not masked.
	Name, Value string
	// Hash is all that a TARGET key holds of Value. The key ends in it.
	Hash string
	kind string
}

// Objects returns what the step acts on.
func Objects(step *run.Step, actions Actions) []Object {
	return readCall(step, actions.Of(step)).targets
}

// call is what a step's arguments say.
type call struct {
	command, query string
	targets        []Object
}

const (
	maxTargets = 8
	// head is how much of an argument or a result is read.
	head = 2000
)

var (
	commandNames   = text.NewLexicon("command, cmd, script")
	operationNames = text.NewLexicon("method, operation, op, action, verb")
	queryNames     = text.NewLexicon("query, q, question, keywords, keyword, term, terms, pattern, sql, statement")
	pathNames      = text.NewLexicon("path, paths, file, files, filename, filepath, dir, directory")
	idNames        = text.NewLexicon("id, ids, uuid, number, sku, table, slug, username, email, repo, repository, host")
	// These differ on every call, or must not be stored even as a hash.
	unusableNames = text.NewLexicon("request id, trace id, call id, correlation, idempotency, nonce, cursor, timestamp, " +
		"password, passwd, passphrase, token, secret, key, apikey, credential, credentials, authorization, ssn, social security, card, cvv, pin, otp")
	sqlVerbs  = text.NewLexicon("select, insert into, update, delete from, create table, drop table, alter table")
	sqlTables = text.NewLexicon("from, into, update, join, table")
)

func readCall(step *run.Step, action string) (c call) {
	for _, argument := range flow.Scalars(step.Arguments) {
		value := argument.Value[:min(len(argument.Value), head)]
		words := text.NameWords(argument.Name)
		last := words[max(0, len(words)-1):]
		switch {
		case value == "" || (argument.Type != gjson.String && argument.Type != gjson.Number) || unusableNames.In(words):
		case action == Exec && (commandNames.In(last) || argument.Name == ""):
			c.readShell(value)
		case operationNames.In(words[:min(1, len(words))]) && len(words) == 1, commandNames.In(last):
			if isWord(value) {
				c.command = value
			}
		case queryNames.In(last), argument.Name == "" && action == Search:
			c.query = value
			c.readSQL(value)
		case strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://"):
			c.addCaseless("host", hostOf(value))
		case pathNames.In(last):
			c.addPath(value)
		case idNames.In(last) && len(value) <= 128, isIdentifier(value):
			c.addTarget(argument.Name, value, argument.Name)
		}
	}
	slices.SortFunc(c.targets, func(a, b Object) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Hash, b.Hash)) })
	c.targets = slices.CompactFunc(c.targets, func(a, b Object) bool { return a.Name == b.Name && a.Hash == b.Hash })
	c.targets = c.targets[:min(len(c.targets), maxTargets)]
	return c
}

func (c *call) addTarget(name, value, kind string) {
	if value != "" {
		c.targets = append(c.targets, Object{Name: name, Value: value, Hash: hash(value), kind: kind})
	}
}

// addCaseless keeps the value's spelling, by which a masker knows it.
func (c *call) addCaseless(kind, value string) {
	if value != "" {
		c.targets = append(c.targets, Object{Name: kind, Value: value, Hash: hash(strings.ToLower(value)), kind: kind})
	}
}

// addPath keeps the last two parts, since the same file lies under another root in each sandbox.
func (c *call) addPath(file string) {
	const longestExtension = 6
	parts := strings.FieldsFunc(file, func(r rune) bool { return r == '/' || r == '\\' })
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "." })
	extension := strings.TrimPrefix(path.Ext(file), ".")
	if len(extension) > longestExtension || !isWord(extension) {
		extension = ""
	}
	c.addTarget("path", strings.Join(parts[max(0, len(parts)-2):], "/"), extension)
}

var shellFamilies = map[string]string{
	"pytest": "pytest", "python": "python", "python3": "python", "grep": "grep", "rg": "grep", "find": "find", "sed": "sed",
	"cat": "cat", "head": "cat", "tail": "cat", "ls": "ls", "git": "git", "pip": "pip", "npm": "npm", "node": "node", "go": "go",
	"cargo": "cargo", "make": "make", "curl": "curl", "wget": "curl", "rm": "rm", "mv": "mv", "cp": "cp", "docker": "docker", "kubectl": "kubectl",
}

func (c *call) readShell(line string) {
	for word := range strings.FieldsSeq(line) {
		word = strings.Trim(word, `"';()`)
		switch family := shellFamilies[path.Base(word)]; {
		case family != "":
			// "python -m pytest" runs tests.
			if c.command == "" || family == "pytest" {
				c.command = family
			}
		case strings.Contains(word, "://"):
			c.addCaseless("host", hostOf(word))
		case len(path.Ext(word)) > 1 && isWord(path.Ext(word)[1:]) && !strings.ContainsAny(word, "=*@("):
			c.addPath(word)
		}
	}
}

func (c *call) readSQL(statement string) {
	doc := text.Scan(statement)
	// "select a hotel" and "update on the strike" are questions.
	if sqlVerbs.At(doc.Words) == 0 || !sqlClauses.In(doc.Words) {
		return
	}
	c.command = strings.ToLower(doc.Spelling(doc.Words[0]))
	for match := range sqlTables.All(doc.Words) {
		for table := range strings.FieldsSeq(statement[match.End:]) {
			c.addCaseless("table", strings.Trim(table, "\"`;(),"))
			break
		}
	}
}

var sqlClauses = text.NewLexicon("from, into, set, table")

func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(parsed.Hostname(), ".")
}

func isWord(s string) bool {
	const longest = 24
	return s != "" && len(s) <= longest && !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && r != '_'
	})
}

// isIdentifier reports whether all of value is one code or address, such as "CG-204".
func isIdentifier(value string) bool {
	const longest = 64
	if len(value) > longest || strings.Contains(value, " ") {
		return false
	}
	values := text.Scan(value).Values
	return len(values) > 0 && (values[0].Kind == text.Identifier || values[0].Kind == text.Address) && int(values[0].End-values[0].Start) >= len(value)-1
}

// hash is short enough that many values share each one.
func hash(value string) string { return strconv.FormatUint(xxh3.HashString(value)>>32, 16) }
