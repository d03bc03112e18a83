package recall

import (
	"encoding/hex"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Terms is the sorted set of a description's symptoms and word stems, as ASCII letters and digits.
// Both databases index it as it is, so they find the same problems.
type Terms []string

const (
	symptomPrefix = "0"
	encodedPrefix = "1"
	maxTerms      = 64
	maxWordBytes  = 40
	longestPhrase = 4
)

var (
	// compoundID matches parts joined by hyphens of which one has a digit, as in 8841-AC.
	compoundID = regexp.MustCompile(`(\w+-)+\w*\d[\w-]*|\w*\d\w*(-\w+)+`)
	symptomOf  = indexSymptoms()
	isFiller   = indexFillers()
)

func indexSymptoms() map[string]string {
	index := map[string]string{}
	for symptom, phrases := range symptomWords {
		for phrase := range strings.SplitSeq(phrases, ", ") {
			index[strings.Join(stems(phrase), " ")] = symptomPrefix + symptom
		}
	}
	return index
}

func indexFillers() map[string]bool {
	index := map[string]bool{}
	for _, word := range stems(fillers) {
		index[word] = true
	}
	return index
}

// TermsOf leaves out fillers and all words with a digit, so that another date or id makes no difference.
func TermsOf(category, wording string) Terms {
	words := stems(category + " " + compoundID.ReplaceAllString(wording, " "))
	var terms Terms
	for len(words) > 0 && len(terms) < maxTerms {
		term, length := nextTerm(words)
		if words = words[length:]; term != "" && !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	if len(terms.Symptoms()) == 0 {
		terms = append(terms, symptomPrefix+noSymptom)
	}
	slices.Sort(terms)
	return terms
}

func nextTerm(words []string) (term string, length int) {
	for length = min(longestPhrase, len(words)); length > 0; length-- {
		if symptom := symptomOf[strings.Join(words[:length], " ")]; symptom != "" {
			return symptom, length
		}
	}
	switch word := words[0]; {
	case isFiller[word], len(word) > maxWordBytes, strings.ContainsFunc(word, unicode.IsDigit):
		return "", 1
	case utf8.RuneCountInString(word) < len(word):
		return encodedPrefix + hex.EncodeToString([]byte(word)), 1
	default:
		return word, 1
	}
}

// stems splits text into words, also inside snake_case and camelCase names. Scripts without spaces give pairs of characters.
func stems(text string) (words []string) {
	var word []rune
	var previous rune
	flush := func() {
		if len(word) > 0 {
			words, word = append(words, stem(string(word))), word[:0]
		}
	}
	for _, r := range norm.NFKC.String(text) {
		switch {
		case isUnspaced(r):
			if flush(); isUnspaced(previous) {
				words = append(words, string([]rune{previous, r}))
			}
		case unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark):
			if unicode.IsUpper(r) && unicode.IsLower(previous) {
				flush()
			}
			word = append(word, unicode.ToLower(r))
		default:
			flush()
		}
		previous = r
	}
	flush()
	return words
}

func isUnspaced(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// stem folds the plain inflections of English: create, creates, created and creating are one.
func stem(word string) string {
	const shortest = 3
	cut := func(suffix string) bool {
		rest, found := strings.CutSuffix(word, suffix)
		if found = found && len(rest) >= shortest; found {
			word = rest
		}
		return found
	}
	if cut("ies") || cut("ied") {
		return word + "y"
	}
	if !strings.HasSuffix(word, "ss") {
		cut("s")
	}
	_ = cut("ing") || cut("ed") || cut("e")
	return word
}

func isSymptom(term string) bool { return strings.HasPrefix(term, symptomPrefix) }

// Symptoms returns the terms that are symptoms.
func (t Terms) Symptoms() []string {
	return slices.DeleteFunc(slices.Clone(t), func(term string) bool { return !isSymptom(term) })
}

// Words returns the other terms.
func (t Terms) Words() []string { return slices.DeleteFunc(slices.Clone(t), isSymptom) }

// SymptomNames gives the symptoms as a person would read them.
func (t Terms) SymptomNames() []string {
	names := []string{}
	for _, term := range t.Symptoms() {
		if phrases := symptomWords[strings.TrimPrefix(term, symptomPrefix)]; phrases != "" {
			name, _, _ := strings.Cut(phrases, ",")
			names = append(names, name)
		}
	}
	return names
}

// SharesSymptom reports whether the two have a symptom in common.
func (t Terms) SharesSymptom(other Terms) bool {
	return slices.ContainsFunc(t, func(term string) bool { return isSymptom(term) && slices.Contains(other, term) })
}

// Similarity is the cosine of the two sets, from 0 to 1. It is 0 unless they share a symptom and a word,
// since two tools that both time out are not for that reason cured by the same fix.
func (t Terms) Similarity(other Terms) float64 {
	symptoms, words := 0, 0
	for _, term := range t {
		if _, shared := slices.BinarySearch(other, term); shared && isSymptom(term) {
			symptoms++
		} else if shared {
			words++
		}
	}
	if symptoms == 0 || words == 0 {
		return 0
	}
	unnamed := 0
	if slices.Contains(t, symptomPrefix+noSymptom) {
		unnamed = 1
	}
	return float64(symptoms+words-unnamed) / math.Sqrt(float64((len(t)-unnamed)*(len(other)-unnamed)))
}
