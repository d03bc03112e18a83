package dialect

import (
	"strings"
	"sync"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
)

// fields is what one span or event says, sorted out but not yet parsed.
type fields struct {
	reader *Reader
	values [fieldCount]pcommon.Value
	ranks  [fieldCount]uint16
	lists  [listCount][]item
	// dropped is set when the SDK's attribute limit was hit, so that a list may be cut short.
	dropped  bool
	bare     bool
	dialects dialectSet
	// oversize is set when a value was too long to read.
	oversize bool
}

// A dialect's adjust makes fields escape to the heap, and they are the largest thing that a span would allocate.
var spareFields = sync.Pool{New: func() any { return new(fields) }}

func newFields(r *Reader, span ptrace.Span) *fields {
	f := spareFields.Get().(*fields)
	f.reader, f.dropped = r, span.DroppedAttributesCount() > 0
	return f
}

// release keeps the room of the lists, and nothing of the span.
func (f *fields) release() {
	lists := f.lists
	for i, list := range lists {
		clear(list)
		lists[i] = list[:0]
	}
	*f = fields{lists: lists}
	spareFields.Put(f)
}

func (f *fields) add(attrs pcommon.Map) {
	for key, value := range attrs.All() {
		if meaning, ok := f.reader.keys[key]; ok {
			f.offer(meaning, value)
			f.dialects |= 1 << meaning.dialect
			continue
		}
		for _, prefix := range f.reader.prefixes {
			if rest, ok := strings.CutPrefix(key, prefix.text); ok {
				if index, rest, ok := cutIndex(rest); ok && value.Type() != pcommon.ValueTypeEmpty && f.fits(value) {
					f.lists[prefix.list] = append(f.lists[prefix.list], item{index, rest, value})
				}
				break
			}
		}
	}
}

func (f *fields) offer(m meaning, value pcommon.Value) {
	if content := value.Str(); value.Type() == pcommon.ValueTypeStr && (content == "" || content == "{}" || payload.IsPlaceholder(content)) {
		m.rank |= rankBlank
	}
	if (!f.has(m.field) || m.rank < f.ranks[m.field]) && value.Type() != pcommon.ValueTypeEmpty && f.fits(value) {
		f.values[m.field], f.ranks[m.field] = value, m.rank
	}
}

func (f *fields) fits(value pcommon.Value) bool {
	fits := len(value.Str()) <= maxValueBytes
	f.oversize = f.oversize || !fits
	return fits
}

func (f *fields) has(field field) bool { return f.ranks[field] != 0 }

// text is the first of the given fields that is present.
func (f *fields) text(choices ...field) (string, bool) {
	for _, field := range choices {
		if f.has(field) {
			return f.values[field].AsString(), true
		}
	}
	return "", false
}

// name is text for a short field, without the quotes of a dialect that writes every value as JSON.
func (f *fields) name(choices ...field) string {
	name, _ := f.text(choices...)
	return strings.Trim(name, `"`)
}

// finish takes the gravest reason of a list, which has one for each choice.
func (f *fields) finish() (finish run.Finish) {
	if !f.has(fieldFinish) || f.values[fieldFinish].Type() != pcommon.ValueTypeSlice {
		return payload.Finish(f.name(fieldFinish))
	}
	for _, reason := range f.values[fieldFinish].Slice().All() {
		finish = max(finish, payload.Finish(reason.AsString()))
	}
	return finish
}

func (f *fields) count(field field) int {
	if !f.has(field) {
		return 0
	}
	return int(number(f.values[field]))
}
