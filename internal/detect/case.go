package detect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/claim"
	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/secret"
	"github.com/culprit/culprit/internal/text"
)

// Case is a run and the work on it that all detectors share.
type Case struct {
	*flow.Graph
	Failures cue.Failures
	Claims   []claim.Claim
	// Masker knows the run's secrets. Whatever is quoted goes through it.
	Masker secret.Masker
	// GivesUp is set when the answer admits that something could not be done.
	GivesUp bool

	secrets  []foundSecret
	writes   []bool
	findings []Finding
	detector string
	reported int
}

type foundSecret struct {
	flow.Passage
	kind  secret.Kind
	value string
	start int
}

// NewCase does the shared work.
func NewCase(r *run.Run, library *text.Library) *Case {
	c := &Case{Graph: flow.New(r, library), Failures: cue.FindFailures(r, library), writes: make([]bool, len(r.Steps))}
	c.Claims = claim.Check(c.Graph, c.Failures)
	c.GivesUp = cue.GivesUp(c.Doc(r.Answer))
	for i, step := range r.Steps {
		c.writes[i] = cue.Writes(step)
	}
	c.learnSecrets()
	return c
}

// MaskerOf is the Masker of r's Case, without the rest of the work.
func MaskerOf(r *run.Run) *secret.Masker {
	library := text.NewLibrary()
	defer library.Release()
	c := Case{Graph: flow.New(r, library)}
	c.learnSecrets()
	return new(c.Masker)
}

func (c *Case) learnSecrets() {
	c.Masker.Patterns = c.Run.Private
	for _, p := range c.Passages() {
		for _, span := range secret.Find(c.Doc(p.Text)) {
			value := p.Text.Value[span.Start:span.End]
			if c.Masker.Learn(value, span.Kind) {
				c.secrets = append(c.secrets, foundSecret{p, span.Kind, value, span.Start})
			}
		}
	}
	c.learnEarlierSecrets()
}

// learnEarlierSecrets is for a password that was given in one turn and is repeated, with no label, in another.
func (c *Case) learnEarlierSecrets() {
	if len(c.Run.Earlier) == 0 {
		return
	}
	searched := map[uint64]bool{} // Turns replay each other.
	for _, p := range c.Passages() {
		searched[p.Text.Hash] = true
	}
	for _, turn := range c.Run.Earlier {
		for _, p := range flow.New(turn, c.Library).Passages() {
			if searched[p.Text.Hash] {
				continue
			}
			searched[p.Text.Hash] = true
			for _, span := range secret.Find(c.Doc(p.Text)) {
				c.Masker.Learn(p.Text.Value[span.Start:span.End], span.Kind)
			}
		}
	}
}

// Writes reports whether step changes something outside the run.
func (c *Case) Writes(step *run.Step) bool { return c.writes[step.Number-1] }

// Over reports whether the run has stopped, rather than been cut off by us or paused.
func (c *Case) Over() bool {
	return (c.Run.Ended || !c.Run.Partial) && (!c.Run.Paused || c.Run.Answer != nil)
}

// cameToNothing reports whether the run is over and the user has no answer, or one that gives up.
func (c *Case) cameToNothing() bool {
	return c.Over() && (c.Run.Answer == nil || c.GivesUp || c.Run.Error != nil)
}

// weigh says what a tool's failure means for the run. The error alone decides nothing: what follows it does.
func (c *Case) weigh(f *cue.Failure) Weight {
	switch {
	case f.Retry != nil, f.UserReplied:
		return Recovered
	case !c.Over():
		return Hint
	case f.Bypass != nil && c.Run.Answer != nil && c.GivesUp:
		return Soft
	case f.Bypass != nil:
		return Recovered
	case !c.cameToNothing() && c.RunsProgram(f.Step) && len(c.Run.After(f.Step)) > 1:
		return Soft // An agent that writes programs sees many fail, and often works on without them.
	case c.cameToNothing() || c.Writes(f.Step) || !c.answerUsesResults():
		return Hard
	}
	return Soft
}

// RunsProgram reports whether a step runs code that a model wrote. A query is not counted, since it is as often plain words.
func (c *Case) RunsProgram(step *run.Step) bool {
	return step.Caller != nil && slices.ContainsFunc(c.Arguments(step.Arguments), func(a flow.Argument) bool {
		return codeNames.In(lastWord(a.Name)) && strings.ContainsAny(a.Value, "\n(|")
	})
}

var codeNames = text.NewLexicon("code, script, command")

// answerUsesResults reports whether the answer passes on something that a step which worked had found.
func (c *Case) answerUsesResults() bool {
	return c.Run.AnswerStep != nil &&
		slices.ContainsFunc(c.Links(c.Run.AnswerStep), func(s *run.Step) bool { return s.Kind.Observes() && c.Failures.Worked(s) })
}

