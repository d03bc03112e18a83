//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	ct "github.com/culprit/culprit/internal/collectortest"
)

// script writes a made-up run that fails, so that every stage of the diagnosis works on it. A model call is shown
// only what is new since the last one: a history that repeats would add bytes that cost next to nothing.
type script struct {
	*rand.Rand
	chat, tool, root ct.Span
	spans            []ct.Span
	unseen           []string
}

// call is a use of a tool, with its arguments and result as JSON.
type call struct{ tool, arguments, result string }

func newScript(number int) *script {
	pattern := ct.FailedRun(number)
	s := &script{Rand: rand.New(rand.NewPCG(uint64(number), 0)), chat: pattern[0], tool: pattern[1], root: pattern[len(pattern)-1]}
	s.root.SetStartTimestamp(s.root.StartTimestamp() + pcommon.Timestamp(number)*3600e9)
	return s
}

func (s *script) user(words string) { s.unseen = append(s.unseen, message("user", textPart(words))) }

func (s *script) answer(words string) { s.model(textPart(words)) }

// use has the model ask for all the calls at once.
func (s *script) use(calls ...call) {
	parts := make([]string, len(calls))
	first := len(s.spans)
	for i, c := range calls {
		parts[i] = fmt.Sprintf(`{"type":"tool_call","id":"c%d","name":%q,"arguments":%s}`, first+i, c.tool, c.arguments)
	}
	s.model(parts...)
	for i, c := range calls {
		id := fmt.Sprint("c", first+i)
		s.add(s.tool, "tool.name", c.tool, "tool.call.id", id, "tool.call.arguments", c.arguments, "tool.call.result", c.result)
		s.unseen = append(s.unseen, message("tool", fmt.Sprintf(`{"type":"tool_call_response","id":%q,"response":%s}`, id, c.result)))
	}
}

func (s *script) model(parts ...string) {
	s.add(s.chat, "input.messages", "["+strings.Join(s.unseen, ",")+"]", "output.messages", "["+message("assistant", parts...)+"]")
	s.unseen = nil
}

func (s *script) add(like ct.Span, attributes ...string) {
	span := ct.Spans(ct.Batch(like))[0]
	span.Resource, span.Scope = like.Resource, like.Scope
	span.SetSpanID(ct.SpanID(len(s.spans) + 2))
	span.SetStartTimestamp(s.root.StartTimestamp() + pcommon.Timestamp(len(s.spans)+1)*1e6)
	span.SetEndTimestamp(span.StartTimestamp() + 1e5)
	for i := 0; i < len(attributes); i += 2 {
		span.Attributes().PutStr("gen_ai."+attributes[i], attributes[i+1])
	}
	s.spans = append(s.spans, span)
}

func (s *script) end() []ct.Span {
	s.root.SetEndTimestamp(s.spans[len(s.spans)-1].EndTimestamp())
	return append(s.spans, s.root)
}

func message(role string, parts ...string) string {
	return fmt.Sprintf(`{"role":%q,"parts":[%s]}`, role, strings.Join(parts, ","))
}

func textPart(words string) string { return `{"type":"text","content":` + quote(words) + `}` }

func quote(words string) string {
	quoted, _ := json.Marshal(words) // A string cannot fail.
	return string(quoted)
}

// followOrders looks up one order after another, each named by the one before, and sums up the last.
func (s *script) followOrders(steps, messageBytes int) {
	order, note := s.orderID(), ""
	s.user("Where is order " + order + "?")
	for range steps / 2 {
		arguments := fmt.Sprintf(`{"id":%q}`, order)
		order, note = s.orderID(), s.prose(messageBytes)
		s.use(call{"find_order", arguments, fmt.Sprintf(`{"replaced_by":%q,"note":%q}`, order, note)})
	}
	s.answer(note[:len(note)/2] + s.prose(len(note)/2))
}

func (s *script) orderID() string { return fmt.Sprint("A-", 100000+s.IntN(900000)) }

var words = strings.Fields(`the a of to and in was for with at from parcel customer warehouse driver label invoice
	depot route scanned packed weighed sorted signed delivered collected arrived left morning evening north south
	Lisbon Osaka Denver Nairobi fragile heavy express standard address window gate shelf pallet crate van`)

// prose is about size bytes of sentences, each with a figure, a date or an id.
func (s *script) prose(size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString("Then")
		for range 8 + s.IntN(8) {
			text.WriteString(" " + words[s.IntN(len(words))])
		}
		values := [...]string{
			fmt.Sprintf(" for $%d.%02d. ", s.IntN(2000), s.IntN(100)),
			fmt.Sprintf(" on 2026-%02d-%02d. ", 1+s.IntN(12), 1+s.IntN(28)),
			" as " + s.orderID() + ". ",
		}
		text.WriteString(values[s.IntN(len(values))])
	}
	return text.String()
}
