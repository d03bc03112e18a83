package verdictexporter

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/verdict"
)

const (
	traceIDPlaceholder = "{trace_id}"
	// These leave room in the 3,000 characters of a Slack text.
	maxLinkBytes     = 2500
	maxEvidenceBytes = 2000
)

// NoticeConfig says what Slack and Alertmanager are told.
type NoticeConfig struct {
	// TraceURL is the address of a trace in the trace viewer, with {trace_id} in place of the id.
	TraceURL string `mapstructure:"trace_url"`
	// MemoryURL is the public_url of the memory extension. A verdict's own URL is a link only if it lies under it,
	// or on loopback.
	MemoryURL string `mapstructure:"memory_url"`
	// IncludeEvidence adds the first suspect's evidence, which quotes what users and tools wrote.
	IncludeEvidence bool `mapstructure:"include_evidence"`
}

// Validate checks the addresses.
func (c *NoticeConfig) Validate() error {
	if c.MemoryURL != "" && !isWebURL(c.MemoryURL) {
		return errors.New("memory_url must be an http or https URL, such as https://culprit.example.com")
	}
	if c.TraceURL == "" {
		return nil
	}
	link := c.link(strings.Repeat("0", 32))
	if !strings.Contains(c.TraceURL, traceIDPlaceholder) || !isWebURL(link) {
		return fmt.Errorf("trace_url must be an http or https URL that holds %s, such as http://localhost:16686/trace/%[1]s", traceIDPlaceholder)
	}
	if len(slackEscaper.Replace(link)) > maxLinkBytes {
		return fmt.Errorf("trace_url is longer than %d bytes", maxLinkBytes)
	}
	return nil
}

// urlEscaper encodes what a browser's address bar leaves as it is, as in the JSON of Grafana's Explore links.
var urlEscaper = strings.NewReplacer(" ", "%20", `"`, "%22", "<", "%3C", ">", "%3E", "{", "%7B", "|", "%7C", "}", "%7D")

// link is empty when no viewer is configured.
func (c *NoticeConfig) link(traceID string) string {
	return urlEscaper.Replace(strings.ReplaceAll(c.TraceURL, traceIDPlaceholder, traceID))
}

// subject is what runs must share to be told of together.
type subject struct {
	Service  string `json:"service"`
	Agent    string `json:"agent"`
	Outcome  string `json:"outcome"`
	Category string `json:"category"`
	Problem  string `json:"problem"`
}

// notice is what a person is told of a run. All of its text is inert.
type notice struct {
	Subject    subject `json:"subject"`
	Fault      string  `json:"fault"`
	Confidence string  `json:"confidence"`
	Summary    string  `json:"summary"`
	Evidence   string  `json:"evidence,omitempty"`
	// Advice tells of the fixes that were tried. Page is the problem's page, if its address can be trusted.
	Advice string `json:"advice,omitempty"`
	Page   string `json:"page,omitempty"`
}

// noticeOf trusts no field, since any sender can put root_cause attributes on a span.
func (c *NoticeConfig) noticeOf(v *verdict.Verdict) notice {
	name := func(s string) string { return inert(s, verdict.MaxNameBytes) }
	n := notice{
		Subject:    subject{name(v.Service), name(v.Agent), name(string(v.Outcome)), name(v.Category), name(v.Problem)},
		Fault:      name(string(v.Fault)),
		Confidence: name(string(v.Confidence)),
		Summary:    inert(v.Summary, verdict.MaxSummaryBytes),
		Advice:     adviceOf(v),
		Page:       c.pageOf(v),
	}
	if c.IncludeEvidence && len(v.Suspects) > 0 {
		var lines []string
		for _, line := range v.Suspects[0].Evidence[:min(len(v.Suspects[0].Evidence), verdict.MaxEvidenceLines)] {
			lines = append(lines, inert(line, verdict.MaxEvidenceBytes))
		}
		n.Evidence = display.Cap(strings.Join(lines, "\n"), maxEvidenceBytes)
	}
	return n
}

func adviceOf(v *verdict.Verdict) string {
	const maxAvoided = 3
	describe := func(fix verdict.Fix) string {
		return "“" + inert(fix.Name, verdict.MaxFixBytes) + "” " + inert(fix.Record, verdict.MaxNameBytes)
	}
	var lines []string
	if len(v.Fixes) > 0 && v.Fixes[0].Record != "" { // A fix with no record is only a suggestion, and may quote the run.
		lines = append(lines, fmt.Sprintf("Fix: %s (confidence: %s)", describe(v.Fixes[0]), inert(v.Fixes[0].Confidence, verdict.MaxNameBytes)))
	}
	for _, fix := range v.Avoid[:min(len(v.Avoid), maxAvoided)] {
		lines = append(lines, "Avoid: "+describe(fix))
	}
	return display.Cap(strings.Join(lines, "\n"), maxEvidenceBytes)
}

var (
	problemPage = regexp.MustCompile(`^(.{1,500})/problems/[0-9a-f]{16}(\?agent=[0-9a-f]{16})?$`)
	onLoopback  = regexp.MustCompile(`^https?://(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?$`)
)

// pageOf lets no sender of spans put a link of its own choosing before the people on call.
func (c *NoticeConfig) pageOf(v *verdict.Verdict) string {
	parts := problemPage.FindStringSubmatch(v.URL)
	if parts == nil || parts[1] != strings.TrimRight(c.MemoryURL, "/") && !onLoopback.MatchString(parts[1]) {
		return ""
	}
	return urlEscaper.Replace(v.URL)
}

// Escaping would not do: Alertmanager pastes labels and annotations into the markup of whichever chat it notifies.
// So the marks of mentions and links become characters that only look like them.
var markupDefuser = strings.NewReplacer("<", "‹", ">", "›", "@", "＠", "](", "] (", "://", ":\u2060//")

// inert returns the first limit bytes of s as one line that mentions nobody and links nowhere.
func inert(s string, limit int) string {
	oneLine := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, display.Cap(s, limit))
	return markupDefuser.Replace(oneLine)
}