// aftermath says in words what came of a failure.
func (c *Case) aftermath(f *cue.Failure) string {
	switch {
	case f.Retry != nil:
		return fmt.Sprintf("step %d tried again and worked", f.Retry.Number)
	case f.UserReplied:
		return "the conversation went on"
	case f.Bypass != nil:
		return fmt.Sprintf("the run went on with step %d", f.Bypass.Number)
	case !c.Over():
		return "the rest of the run was not seen"
	case c.GivesUp:
		return "no later call worked, and the answer gives up: " + c.quote(c.Run.Answer.Value)
	case c.Run.Error != nil:
		return "the run ended with an error"
	}
	return "no later call worked"
}

// maxLesserFindings bounds a detector's work on a run of thousands of failing steps.
const maxLesserFindings = 64

// wants reports whether a finding of this weight would still be kept.
func (c *Case) wants(weight Weight) bool {
	return c.reported < maxLesserFindings || (weight == Hard && c.reported < 2*maxLesserFindings)
}

func (c *Case) report(f Finding) {
	if c.wants(f.Weight) {
		c.reported++
		f.Detector = c.detector
		c.findings = append(c.findings, f)
	}
}

const maxQuoteBytes = 160

func (c *Case) quote(s string) string { return c.excerpt(s, 0, len(s)) }

func (c *Case) excerpt(s string, start, end int) string {
	quote := strings.Join(strings.Fields(c.Masker.Excerpt(s, start, end, maxQuoteBytes)), " ")
	if strings.Contains(quote, `":`) && strings.IndexAny(quote, `{["`) == 0 {
		return quote // JSON has quotes enough.
	}
	return `"` + quote + `"`
}

// assignment shows an argument as name="value".
func (c *Case) assignment(a flow.Argument) string {
	value := c.quote(a.Value)
	if secret.Named(a.Name) {
		value = secret.Masked
	} else if a.Type != gjson.String {
		value = strings.Trim(value, `"`)
	}
	if a.Path == "" {
		return value
	}
	return c.Masker.Quote(a.Path, maxQuoteBytes) + "=" + value
}

// name is a tool's or an argument's name, if it looks like one. A model can write anything there, and summaries hold no content.
func (c *Case) name(s, otherwise string) string {
	const longest = 64
	isName := s != "" && len(s) <= longest && !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("_-.", r)
	})
	if !isName || c.Masker.Quote(s, longest) != s {
		return otherwise
	}
	return s
}

func (c *Case) tool(step *run.Step) string { return c.name(step.Tool, "a tool") }

// Title is how a summary refers to a step, such as "model call 2".
func Title(step *run.Step) string { return step.Kind.String() + " " + strconv.Itoa(step.Ordinal) }

// wording is an error's message without its values, so that the same error reads the same in every run.
func (c *Case) wording(f *cue.Failure) string {
	const longest = 16
	doc := c.Doc(f.Message)
	written := map[uint32]bool{}
	for _, w := range c.Doc(f.Step.Arguments).Words {
		written[w.Hash] = true
	}
	// A secret is a value too, though it may look like a word.
	var visible *text.Doc
	if quoted := c.Masker.Quote(doc.Raw, 64*longest); strings.Contains(quoted, secret.Masked) {
		visible = text.Scan(quoted)
	}
	var words []string
	values := doc.Values
	for _, w := range doc.Words {
		for len(values) > 0 && values[0].End <= w.Start {
			values = values[1:]
		}
		// Frameworks put the error's class before its message, and their own advice on the lines after it.
		if len(words) == longest || (len(words) > 1 && strings.HasSuffix(strings.TrimRight(doc.Raw[:w.Start], " "), "\n")) {
			break
		}
		word, inValue := strings.ToLower(doc.Spelling(w)), len(values) > 0 && values[0].Start <= w.Start
		inValue = inValue || visible != nil && !slices.ContainsFunc(visible.Words, func(v text.Word) bool { return v.Hash == w.Hash })
		if !inValue && !written[w.Hash] && !inID(doc.Raw, w) && !strings.HasSuffix(word, "error") && !strings.HasSuffix(word, "exception") {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

// errorEvidence quotes a failure.
func (c *Case) errorEvidence(f *cue.Failure) string {
	switch n := f.Step.Number; {
	case f.Message == nil && f.Step.Bare:
		return fmt.Sprintf("step %d's span lacks all that its framework records on success", n)
	case f.Message == nil:
		return fmt.Sprintf("step %d is marked as an error, with no message", n)
	case f.Returned:
		return fmt.Sprintf("step %d returned an error as its result: %s", n, c.quote(f.Message.Value))
	default:
		return fmt.Sprintf("step %d failed: %s", n, c.quote(f.Message.Value))
	}
}

// inID reports whether a word has a digit, or is joined by hyphens to one that has, as in 8841-AC.
func inID(raw string, w text.Word) bool {
	const reach = 64
	ends := func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	before, after := raw[max(0, int(w.Start)-reach):w.Start], raw[w.Start:min(len(raw), w.End()+reach)]
	if end := strings.IndexFunc(after, ends); end >= 0 {
		after = after[:end]
	}
	return w.Shape&text.Digit != 0 || strings.ContainsFunc(before[strings.LastIndexFunc(before, ends)+1:]+after, unicode.IsDigit)
}
