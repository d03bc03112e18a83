package recall

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/memory/entity"
)

func TestValuesAndSpellingMakeNoDifference(t *testing.T) {
	want := TermsOf("", "create_invoice timed out")
	assert.Equal(t, Terms{"0timeout", "creat", "invoic"}, want)
	for _, wording := range []string{"createInvoice: Timeout for 8841-AC on 3 March 2026", "HTTP 504 when creating invoices", "ＣＲＥＡＴＥ invoice hangs"} {
		assert.Equal(t, want, TermsOf("", wording), wording)
	}
}

func TestRelatedNeedsASymptomAndWordsInCommon(t *testing.T) {
	for pair, related := range map[[2]string]bool{
		{"search_flights timed out", "the flight search hangs"}:       true,
		{"invoice totals are doubled", "doubled total on an invoice"}: true,
		{"航班搜索返回乱码", "航班搜索出现乱码"}:                                      true,
		{"search_flights timed out", "search_flights is forbidden"}:   false,
		{"search_flights timed out", "get_weather timed out"}:         false,
		{"timeout", "deadline exceeded"}:                              false,
		{"invoice totals are doubled", "invoice logo is blurred"}:     false,
	} {
		assert.Equal(t, related, TermsOf("", pair[0]).Similarity(TermsOf("", pair[1])) >= MinSimilarity, pair)
	}
}

func TestThisAgentComesFirstAndThenSimilarityTimesRecency(t *testing.T) {
	now := time.Now()
	similar := func(id string, similarity float64, age time.Duration, here bool) Similar {
		return Similar{Incident: entity.Incident{ID: id, OutcomeAt: now.Add(-age)}, Similarity: similarity, ThisAgent: here}
	}
	old, near, exact, own := similar("a", 1, halfLife, false), similar("b", 0.6, 0, false), similar("c", 1, 0, false), similar("d", 0.5, 9*halfLife, true)
	assert.Equal(t, []Similar{own, exact, near, old}, choose([]Similar{old, near, exact, own}, now))
}
