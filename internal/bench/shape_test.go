//go:build bench

package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	ct "github.com/culprit/culprit/internal/collectortest"
)

// shape describes made-up runs that all fail, so that every stage of the diagnosis works on them. A model call is
// shown only the result before it: a history that repeats would add bytes that cost next to nothing.
type shape struct {
	runs, steps, messageBytes, open int
}

func (s shape) load() *load {
	runs := make([][]ct.Span, s.runs)
	for i := range runs {
		runs[i] = s.run(i + 1)
	}
	return newLoad(runs, s.open, requestSpans)
}

func (s shape) run(number int) []ct.Span {
	random := rand.New(rand.NewPCG(uint64(number), 0))
	pattern := ct.FailedRun(number)
	chat, tool, root := pattern[0], pattern[1], pattern[len(pattern)-1]
	var spans []ct.Span
	add := func(like ct.Span, attributes ...string) {
		span := ct.Spans(ct.Batch(like))[0]
		span.Resource, span.Scope = like.Resource, like.Scope
		span.SetSpanID(ct.SpanID(len(spans) + 2))
		span.SetStartTimestamp(root.StartTimestamp() + pcommon.Timestamp(len(spans)+1)*1e6)
		span.SetEndTimestamp(span.StartTimestamp() + 1e5)
		for i := 0; i < len(attributes); i += 2 {
			span.Attributes().PutStr("gen_ai."+attributes[i], attributes[i+1])
		}
		spans = append(spans, span)
	}

	order := orderID(random)
	shown := fmt.Sprintf(`[{"role":"user","parts":[{"type":"text","content":"Where is order %s?"}]}]`, order)
	var note string
	for call := range s.steps / 2 {
		arguments := fmt.Sprintf(`{"id":%q}`, order)
		add(chat, "input.messages", shown, "output.messages", fmt.Sprintf(
			`[{"role":"assistant","parts":[{"type":"tool_call","id":"c%d","name":"find_order","arguments":%s}]}]`, call, arguments))
		order, note = orderID(random), prose(random, s.messageBytes)
		result := fmt.Sprintf(`{"replaced_by":%q,"note":%q}`, order, note)
		add(tool, "tool.call.id", fmt.Sprint("c", call), "tool.call.arguments", arguments, "tool.call.result", result)
		shown = fmt.Sprintf(`[{"role":"tool","parts":[{"type":"tool_call_response","id":"c%d","response":%s}]}]`, call, result)
	}
	add(chat, "input.messages", shown, "output.messages", fmt.Sprintf(
		`[{"role":"assistant","parts":[{"type":"text","content":%q}],"finish_reason":"stop"}]`, note[:len(note)/2]+prose(random, len(note)/2)))
	root.SetEndTimestamp(spans[len(spans)-1].EndTimestamp())
	return append(spans, root)
}

func orderID(random *rand.Rand) string { return fmt.Sprint("A-", 10000+random.IntN(90000)) }

var words = strings.Fields(`the a of to and in was for with at from parcel customer warehouse driver label invoice
	depot route scanned packed weighed sorted signed delivered collected arrived left morning evening north south
	Lisbon Osaka Denver Nairobi fragile heavy express standard address window gate shelf pallet crate van`)

// prose is about size bytes of sentences, each with a figure, a date or an id.
func prose(random *rand.Rand, size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString("Then")
		for range 8 + random.IntN(8) {
			text.WriteString(" " + words[random.IntN(len(words))])
		}
		values := [...]string{
			fmt.Sprintf(" for $%d.%02d. ", random.IntN(2000), random.IntN(100)),
			fmt.Sprintf(" on 2026-%02d-%02d. ", 1+random.IntN(12), 1+random.IntN(28)),
			" as " + orderID(random) + ". ",
		}
		text.WriteString(values[random.IntN(len(values))])
	}
	return text.String()
}
