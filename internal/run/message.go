package run

// Text is one distinct piece of content. Within a run, equal content is one *Text, so pointers can be compared
// and work on it can be shared.
type Text struct {
	Value string
	Hash  uint64
}

// String is the content, or empty when none was recorded.
func (t *Text) String() string {
	if t == nil {
		return ""
	}
	return t.Value
}

// Role says who a message is from.
type Role uint8

// The roles, whatever a provider calls them.
const (
	RoleUser Role = iota
	RoleSystem
	RoleAssistant
	RoleTool
)

// Message is one entry of a model's input or output.
type Message struct {
	Role Role
	// Name is the speaker, where several agents share a conversation.
	Name    string
	Text    *Text
	Calls   []Call
	Results []Result
}

// Texts yields all the content of the message.
func (m *Message) Texts(yield func(*Text) bool) {
	if m.Text != nil && !yield(m.Text) {
		return
	}
	for _, c := range m.Calls {
		if c.Arguments != nil && !yield(c.Arguments) {
			return
		}
	}
	for _, r := range m.Results {
		if r.Content != nil && !yield(r.Content) {
			return
		}
	}
}

// Call is a model's request for a tool.
type Call struct {
	ID        string
	Tool      string
	Arguments *Text
}

// Result is a tool's reply as the model saw it.
type Result struct {
	CallID  string
	Tool    string
	Content *Text
	IsError bool
}

// History is a model's input, newest message first. Calls whose inputs begin alike share those entries, so
// a history that repeats on every call is stored once. The empty history is nil.
type History struct {
	Message  *Message
	Previous *History
}
