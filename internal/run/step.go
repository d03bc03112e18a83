package run

import (
	"slices"
	"time"
)

// Kind says what a step did.
type Kind uint8

// The kinds of step.
const (
	UserTurn Kind = iota + 1
	ModelCall
	ToolCall
	Retrieval
	MemoryRead
	MemoryWrite
	Handoff
)

func (k Kind) String() string {
	return [...]string{"", "user turn", "model call", "tool call", "retrieval", "memory read", "memory write", "hand-off"}[k]
}

// Observes reports whether a step of this kind brings back facts from outside the model.
func (k Kind) Observes() bool { return k == ToolCall || k == Retrieval || k == MemoryRead }

// Finish is why a model stopped writing.
type Finish uint8

// The reasons, as far as diagnosis tells them apart.
const (
	FinishUnknown Finish = iota
	FinishNormal
	FinishLength
	FinishFiltered
	FinishFailed
)

// Step is one thing that happened in a run. A nil *Text means that the content was not recorded.
type Step struct {
	// Number counts all steps from 1, and Ordinal the steps of this kind.
	Number, Ordinal int
	Kind            Kind
	// SpanID is zero for a tool call known only from messages. A user turn has the span that first recorded it.
	SpanID     SpanID
	Name       string
	Agent      string
	Start, End time.Time

	// Output is what the step brought into the run: the user's words, the model's text, the tool's result.
	Output *Text
	// Error is set when the instrumentation, or the message that carried the result, marked the step as failed.
	Error *Error
	// Bare is set when the span lacks all that its framework writes on success.
	Bare bool

	// A model call has these.
	Model        string
	Instructions *Text
	Input        *History
	// Continues is set when the provider put a history that it keeps ahead of Input.
	Continues bool
	// Context holds the messages that this call was the first to be shown, and that are no step of the run:
	// instructions, replayed history, and what the framework wrote.
	Context []*Message
	Offered *Toolset
	Calls   []Call
	// Blank is set when a recording of the reply holds nothing but empty text, and Unread when it holds
	// something that is not read, such as an image.
	Blank, Unread bool
	// CallsLost is set when the model stopped to call a tool, and the call was not recorded.
	CallsLost bool
	// Callees are the steps that Calls led to.
	Callees                              []*Step
	Finish                               Finish
	InputTokens, OutputTokens, MaxTokens int
	Temperature                          *float64

	// The other kinds have these. Arguments is JSON where the framework has any, or else the query.
	Tool      string
	CallID    string
	Arguments *Text
	// Caller is the model call that asked for this step, if one did.
	Caller *Step
	// Definition is the tool as it was offered, or as its own span describes it.
	Definition *Tool
	// Unanswered is set when a model asked for the call and neither a span nor a result followed.
	Unanswered bool
	// IsAnswer is set when the call is only the framework's way of letting the model answer.
	IsAnswer bool
	// Relayed is set when Output only passes on what a model of this run wrote, as an agent used as a tool does.
	Relayed bool
	// Documents is non-nil, though perhaps empty, when a retrieval recorded what it found.
	Documents []Document
}

// Document is one item that a retrieval found.
type Document struct {
	ID       string
	Content  *Text
	Metadata *Text
	Score    float64
	Scored   bool
}

// Tool is a tool's definition.
type Tool struct {
	Name        string
	Description *Text
	// Schema is the JSON Schema of the arguments.
	Schema *Text
	// ReadOnly is MCP's readOnlyHint. False says nothing, since servers send that by default.
	ReadOnly bool
}

// Toolset is the tools that a model was offered. Calls that offer the same tools share one.
type Toolset struct {
	Tools []*Tool
	// Incomplete is set when the recording may have dropped some.
	Incomplete bool

	byName map[string]*Tool
}

// NewToolset returns a set in which Find is quick however many tools there are.
func NewToolset(tools []*Tool, incomplete bool) *Toolset {
	const few = 64
	t := &Toolset{Tools: tools, Incomplete: incomplete}
	if len(tools) > few {
		t.byName = make(map[string]*Tool, len(tools))
		for _, tool := range slices.Backward(tools) {
			t.byName[tool.Name] = tool
		}
	}
	return t
}

// Find returns the named tool, or nil.
func (t *Toolset) Find(name string) *Tool {
	if t == nil {
		return nil
	}
	if t.byName != nil {
		return t.byName[name]
	}
	for _, tool := range t.Tools {
		if tool.Name == name {
			return tool
		}
	}
	return nil
}

// Texts yields all that the step brought into the run: its output, its documents and its error.
func (s *Step) Texts(yield func(*Text) bool) {
	if s.Output != nil && !yield(s.Output) {
		return
	}
	for _, d := range s.Documents {
		if d.Content != nil && !yield(d.Content) {
			return
		}
	}
	if s.Error != nil && s.Error.Message != nil && s.Error.Message != s.Output {
		yield(s.Error.Message)
	}
}
