package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/secret"
	"github.com/culprit/culprit/internal/verdict"
)

var outcomeStyles = map[verdict.Outcome]style{
	verdict.OutcomeFailed: red, verdict.OutcomeSuspect: yellow, verdict.OutcomeOK: green, verdict.OutcomeRecovered: green,
}

var labelStyles = map[verdict.Label]style{
	verdict.Supported: green, verdict.Contradicted: red, verdict.Unsupported: yellow, verdict.Partial: yellow, verdict.Stale: yellow,
}

// Verdict prints a verdict as a stack trace reads: what happened, where, by which way, and how we know.
// The run names the steps on the way. It may be nil.
func (p *Printer) Verdict(v *verdict.Verdict, r *run.Run) {
	p.line("%s  %s", p.paint(cmp.Or(outcomeStyles[v.Outcome], bold), strings.ToUpper(string(v.Outcome))), p.paint(bold, v.Summary))
	facts := []string{"trace " + v.TraceID}
	if who := strings.Trim(v.Service+"/"+v.Agent, "/"); who != "" {
		facts = append(facts, who)
	}
	if v.Partial {
		facts = append(facts, "partial")
	}
	p.line("  %s", p.paint(dim, strings.Join(facts, ", ")))
	if len(v.Suspects) > 0 {
		p.suspects(v, r)
	}
	p.claims(v.Claims)
	p.advice(v)
	p.fixes(v.Fixes)
	if len(v.Unchecked) > 0 {
		var needs []string
		for _, unchecked := range v.Unchecked {
			if !slices.Contains(needs, unchecked.Needs) {
				needs = append(needs, unchecked.Needs)
			}
		}
		p.line("  %s", p.paint(dim, fmt.Sprintf("%s could not look; not recorded: %s", display.Count(len(v.Unchecked), "check"), strings.Join(needs, ", "))))
	}
	for _, skipped := range v.Skipped {
		p.line("  %s %s", p.paint(yellow, "skipped"), skipped)
	}
	p.line("")
}

func (p *Printer) suspects(v *verdict.Verdict, r *run.Run) {
	first := v.Suspects[0]
	p.line("  cause     %s, fault: %s, confidence: %s", v.Category, string(v.Fault), string(v.Confidence))
	p.line("  at        %s", p.paint(bold, place(first)))
	for _, number := range first.Path {
		if number == first.Step && first.TraceID == "" {
			continue
		}
		where := verdict.Suspect{Step: number}
		if r == nil {
			p.line("  leads to  step %d", number)
			continue
		}
		where.Name, where.SpanID = (&secret.Masker{Patterns: r.Private}).Quote(r.Steps[number-1].Name, verdict.MaxNameBytes), r.Steps[number-1].SpanID.String()
		p.line("  leads to  %s", place(where))
	}
	if judge := v.Judge; judge != nil && judge.Agreed {
		p.line("  judge     %s chose this step, as the rules had", judge.Model)
	} else if judge != nil {
		p.line("  judge     %s chose this step; the rules had step %d", judge.Model, judge.RulesStep)
	}
	heading := "because"
	for _, evidence := range first.Evidence {
		p.line("  %-8s  %s", heading, evidence)
		heading = ""
	}
	heading = "or else"
	for _, other := range v.Suspects[1:] {
		p.line("  %s", p.paint(dim, fmt.Sprintf("%-8s  %s: %s", heading, place(other), other.Category)))
		heading = ""
	}
}

func place(s verdict.Suspect) string {
	where := "span " + s.SpanID
	if s.SpanID == "" {
		where = "no span"
	}
	if s.TraceID != "" {
		where += " of trace " + s.TraceID
	}
	return fmt.Sprintf("step %d, %s (%s)", s.Step, s.Name, where)
}

// claims lists a few supported claims, and all others.
func (p *Printer) claims(claims []verdict.Claim) {
	const mostSupported, width = 3, 200
	heading, supported := "claims", 0
	for _, claim := range claims {
		if claim.Label == verdict.Supported {
			if supported++; supported > mostSupported {
				continue
			}
		}
		p.line("  %-8s  %s  %s", heading, p.paint(labelStyles[claim.Label], fmt.Sprintf("%-12s", claim.Label)), display.Cap(claim.Text, width))
		if heading = ""; claim.Label != verdict.Supported && claim.Source != "" {
			p.line("  %22s  %s", "", p.paint(dim, "source: "+display.Cap(claim.Source, width)))
		}
	}
	if supported > mostSupported {
		p.line("  %8s  %s", "", p.paint(dim, fmt.Sprintf("and %d more supported", supported-mostSupported)))
	}
}

// Tally is a line such as "4 runs: 1 ok, 3 failed".
func Tally(counts map[verdict.Outcome]int) string {
	total, parts := 0, []string{}
	for _, outcome := range verdict.Outcomes {
		if n := counts[outcome]; n > 0 {
			total, parts = total+n, append(parts, fmt.Sprint(n, " ", outcome))
		}
	}
	return display.Count(total, "run") + ": " + strings.Join(parts, ", ")
}
