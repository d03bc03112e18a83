package verdictexporter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/display"
)

// maxProblemsInMessage keeps a message readable, and well within Slack's 50 blocks.
const maxProblemsInMessage = 5

var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

type slackMessage struct {
	// Text is shown in notifications only.
	Text        string       `json:"text"`
	Markup      bool         `json:"mrkdwn"`
	UnfurlLinks bool         `json:"unfurl_links"`
	Blocks      []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type     string      `json:"type"`
	Text     *slackText  `json:"text,omitempty"`
	Elements []slackText `json:"elements,omitempty"`
}

type slackText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// plainText is the only kind that may hold anything from a trace: Slack parses no markup in it.
func plainText(s string) slackText { return slackText{Type: "plain_text", Text: s} }

func section(s string) slackBlock { return slackBlock{Type: "section", Text: new(plainText(s))} }

// slackMessageOf details the first few groups and sums up the rest.
func slackMessageOf(groups []group, config *NoticeConfig) slackMessage {
	shown := min(len(groups), maxProblemsInMessage)
	message := slackMessage{Text: headline(&groups[0])}
	for i, g := range groups[:shown] {
		if i > 0 {
			message.Blocks = append(message.Blocks, slackBlock{Type: "divider"})
		}
		message.Blocks = append(message.Blocks, section(join("\n", headline(&g), g.Notice.Summary)))
		if config.IncludeEvidence && g.Notice.Evidence != "" {
			message.Blocks = append(message.Blocks, section(g.Notice.Evidence))
		}
		if g.Notice.Advice != "" {
			message.Blocks = append(message.Blocks, section(g.Notice.Advice))
		}
		message.Blocks = append(message.Blocks, footer(&g, config))
	}
	if rest := groups[shown:]; len(rest) > 0 {
		message.Blocks = append(message.Blocks, section(fmt.Sprintf("And %s with %s.", display.Count(countRuns(rest), "run"), display.Count(len(rest), "other problem"))))
	}
	return message
}

// headline reads like "12 more failed runs of assistant / scheduler: bad_argument".
func headline(g *group) string {
	about, more := g.Notice.Subject, ""
	if g.Told {
		more = "more"
	}
	runs := display.Count(g.Runs, join(" ", more, about.Outcome, "run"))
	if about == (subject{}) {
		return fmt.Sprintf("%s with problems beyond the %d that are told apart", runs, maxGroups)
	}
	return join(": ", runs+" of "+cmp.Or(join(" / ", about.Service, about.Agent), "an unnamed service"), about.Category)
}

func footer(g *group, config *NoticeConfig) slackBlock {
	block := slackBlock{Type: "context"}
	if n := g.Notice; n.Confidence != "" {
		block.Elements = append(block.Elements, plainText(fmt.Sprintf("fault: %s · confidence: %s · problem: %s", n.Fault, n.Confidence, n.Subject.Problem)))
	}
	if page := g.Notice.Page; page != "" {
		block.Elements = append(block.Elements, slackText{Type: "mrkdwn", Text: "<" + slackEscaper.Replace(page) + "|what has been tried>"})
	}
	for _, traceID := range slices.Backward(g.TraceIDs) {
		text := plainText("trace " + traceID)
		if link := config.link(traceID); link != "" {
			text = slackText{Type: "mrkdwn", Text: fmt.Sprintf("<%s|trace %.8s>", slackEscaper.Replace(link), traceID)}
		}
		block.Elements = append(block.Elements, text)
	}
	return block
}

// join leaves out the empty parts.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
