package recommend

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/memory/entity"
)

var now = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

// history reads words such as "retry:SSf". Each letter is an outcome, in capitals on this agent and otherwise on
// an agent of its own. Each attempt is a day older than the one before it.
func history(words string) (attempts []entity.Attempt) {
	outcomes := map[string]entity.Outcome{"s": entity.Success, "p": entity.Partial, "f": entity.Failed, "u": entity.Unknown}
	for word := range strings.FieldsSeq(words) {
		fix, letters, _ := strings.Cut(word, ":")
		for letter := range strings.SplitSeq(letters, "") {
			n := len(attempts)
			a := entity.Attempt{ID: fmt.Sprint(n), Agent: "this", At: now.AddDate(0, 0, -n), Report: entity.Report{Fix: fix, Outcome: outcomes[strings.ToLower(letter)]}}
			if letter == strings.ToLower(letter) {
				a.Agent = fmt.Sprint("other", n)
			}
			attempts = append(attempts, a)
		}
	}
	return attempts
}

func TestTheRules(t *testing.T) {
	for words, want := range map[string]string{
		"":                   " insufficient_data",
		"a:uuU":              " insufficient_data",
		"a:ff b:pp":          " insufficient_data",
		"a:sssf":             "a high",
		"a:sssuuu":           "a high",
		"a:sssff":            "a medium",
		"a:SSsff":            "a high",
		"a:SSsFf":            "a medium",
		"a:SSsfff":           "a medium",
		"a:SS":               "a medium",
		"a:ssff":             "a medium",
		"a:ssffp":            "a low",
		"a:s":                "a low",
		"a:sssF":             "a medium",
		"a:sssSF":            "a high",
		"a:ssF":              "a low",
		"a:sF":               "a low",
		"a:pppppp b:sff":     "b low",
		"a:ss b:SS":          "b medium",
		"a:ssF b:s":          "b low",
		"a:sp b:s":           "a low",
		"a:s b:s":            "a low",
		"Retry:s retry.:ss ": "retry. high",
	} {
		r := From(history(words), "this", now)
		assert.Equal(t, want, r.Fix+" "+string(r.Confidence), words)
	}
}

func TestTheWorkingIsShown(t *testing.T) {
	r := From(history("cache:SSssp retry:FFf timeout:s wait:u"), "this", now)
	assert.Equal(t, "“cache” worked 4 times of 5.", r.Summary)
	assert.InDelta(t, 5.5, r.Winner.Score, 0)
	assert.Equal(t, Check{"high", "3 or more successes and a rate of 75%", true, "4 successes in 5, 80%"}, r.Checks[0])
	assert.False(t, r.Checks[4].Met)

	require.Len(t, r.Alternatives, 2)
	assert.Equal(t, "it worked 1 time of 1 and scores 1, against 5.5", r.Alternatives[0].Reason)
	assert.Equal(t, "it never worked in 3 tries", r.Alternatives[1].Reason)
	assert.InDelta(t, -4, r.Alternatives[1].Score, 0)
	require.Len(t, r.Elsewhere, 1)
	assert.Len(t, r.Elsewhere[0].WorkedOn, 2)
	assert.Equal(t, 9, r.Evidence[9].AgeDays)
}

func TestTheOrderOfAttemptsDoesNotMatter(t *testing.T) {
	attempts := history("a:sSfp b:sSfp c:ffs d:u")
	want, random := From(attempts, "this", now), rand.New(rand.NewPCG(1, 2))
	for range 50 {
		random.Shuffle(len(attempts), func(i, j int) { attempts[i], attempts[j] = attempts[j], attempts[i] })
		require.Equal(t, want, From(attempts, "this", now))
	}
}
