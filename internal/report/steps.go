package report

import (
	"fmt"
	"strings"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// Steps prints a run as it was read, and what would have to be recorded for the checks that could not look.
func (p *Printer) Steps(r *run.Run, unchecked []verdict.Unchecked, width int) {
	library := text.NewLibrary()
	defer library.Release()
	c := detect.NewCase(r, library)
	show := func(label, content string) {
		p.line("       %s %s", p.paint(dim, fmt.Sprintf("%-7s", label)), strings.Join(strings.Fields(c.Masker.Quote(content, width)), " "))
	}
	showText := func(label string, t *run.Text) {
		if t != nil {
			show(label, t.Value)
		}
	}

	p.line("%s  %s", p.paint(bold, "trace "+r.TraceID.String()), c.Masker.Quote(strings.Trim(r.Service+"/"+r.Agent, "/"), width))
	if len(r.Earlier) > 0 {
		p.line("  after %s of the same conversation", display.Count(len(r.Earlier), "earlier turn"))
	}
	for _, step := range r.Steps {
		p.line("  %3d  %s  %s  %s", step.Number, p.paint(bold, step.Kind.String()), c.Masker.Quote(step.Name, width), p.paint(dim, provenance(step)))
		showText("in", step.Arguments)
		showText("out", step.Output)
		for _, call := range step.Calls {
			show("asks", call.Tool)
		}
		if step.Documents != nil {
			show("found", display.Count(len(step.Documents), "document"))
		}
		if f := c.Failures.Of(step); f != nil {
			p.line("       %s %s", p.paint(red, "error  "), strings.Join(strings.Fields(c.Masker.Quote(f.Message.String(), width)), " "))
		}
	}
	if r.Answer != nil {
		p.line("  %s", p.paint(bold, "answer"))
		showText("", r.Answer)
	}
	if r.Error != nil {
		p.line("  %s", p.paint(red, "the run ended with an error"))
		showText("", r.Error.Message)
	}
	for _, skipped := range r.Skipped {
		p.line("  %s %s", p.paint(yellow, "skipped"), skipped)
	}
	p.unchecked(unchecked, detect.ContentHints(r))
	p.line("")
}

func provenance(step *run.Step) string {
	switch {
	case step.Unanswered:
		return "asked for, with no span and no result"
	case step.SpanID.IsZero():
		return "from messages, no span"
	case step.Kind == run.UserTurn:
		return "from span " + step.SpanID.String()
	}
	return "span " + step.SpanID.String()
}

func (p *Printer) unchecked(unchecked []verdict.Unchecked, hints []string) {
	var needs []string
	detectors := map[string][]string{}
	for _, u := range unchecked {
		if detectors[u.Needs] == nil {
			needs = append(needs, u.Needs)
		}
		detectors[u.Needs] = append(detectors[u.Needs], u.Detector)
	}
	for _, need := range needs {
		p.line("  %s %s, to check %s", p.paint(yellow, "record"), need, strings.Join(detectors[need], ", "))
	}
	for _, hint := range hints {
		if len(needs) > 0 {
			p.line("  %s %s", p.paint(yellow, "how   "), hint)
		}
	}
}
