package dialect

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// logged is what log records say about one model call.
type logged struct {
	messages []loggedMessage
	step     run.Step
}

type loggedMessage struct {
	time, observed pcommon.Timestamp
	message        *run.Message
}

// LogRecords yields every record of a batch.
func LogRecords(logs plog.Logs) iter.Seq[plog.LogRecord] {
	return func(yield func(plog.LogRecord) bool) {
		for _, resource := range logs.ResourceLogs().All() {
			for _, scope := range resource.ScopeLogs().All() {
				for _, record := range scope.LogRecords().All() {
					if !yield(record) {
						return
					}
				}
			}
		}
	}
}

func eventName(record plog.LogRecord) string {
	return cmp.Or(record.EventName(), get(record.Attributes(), "event.name"))
}

// WantsLog reports whether the record holds content or an outcome of a run.
func (r *Reader) WantsLog(record plog.LogRecord) bool {
	if record.TraceID().IsEmpty() {
		return false
	}
	name := eventName(record)
	_, isMessage := messageEvents[name]
	return isMessage || name == eventChoice || name == eventDetails || name == eventException || name == verdict.EventEvaluation
}

// AddLog takes in a log record, before or after its span. It reports false for a repeat, or a record of no interest.
func (t *Trace) AddLog(record plog.LogRecord) bool {
	if !t.reader.WantsLog(record) || t.isFull() {
		return false
	}
	name, span := eventName(record), run.SpanID(record.SpanID())
	body := record.Attributes()
	if record.Body().Type() == pcommon.ValueTypeMap && record.Body().Map().Len() > 0 {
		body = record.Body().Map()
	} else if strings.HasPrefix(record.Body().Str(), "{") {
		body = pcommon.NewMap()
		body.PutStr(keyWholeBody, record.Body().Str())
	}
	identity := uint64(record.Timestamp()) ^ uint64(record.ObservedTimestamp())<<1 ^ xxh3.Hash(span[:])
	for key, value := range body.All() {
		identity += xxh3.HashStringSeed(key, xxh3.HashString(value.AsString()))
	}
	if !t.isNew(xxh3.HashStringSeed(name, identity)) {
		return false
	}
	if name == verdict.EventEvaluation {
		t.addEvaluation(record.Attributes(), span)
		return true
	}

	call := t.logs[span]
	if call == nil {
		if t.logs == nil {
			t.logs = map[run.SpanID]*logged{}
		}
		call = &logged{}
		t.logs[span], t.size = call, t.size+stepBytes
	}
	switch name {
	case eventChoice:
		// Of several choices, agents use the first.
		if index := get(body, "index"); index == "" || index == "0" {
			fill(&call.step, exchanged(nil, eventReply(&t.store, body)))
		}
	case eventDetails:
		f := fields{reader: t.reader}
		f.add(record.Attributes())
		f.add(body)
		var details run.Step
		t.readModel(&details, &f)
		fill(&call.step, &details)
	case eventException:
		call.step.Error = &run.Error{
			Type: t.store.Name(get(record.Attributes(), "exception.type")), Message: t.store.Words(get(record.Attributes(), "exception.message")),
		}
	default:
		call.messages = append(call.messages, loggedMessage{record.Timestamp(), record.ObservedTimestamp(), eventMessage(&t.store, messageEvents[name], body)})
		t.size += loggedBytes
	}
	return true
}

func (t *Trace) joinLogs(step *run.Step) {
	call := t.logs[step.SpanID]
	if call == nil {
		return
	}
	fill(step, &call.step)
	if step.Input == nil {
		// Records have no sequence number, so those of one instant stay in the order in which they came.
		slices.SortStableFunc(call.messages, func(a, b loggedMessage) int {
			return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.observed, b.observed))
		})
		messages := make([]*run.Message, len(call.messages))
		for i, logged := range call.messages {
			messages[i] = logged.message
		}
		step.Input = t.store.History(messages...)
	}
}
