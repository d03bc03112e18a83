package dialect

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/verdict"
)

// Options configure a Reader.
type Options struct {
	Mapping Mapping
	// FailedWhen reports whether a span meets the user's own condition for a failed run. It may be nil.
	FailedWhen func(Span) bool
	// Private is passed on to every run.
	Private []*regexp.Regexp
}

// Reader knows every dialect. It is safe for concurrent use.
type Reader struct {
	dialects    []dialect
	keys        map[string]meaning
	roles       map[string]role
	own         Mapping
	recognisers []func(Span) role
	prefixes    []prefix
	failedWhen  func(Span) bool
	private     []*regexp.Regexp
	common      payload.Common
	// initials has a bit for the first two bytes of each key that tells a role, which spares most attributes a look-up.
	initials [1 << 16 / 64]uint64
}

// meaning is the field that a key holds. Of several keys for one field, the lowest rank wins.
type meaning struct {
	field field
	rank  uint16
	// dialect is the key's place in the Reader's dialects. The user's own is the first.
	dialect uint8
}

// The ranks below those of all keys.
const (
	rankEvent   uint16 = 1 << 13
	rankGuessed uint16 = 1 << 14
	rankBlank   uint16 = 1 << 15 // added for a value that says nothing
)

type prefix struct {
	text string
	list list
}

// NewReader returns a reader for the built-in dialects and the user's own.
func NewReader(options Options) *Reader {
	own := options.Mapping.dialect()
	r := &Reader{
		dialects: append([]dialect{own}, registry...), failedWhen: options.FailedWhen, private: options.Private,
		keys: map[string]meaning{}, roles: map[string]role{}, own: options.Mapping,
	}
	for i, d := range r.dialects {
		for _, field := range slices.Sorted(maps.Keys(d.keys)) {
			for _, key := range d.keys[field] {
				if _, taken := r.keys[key]; !taken {
					r.keys[key] = meaning{field, uint16(len(r.keys) + 1), uint8(i)}
				}
				if field == fieldKind || (i == 0 && impliedRoles[field] != roleNone) {
					r.initials[initials(key)/64] |= 1 << (initials(key) % 64)
				}
			}
		}
		if d.recognise != nil {
			r.recognisers = append(r.recognisers, d.recognise)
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
	case r.kindOf(s).role > roleDetail:
		return Agent
	case s.Span.ParentSpanID().IsEmpty(), hasRemoteParent(s.Span), s.Span.Status().Code() == ptrace.StatusCodeError,
		hasEvaluation(s.Span), s.Span.Name() == verdict.SpanName, r.failedWhen != nil && r.failedWhen(s):
		return Notable
	}
	return Other
}

// kind is a span's role, and how we know.
type kind struct {
	role role
	// guessed is set when no dialect knows the span, and unsure when it may be no step but the span around some.
	guessed, unsure bool
}

func (r *Reader) kindOf(s Span) kind {
	if role := r.own.roleOfName(s.Span.Name()); role != roleNone {
		return kind{role: role, guessed: true}
	}
	for _, recognise := range r.recognisers {
		if role := recognise(s); role != roleNone {
			return kind{role: role}
		}
	}
	found, mapped, first := roleNone, roleNone, glance{}
	for key, value := range s.Span.Attributes().All() {
		if bit := initials(key); r.initials[bit/64]&(1<<(bit%64)) != 0 {
			if m, ok := r.keys[key]; ok && m.field == fieldKind {
				name := strings.ToLower(strings.Trim(value.AsString(), `"`))
				if role, ok := r.dialects[0].roles[name]; ok {
					return kind{role: role, guessed: true}
				} else if name == "prompt" { // LangSmith also calls the filling of a template "chat".
					return kind{role: roleDetail}
				}
				found = likelier(found, r.roleOfKind(m, name))
				continue
			} else if ok && m.dialect == 0 {
				mapped = max(mapped, impliedRoles[m.field])
			}
		}
		first.add(key, value)
	}
	switch {
	case found == roleContainer && get(s.Span.Attributes(), "gen_ai.tool.name") != "":
		return kind{role: roleTool}
	case found != roleNone:
		return kind{role: found}
	case mapped != roleNone:
		return kind{role: mapped, guessed: true, unsure: mapped == roleModel}
	case first.isWorthALook(s.Span):
		role, sure := r.guessRole(s.Span)
		return kind{role, true, !sure}
	}
	return kind{}
}

func (r *Reader) roleOfKind(key meaning, name string) role {
	d := &r.dialects[key.dialect]
	if role, ok := d.roles[name]; ok {
		return role
	} else if d.otherwise != roleNone {
		return d.otherwise
	} else if role, ok := r.roles[name]; ok {
		return role
	} else if role := roleInKind(name); role != roleNone || key.dialect == 0 {
		return role // A user's own key may well be on ordinary spans too.
	}
	return roleContainer
}

// likelier settles what a span is when its dialects disagree. Some take any span that names a model for a model call.
func likelier(a, b role) role {
	if min(a, b) == roleAgent && max(a, b) == roleModel {
		return roleAgent
	}
	return max(a, b)
}

func (r *Reader) isListed(key string) bool {
	return slices.ContainsFunc(r.prefixes, func(p prefix) bool { return strings.HasPrefix(key, p.text) })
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
