// Package dialect reads spans and log records, in whichever conventions their framework follows, into a run.
//
// A dialect is a table that says which keys hold what. Dialects mix within a trace and even within a span,
// so all tables apply to every span, and the first dialect in the registry that supplies a field wins.
//
// A span goes through four stages, the first two as it arrives and the others in Trace.Run:
//
//   - reader.go tells its role, by the tables in dialect_*.go or else by its looks (unknown.go, guess.go).
//   - trace.go keeps a record of it, for which fields.go sorts its keys and step.go parses them.
//   - merge.go and nesting.go make one step of each thing that happened, however many spans recorded it.
//   - weave.go ties requests to results, and adds the steps that only messages show.
package dialect

import (
	"iter"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/run"
)

// registry lists the dialects, the more exact before the more general.
var registry = []dialect{
	adk, strands, vercel, genAI, mcp, pydanticAI, openInference, openLLMetry, langfuse, langSmith, mlflow, monocle, genkit, springAI, mastra,
	agentFramework, semanticKernel, openLIT, liteLLM,
}

type dialect struct {
	// roles maps the values of this dialect's kind keys, in lower case, to what the span is.
	roles map[string]role
	// otherwise is the role of any other kind. By default the lists are open, and such a span most often wraps steps.
	otherwise role
	keys      keys
	// lists maps the prefixes of indexed keys, such as "gen_ai.prompt.", to what they enumerate.
	lists map[string]list
	// recognise tells a span's role where no attribute does. It must be cheap: it sees every span.
	recognise func(Span) role
	// adjust mends what a table cannot express.
	adjust func(*fields, Span)
	// hint says how to switch content on. A general one is given only if there is no other.
	hint    string
	general bool
	// scope begins the scope names of a dialect whose spans may have none of its own keys.
	scope string
}

// keys lists the attributes that hold each field, best first.
type keys map[field][]string

// Span is a span with the resource and scope that it was sent under.
type Span struct {
	Resource ptrace.ResourceSpans
	Scope    ptrace.ScopeSpans
	Span     ptrace.Span
}

// Spans yields every span of a batch.
func Spans(traces ptrace.Traces) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for _, resource := range traces.ResourceSpans().All() {
			for _, scope := range resource.ScopeSpans().All() {
				for _, span := range scope.Spans().All() {
					if !yield(Span{resource, scope, span}) {
						return
					}
				}
			}
		}
	}
}

// role is what a span is to a run.
type role uint8

const (
	roleNone      role = iota // no agent span
	roleDetail                // an agent span that is no step and encloses none, such as an embedding
	roleContainer             // encloses steps
	roleAgent                 // encloses all that one agent did
	roleModel
	roleTool
	roleRetrieval
	roleMemoryRead
	roleMemoryWrite
	roleHandoff
)

var stepKinds = map[role]run.Kind{
	roleModel: run.ModelCall, roleTool: run.ToolCall, roleRetrieval: run.Retrieval,
	roleMemoryRead: run.MemoryRead, roleMemoryWrite: run.MemoryWrite, roleHandoff: run.Handoff,
}

func (r role) isStep() bool { return r >= roleModel }

func (r role) encloses() bool { return r == roleContainer || r == roleAgent }

// field is something that a span may say.
type field uint8

const (
	fieldKind field = iota
	fieldInput
	fieldOutput
	fieldTranscript // input and output in one list
	fieldInstructions
	fieldTools
	fieldCalls
	fieldParameters
	fieldModel
	fieldResponseID
	fieldPreviousResponse
	fieldFinish
	fieldUsage
	fieldInputTokens
	fieldOutputTokens
	fieldMaxTokens
	fieldTemperature
	fieldToolName
	fieldToolDescription
	fieldToolSchema
	fieldCallID
	fieldArguments
	fieldResult
	fieldDocuments
	fieldEntity // the name of whatever the span is
	fieldAgent
	fieldConversation
	fieldTask
	fieldSuite
	fieldStatus // says "error" where the span's status does not
	fieldStatusMessage
	fieldErrorType
	fieldErrorMessage
	fieldCount
)

// list is something that a span enumerates with indexed keys.
type list uint8

const (
	listInput list = iota
	listOutput
	listTools
	listDocuments
	listEvaluations
	listCount
)
