// Package payload parses what model providers and frameworks put inside attributes: messages, tool definitions,
// arguments, results and documents, in any of their shapes. It is lenient, since recordings are cut short, and it
// parses and stores each distinct piece once, since histories repeat on every call.
package payload

import (
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/culprit/culprit/internal/run"
)

// maxDepth is how many wrappers are taken off a payload. What lies deeper is kept as text.
const maxDepth = 8

// Rough sizes of the bookkeeping around each stored item, map entry included.
const (
	textOverhead    = 64
	messageOverhead = 160
	entryOverhead   = 96
	slotBytes       = 32
)

// Store holds the distinct content of one trace. The zero value is ready. It is not safe for concurrent use,
// but what it has returned never changes.
type Store struct {
	// Common may be set, before first use, to one that other stores have too.
	Common *Common

	texts    table[run.Text]
	messages table[run.Message] // by content
	parsed   map[uint64]uint64  // from the hash of a message's JSON to that of its content
	results  table[run.Result]
	toolsets map[uint64]*run.Toolset
	entries  slab[entry]
	branches map[edge]*entry
	empty    entry
	// inlineTools is set once a tool's definition has been met in the guise of a message.
	inlineTools bool
	tooDeep     bool
	size        int
}

// Size is about how many bytes the store holds.
func (s *Store) Size() int { return s.size }

// TooDeep reports whether a message had more wrappers than are taken off, so that its shape was not read.
func (s *Store) TooDeep() bool { return s.tooDeep }

// Text returns the one *run.Text with this content, or nil if it only stands in for content that was withheld.
func (s *Store) Text(content string) *run.Text {
	if IsPlaceholder(content) {
		return nil
	}
	hash := xxh3.HashString(content)
	if t := s.texts.get(hash); t != nil {
		return t
	}
	// A copy, so that a short text does not keep alive the long attribute that it was cut from.
	return s.keep(run.Text{Value: strings.Clone(content), Hash: hash})
}

func (s *Store) keep(t run.Text) *run.Text {
	s.size += len(t.Value) + textOverhead
	return s.texts.put(t.Hash, t)
}

// Words is Text for what someone said, where saying nothing is the same as not being recorded.
func (s *Store) Words(content string) *run.Text {
	if trimmed := strings.TrimSpace(content); trimmed == "" || trimmed == "null" {
		return nil
	}
	return s.Text(content)
}

// Name returns a copy of a short string, which equal ones mostly share.
func (s *Store) Name(name string) string {
	switch {
	case len(name) > maxSharedNameBytes:
		return s.Text(name).String()
	case name == "" || IsPlaceholder(name):
		return ""
	}
	return s.common().name(name)
}

// IsPlaceholder reports whether content only stands in for some that was withheld.
func IsPlaceholder(content string) bool {
	const longest = 32
	if strings.HasPrefix(content, "[tool") {
		label, name, _ := strings.Cut(content, ": ")
		return (label == "[tool" || label == "[tool-result") && strings.HasSuffix(name, "]") && !strings.Contains(name, " ")
	}
	if len(content) > longest || len(content) < len("***") {
		return false
	}
	core := strings.Trim(content, `_*[]<>" `)
	if core == "" {
		return strings.Contains(content, "*")
	}
	for _, word := range [...]string{"redacted", "masked", "hidden", "filtered", "omitted", "scrubbed", "elided", "not specified"} {
		if strings.EqualFold(core, word) {
			return core != content || core == strings.ToUpper(core)
		}
	}
	return false
}

// Message returns the one *run.Message with m's content, or nil if it has none.
func (s *Store) Message(m run.Message) *run.Message {
	if m.Text == nil && len(m.Calls) == 0 && len(m.Results) == 0 {
		return nil
	}
	hash := contentHash(&m)
	if known := s.messages.get(hash); known != nil {
		return known
	}
	s.size += messageOverhead * (1 + len(m.Calls) + len(m.Results))
	return s.messages.put(hash, m)
}

// contentHash is 0 for no message.
func contentHash(m *run.Message) uint64 {
	if m == nil {
		return 0
	}
	hash := fold(uint64(m.Role), m.Name, m.Text)
	for _, call := range m.Calls {
		hash = fold(fold(hash, call.ID, nil), call.Tool, call.Arguments)
	}
	for _, result := range m.Results {
		hash = fold(fold(hash, result.CallID, nil), result.Tool, result.Content)
		if result.IsError {
			hash++
		}
	}
	return hash
}

func fold(hash uint64, name string, content *run.Text) uint64 {
	if content != nil {
		hash = hash*31 + content.Hash
	}
	return xxh3.HashStringSeed(name, hash+1)
}
