package text

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/run"
)

func TestValuesFound(t *testing.T) {
	for input, want := range map[string]string{
		"It costs $1,840.50, or 12%.":              "figure 1,840.50|figure 12",
		"a 3-day hire of 10-15kg, the 2nd":         "figure 3|figure 10|figure 15|figure 2",
		`{"sizes":[1,234],"note":"1,234"}`:         "figure 1|figure 234|figure 1,234",
		`{"a":"x\n12 left"}`:                       "figure 12",
		"bike CG-204, codes 2FBBAH and omar_3817":  "identifier CG-204|identifier 2FBBAH|identifier omar_3817",
		"call 555-123-4567 about 1.2.3":            "identifier 555-123-4567|identifier 1.2.3",
		"at 2026-03-13T09:30:00.5+01:00":           "date 2026-03-13|time 09:30:00.5+01:00",
		"on Nov 6, 2026 at 3 p.m.":                 "date Nov 6, 2026|time 3 p.m",
		"the 6th of November, or 01/02/2026":       "date 6th of November|date 01/02/2026|date 01/02/2026",
		"3 may be enough; 4 amps":                  "figure 3|figure 4",
		"see https://a.example/x?y=1. Or a.b@c.io": "address https://a.example/x?y=1|address a.b@c.io",
		"in /var/log/app and src/main.go, and/or":  "address var/log/app|address src/main.go",
		"価格は184.5円です":                              "figure 184.5",
		"total:5 Rs.500":                           "figure 5|figure 500",
	} {
		doc := Scan(input)
		var got []string
		for _, v := range doc.Values {
			got = append(got, fmt.Sprint(v.Kind, " ", doc.Source(v)))
		}
		assert.Equal(t, want, strings.Join(got, "|"), input)
	}
}

func TestSpellingsOfOneValue(t *testing.T) {
	same := func(a, b string) bool { return Scan(a).Values[0].Same(Scan(b).Values[0]) }
	for _, pair := range [][2]string{
		{"$1,840.50", "1840.5"},
		{"1.840,50 €", "1840.5"},
		{"184,50", "184.5"},
		{"1.000.000", "1,000,000"},
		{"Nov 6", "2026-11-06"},
		{"6 November 2026", "2026/11/6"},
		{"25.12.2026", "Dec. 25th"},
		{"3pm", "15:00:00"},
		{"12:05 AM", "00:05"},
		{"CG-204", "cg204"},
		{"https://www.a.example/x/", "http://a.example/x"},
	} {
		assert.True(t, same(pair[0], pair[1]), pair)
	}
	for _, pair := range [][2]string{{"148.50", "184.5"}, {"Nov 6, 2025", "2026-11-06"}, {"3am", "15:00"}, {"1.840", "1840"}} {
		assert.False(t, same(pair[0], pair[1]), pair)
	}
}

func TestWordsIgnoreCaseAndEscapes(t *testing.T) {
	assert.True(t, NewLexicon("can't help, taishō").In(Scan("I CAN’T  help.").Words))
	assert.True(t, Phrase("Taishō Tamai").In(Scan(`{"name":"x\nTaish\u014d Tamai"}`).Words))
	assert.False(t, NewLexicon("can't help").In(Scan("I can help").Words))
	assert.Equal(t, 2, NewLexicon("user details, http").Count(NameWords("getUserDetailsHTTPCall")))
}

func TestLibraryTokenisesEachTextOnce(t *testing.T) {
	library := NewLibrary()
	defer library.Release()
	first, second := &run.Text{Value: "one 1"}, &run.Text{Value: "two 2 three"}
	doc := library.Doc(first)
	assert.Len(t, library.Doc(second).Words, 3)
	assert.Same(t, doc, library.Doc(first))
	assert.Equal(t, Scan("one 1"), doc)
	assert.Empty(t, library.Doc(nil).Words)
}

func FuzzScan(f *testing.F) {
	f.Add(`{"a":"Nov 6, 2026 3:00:01+01:00 \u00e9 1.840,50 http://x CG-204 a@b.c"}`)
	f.Add("[1] 5 May it's 1/2/2026T3")
	f.Fuzz(func(t *testing.T, s string) {
		doc, last := Scan(s), 0
		for _, w := range doc.Words {
			require.True(t, int(w.Start) >= last && w.Len > 0 && w.End() <= len(s))
			last = w.End()
		}
		for _, v := range doc.Values {
			require.True(t, v.Start < v.End && int(v.End) <= len(s))
		}
	})
}

func BenchmarkScan(b *testing.B) {
	content := &run.Text{Value: strings.Repeat(`The cargo bike CG-204 is free on 2026-03-13, and three days of it cost 184.50 EUR in all. `, 1000)}
	b.SetBytes(int64(len(content.Value)))
	for b.Loop() {
		library := NewLibrary()
		library.Doc(content)
		library.Release()
	}
}
