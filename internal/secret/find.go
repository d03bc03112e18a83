// Package secret finds keys, tokens, passwords and card numbers in content, and masks them in what is quoted.
package secret

import (
	"strings"

	"github.com/culprit/culprit/internal/text"
)

// Kind is the sort of a secret, in words.
type Kind string

// The sorts. A Token is only named like a secret: it may as well be a page cursor.
const (
	Key      Kind = "key"
	Password Kind = "password"
	Card     Kind = "card number"
	Token    Kind = "token"
	// An Opaque string only looks generated. It is known by sight wherever it stands, and may as well be an id.
	Opaque Kind = "opaque string"
)

// Span is where a secret stands in a text.
type Span struct {
	Start, End int
	Kind       Kind
}

var (
	// Vendors begin their keys with one of these and a hyphen or underscore.
	keyPrefixes = text.NewLexicon("sk, rk, ghp, gho, ghu, ghs, ghr, github pat, glpat, xoxb, xoxp, xoxa, xoxs, xapp, hf, npm, " +
		"pypi, gsk, xai, pplx, whsec, shpat, dop, lsv2, tvly, nvapi, sg, ya29, hvs, hvb, lin api, ntn, gocspx, glsa, glc, glrt, sq0atp, sq0csp, r8, " +
		"shpss, shpca, doo, dckr pat, sbp, pcsk, sntrys, figd")
	passwordNames = text.NewLexicon("password, passwd, pwd, passphrase, passcode, pin, cvv, cvc, " +
		"passwort, kennwort, contraseña, mot de passe, senha, wachtwoord, hasło, пароль")
	keyNames = text.NewLexicon("secret, secret key, apikey, api key, access key, private key, account key, license key, " +
		"access token, auth token, api token, refresh token, credential, credentials, authorization")
	tokenNames = text.NewLexicon("token, cookie, signature, sig, key, pass")
	bearer     = text.Hash("bearer")
	begin      = text.Hash("begin")
	webhooks   = text.NewLexicon("hooks slack com services, api webhooks")
	cues       = text.Union(keyPrefixes, passwordNames, keyNames, tokenNames, webhooks, text.NewLexicon("bearer, begin"))
)

// Find returns the secrets in doc, in order and without overlap.
func Find(doc *text.Doc) []Span {
	var found []Span
	from := 0
	for i, w := range doc.Words {
		const shortestOddWord = 6 // apiKey
		if int(w.Start) < from {
			continue
		}
		mixedCase := w.Shape&(text.Upper|text.Lower) == text.Upper|text.Lower
		odd := w.Shape&text.Digit != 0 || (w.Shape&text.Upper != 0 && w.Len >= shortestOddWord) || (mixedCase && doc.Raw[w.Start] == 'A')
		if !odd && cues.At(doc.Words[i:]) == 0 && !strings.HasPrefix(doc.Raw[w.End():], "://") && !isOption(doc.Raw, w) {
			continue
		}
		span, ok := at(doc, i)
		if !ok && w.Shape == text.Upper|text.Lower|text.Digit {
			span, ok = opaqueAt(doc.Raw, from, w)
		}
		if ok {
			found, from = append(found, span), span.End
		}
	}
	return found
}

// at looks for a secret that begins with, or is announced by, word i.
func at(doc *text.Doc, i int) (Span, bool) {
	s, words := doc.Raw, doc.Words[i:]
	start, end := int(words[0].Start), words[0].End()
	switch word := s[start:end]; {
	case words[0].Shape == text.Digit:
		return cardAt(s, start)
	case strings.HasPrefix(s[end:], "://"):
		return urlPasswordAt(s, end+len("://"))
	case keyPrefixes.At(words) > 0 && end < len(s) && strings.IndexByte("-_.", s[end]) >= 0, hasKeyPrefix(word):
		const shortestKey = 16
		key := tokenAt(s, start)
		return Span{start, start + len(key), Key}, len(key) >= shortestKey && looksRandom(key[end-start:]+word[min(len(word), 4):])
	case words[0].Hash == bearer && strings.HasPrefix(s[end:], " "):
		const shortestToken = 8
		token := tokenAt(s, end+1)
		return Span{end + 1, end + 1 + len(token), Key}, len(token) >= shortestToken && looksRandom(token)
	case words[0].Hash == begin && strings.HasSuffix(s[:start], "--"):
		return privateKeyAt(s, start)
	case isOption(s, words[0]) && cues.At(words) == 0:
		return optionAt(s, start)
	case webhooks.At(words) > 0:
		from := words[webhooks.At(words)-1].End()
		return Span{from, from + len(tokenAt(s, from)), Key}, strings.HasPrefix(s[from:], "/")
	}
	for _, names := range [...]struct {
		*text.Lexicon
		kind Kind
	}{{passwordNames, Password}, {keyNames, Key}, {tokenNames, Token}} {
		if n := names.At(words); n > 0 {
			span, ok := assignedAt(s, words[n-1].End(), names.kind)
			if ok && span.Kind == Token && isVendorKey(doc.Words[i+n:], span) {
				span.Kind = Key
			}
			return span, ok
		}
	}
	if kind, ok := camelCaseName(s[start:end]); ok {
		return assignedAt(s, end, kind)
	}
	return Span{}, false
}

// isVendorKey reports whether the value at span, the first of words, has a vendor's prefix.
func isVendorKey(words []text.Word, span Span) bool {
	return len(words) > 0 && int(words[0].Start) == span.Start && keyPrefixes.At(words) > 0
}

// hasKeyPrefix knows the keys that have no separator after their prefix: AWS, Google, Databricks and JSON web tokens.
func hasKeyPrefix(word string) bool {
	return len(word) >= 4 && (word[:4] == "AKIA" || word[:4] == "ASIA" || word[:4] == "AIza" || word[:4] == "dapi" || word[:3] == "eyJ")
}

func camelCaseName(word string) (Kind, bool) {
	for _, name := range [...]struct {
		suffix string
		kind   Kind
	}{{"password", Password}, {"secret", Key}, {"apikey", Key}, {"accesskey", Key}, {"secretkey", Key}, {"privatekey", Key}, {"accountkey", Key}, {"token", Token}} {
		if cut := len(word) - len(name.suffix); cut >= 0 && strings.EqualFold(word[cut:], name.suffix) {
			return name.kind, true
		}
	}
	return "", false
}

// Named reports whether a field of this name holds a secret.
func Named(name string) bool {
	return len(Find(text.Scan(name+`="0a1B2c3D4e5F6g7H"`))) > 0
}
