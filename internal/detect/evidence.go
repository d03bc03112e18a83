package detect

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/secret"
)

const maxQuoteBytes = 160

func (c *Case) quote(s string) string { return c.excerpt(s, 0, len(s)) }

func (c *Case) excerpt(s string, start, end int) string {
	quote := strings.Join(strings.Fields(c.Masker.Excerpt(s, start, end, maxQuoteBytes)), " ")
	if strings.Contains(quote, `":`) && strings.IndexAny(quote, `{["`) == 0 {
		return quote // JSON has quotes enough.
	}
	if strings.Contains(quote, `"`) {
		return "“" + quote + "”"
	}
	return `"` + quote + `"`
}

// assignment shows an argument as name="value".
func (c *Case) assignment(a flow.Argument) string {
	value := c.quote(a.Value)
	if secret.Named(a.Name) {
		value = secret.Masked
	} else if a.Type != gjson.String {
		value = strings.Trim(value, `"“”`)
	}
	if a.Path == "" {
		return value
	}
	return c.Masker.Quote(a.Path, maxQuoteBytes) + "=" + value
}

// name is a tool's or an argument's name, if it looks like one. A model can write anything there, and summaries hold no content.
func (c *Case) name(s, otherwise string) string {
	const longest = 64
	isName := s != "" && len(s) <= longest && !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("_-.", r)
	})
	if !isName || c.Masker.Quote(s, longest) != s {
		return otherwise
	}
	return s
}

func (c *Case) tool(step *run.Step) string { return c.name(step.Tool, "a tool") }

// Title is how a summary refers to a step, such as "model call 2".
func Title(step *run.Step) string { return step.Kind.String() + " " + strconv.Itoa(step.Ordinal) }

// errorEvidence quotes a failure.
func (c *Case) errorEvidence(f *cue.Failure) string {
	switch n := f.Step.Number; {
	case f.Message == nil && f.Step.Bare:
		return fmt.Sprintf("step %d's span lacks all that its framework records on success", n)
	case f.Message == nil:
		return fmt.Sprintf("step %d is marked as an error, with no message", n)
	case f.Returned:
		return fmt.Sprintf("step %d returned an error as its result: %s", n, c.quote(f.Message.Value))
	default:
		return fmt.Sprintf("step %d failed: %s", n, c.quote(f.Message.Value))
	}
}
