package diagnose

import (
	"fmt"
	"unicode/utf8"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/verdict"
)

func addClaims(v *verdict.Verdict, c *detect.Case) {
	claims, answer := c.Claims, c.Run.Answer.String()
	if len(claims) > verdict.MaxClaims {
		claims = claims[:verdict.MaxClaims]
		v.Skipped = append(v.Skipped, fmt.Sprintf("claims past the first %d", verdict.MaxClaims))
	}
	offset, codePoints := 0, 0
	for _, claim := range claims {
		offset, codePoints = claim.Start, codePoints+utf8.RuneCountInString(answer[offset:claim.Start])
		out := verdict.Claim{
			Start: codePoints, End: codePoints + utf8.RuneCountInString(answer[claim.Start:claim.End]), Label: claim.Label,
			Text: c.Masker.Excerpt(answer, claim.Start, claim.End, verdict.MaxClaimBytes),
		}
		if source := claim.Source; source.Text != nil {
			out.Source = c.Masker.Excerpt(source.Text.Value, source.Start, source.End, verdict.MaxSourceBytes)
			out.SourceSpanID = source.Step.SpanID.String()
		}
		v.Claims = append(v.Claims, out)
	}
}
