package dialect

import (
	"maps"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/verdict"
)

// Options configure a Reader.
type Options struct {
	Mapping Mapping
	// FailedWhen reports whether a span meets the user's own condition for a failed run. It may be nil.
	FailedWhen func(Span) bool
}

// Reader knows every dialect. It is safe for concurrent use.
type Reader struct {
	dialects   []dialect
	keys       map[string]meaning
	roles      map[string]role
	ownRoles   map[string]role
	prefixes   []prefix
	failedWhen func(Span) bool
	// initials has a bit for the first two bytes of each kind key, which spares most attributes a look-up.
	initials [1 << 16 / 64]uint64
}

// meaning is the field that a key holds. Of several keys for one field, the lowest rank wins.
type meaning struct {
	field field
	rank  uint16
}

type prefix struct {
	text string
	list list
}

// NewReader returns a reader for the built-in dialects and the user's own.
func NewReader(options Options) *Reader {
	own := options.Mapping.dialect()
	r := &Reader{
		dialects: append([]dialect{own}, registry...), failedWhen: options.FailedWhen,
		keys: map[string]meaning{}, roles: map[string]role{}, ownRoles: own.roles,
	}
	for _, d := range r.dialects {
		for field, attributes := range d.keys {
			for _, key := range attributes {
				if _, taken := r.keys[key]; !taken {
					r.keys[key] = meaning{field, uint16(len(r.keys) + 1)}
				}
			}
		}
		for _, key := range d.keys[fieldKind] {
			r.initials[initials(key)/64] |= 1 << (initials(key) % 64)
		}
		for _, text := range slices.Sorted(maps.Keys(d.lists)) {
			r.prefixes = append(r.prefixes, prefix{text, d.lists[text]})
		}
	}
	for _, d := range registry {
		maps.Copy(r.roles, d.roles)
	}
	return r
}

func initials(key string) uint16 {
	if len(key) < 2 {
		return 0
	}
	return uint16(key[0])<<8 | uint16(key[1])
}

// Class says what bearing a span has on a verdict.
type Class uint8

// The classes.
const (
	// Other spans have none.
	Other Class = iota
	// Notable spans are no agent's, but matter if their trace turns out to have one: roots, errors and outcomes.
	Notable
	// Agent spans are steps, or enclose them.
	Agent
)

// Classify is cheap enough to call on every span that a Collector sees.
func (r *Reader) Classify(s Span) Class {
	switch {
	case r.roleOf(s) > roleDetail:
		return Agent
	case s.Span.ParentSpanID().IsEmpty(), hasRemoteParent(s.Span), s.Span.Status().Code() == ptrace.StatusCodeError,
		hasEvaluation(s.Span), s.Span.Name() == verdict.SpanName, r.failedWhen != nil && r.failedWhen(s):
		return Notable
	}
	return Other
}

func (r *Reader) roleOf(s Span) role {
	for i := range r.dialects {
		if recognise := r.dialects[i].recognise; recognise != nil {
			if role := recognise(s); role != roleNone {
				return role
			}
		}
	}
	found, looks := roleNone, looks{}
	for key, value := range s.Span.Attributes().All() {
		if value.Type() != pcommon.ValueTypeStr {
			continue
		}
		if bit := initials(key); r.initials[bit/64]&(1<<(bit%64)) != 0 {
			if meaning, ok := r.keys[key]; ok && meaning.field == fieldKind {
				kind := strings.ToLower(strings.Trim(value.Str(), `"`))
				if role, ok := r.ownRoles[kind]; ok {
					return role
				}
				// The lists of kinds are open, and an unknown one most often wraps steps.
				role, known := r.roles[kind]
				if !known {
					role = roleContainer
				}
				found = max(found, role)
				continue
			}
		}
		looks.add(key, value.Str())
	}
	if found == roleNone {
		return looks.role(s.Span)
	}
	return found
}

func hasRemoteParent(span ptrace.Span) bool {
	const isRemote = 0x200
	return span.Flags()&isRemote != 0
}

// get is an attribute as text, with anything structured as JSON.
func get(attrs pcommon.Map, key string) string {
	if value, ok := attrs.Get(key); ok {
		return value.AsString()
	}
	return ""
}
