package payload

import (
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zeebo/xxh3"

	"github.com/culprit/culprit/internal/run"
)

// entry is a history, and a guess at what follows it.
type entry struct {
	history run.History
	// first is the first entry that extended this one. Most have no other, and so stay out of the store's map.
	first *entry
	// The JSON that followed last time is known by length and hash alone, so a repeat is recognised unparsed.
	next     *entry
	nextLen  int
	nextHash uint64
}

type edge struct {
	from    *entry
	message *run.Message
}

func (s *Store) extend(from *entry, m *run.Message) *entry {
	if m == nil {
		return from
	}
	if from.first != nil && from.first.history.Message == m {
		return from.first
	} else if known, ok := s.branches[edge{from, m}]; ok {
		return known
	}
	s.size += entryOverhead
	extended := s.entries.add(entry{history: run.History{Message: m, Previous: from.result()}})
	if from.first == nil {
		from.first = extended
		return extended
	}
	return put(&s.branches, edge{from, m}, extended)
}

func (e *entry) result() *run.History {
	if e.history.Message == nil {
		return nil
	}
	return &e.history
}

// History returns the shared history of these messages.
func (s *Store) History(messages ...*run.Message) *run.History {
	at := &s.empty
	for _, m := range messages {
		at = s.extend(at, m)
	}
	return at.result()
}

// list reads a JSON array of messages. Only those that the store has not seen are parsed.
func (s *Store) list(raw string) *run.History {
	at := &s.empty
	for rest := nextElement(raw); rest != "" && rest[0] != ']'; rest = nextElement(rest) {
		if at.next != nil && at.nextLen < len(rest) && xxh3.HashString(rest[:at.nextLen]) == at.nextHash {
			rest, at = rest[at.nextLen:], at.next
			continue
		}
		element := gjson.Get(rest, "..0")
		if element.Raw == "" || !strings.HasPrefix(rest, element.Raw) {
			break
		}
		hash := xxh3.HashString(element.Raw)
		var m *run.Message
		if content, known := s.parsed[hash]; known {
			m = s.messages.get(content)
		} else {
			m = s.message(element, run.RoleUser)
			put(&s.parsed, hash, contentHash(m))
			s.size += slotBytes
		}
		next := s.extend(at, m)
		// An element that was cut short, or a number, can be the beginning of a different one.
		if rest = rest[len(element.Raw):]; rest != "" && (element.IsObject() || element.Type == gjson.String) {
			at.next, at.nextLen, at.nextHash = next, len(element.Raw), hash
		}
		at = next
	}
	return at.result()
}

// nextElement steps into and out of inner lists too, in which LangChain puts its messages.
func nextElement(rest string) string {
	const between = " \t\r\n,["
	for rest = strings.TrimLeft(rest, between); strings.HasPrefix(rest, "],"); {
		rest = strings.TrimLeft(rest[1:], between)
	}
	return rest
}
