package dialect

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
)

func findAnswer(r *run.Run, own *record, store *payload.Store) {
	last := r.Last(run.ModelCall)
	if last != nil {
		r.AnswerStep = last
		if len(last.Calls) == 0 {
			r.Answer = last.Output
		}
		for _, callee := range last.Callees {
			if (answersByTool(callee.Tool) || signsOff(callee)) && callee.Error == nil {
				callee.IsAnswer, callee.Unanswered, r.Answer = true, false, store.Words(answerIn(callee))
			}
		}
	}
	if own != nil && own.answer != nil && own.answer != own.question && strings.TrimSpace(own.answer.Value) != strings.TrimSpace(r.Answer.String()) {
		r.Answer = own.answer
		for _, step := range slices.Backward(r.Steps) {
			if step.Output == own.answer && !step.Relayed && (step.Kind == run.ModelCall || last != nil) {
				r.AnswerStep = step
				break
			}
		}
	}
	if r.Answer == nil {
		r.AnswerStep = nil
	}
}

// answersByTool reports whether a call is the way in which its framework lets a model answer.
func answersByTool(name string) bool {
	return name == "final_answer" || name == "final_output" || strings.HasPrefix(name, "final_result")
}

// signOffs name tools that may as well be an application's own actions.
var signOffs = []string{"submit", "submitanswer", "finish", "done", "respond", "answer", "finalresponse", "attemptcompletion"}

// signsOff reports whether a run's last call only hands over its answer: it takes one text, and brings back nothing much.
func signsOff(call *run.Step) bool {
	const longestReceipt = 32
	if !slices.Contains(signOffs, toolKey(call.Tool)) || !soleText(call.Arguments).Exists() {
		return false
	}
	result := call.Output.String()
	return len(result) <= longestReceipt || result == answerIn(call) || payload.Digest(call.Output) == payload.Digest(call.Arguments)
}

// soleText is a call's only argument, if that is a string.
func soleText(arguments *run.Text) (text gjson.Result) {
	for key, value := range gjson.Parse(arguments.String()).ForEach {
		if text.Exists() || key.Str == "" || value.Type != gjson.String {
			return gjson.Result{}
		}
		text = value
	}
	return text
}

func answerIn(call *run.Step) string {
	if call.Arguments == nil {
		return call.Output.String()
	}
	if arguments := call.Arguments.Value; strings.HasPrefix(arguments, "{") {
		if answer := gjson.Get(arguments, "answer"); answer.Exists() {
			return answer.String()
		} else if text := soleText(call.Arguments); text.Exists() {
			return text.Str
		}
	}
	return call.Arguments.Value
}
