package entity

import (
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// Outcome says how an attempt went.
type Outcome string

// The outcomes.
const (
	Success Outcome = "success"
	Partial Outcome = "partial"
	Failed  Outcome = "failed"
	Unknown Outcome = "unknown"
)

// Outcomes lists every Outcome.
var Outcomes = []Outcome{Success, Partial, Failed, Unknown}

// Report is what a person says of a fix that they tried.
type Report struct {
	Fix string `json:"fix"`
	// Kind is free text, such as prompt, tool, config or model.
	Kind    string  `json:"kind,omitempty"`
	Outcome Outcome `json:"outcome"`
	// Cause is the cause as the person confirmed it.
	Cause string `json:"cause,omitempty"`
	Notes string `json:"notes,omitempty"`
	// Minutes is how long the attempt took, or 0 if nobody said.
	Minutes float64 `json:"minutes,omitempty"`
	// Version is the service.version that ships the fix. With it, traffic settles an unknown outcome.
	Version string `json:"version,omitempty"`
}

// Attempt is a fix that was tried on an incident.
type Attempt struct {
	ID       string `json:"id"`
	Incident string `json:"incident"`
	Problem  string `json:"problem"`
	Agent    string `json:"agent"`
	Report
	At time.Time `json:"at"`
	// Observed is set when traffic decided the outcome. Observation gives the rates, also while they cannot tell yet.
	Observed    bool   `json:"observed"`
	Observation string `json:"observation,omitempty"`
	// Overruled is set once a person has corrected the outcome. Traffic then leaves it alone.
	Overruled bool `json:"overruled"`
	// Advised is the fix that verdicts were recommending when the attempt was recorded.
	Advised string `json:"advised,omitempty"`
	// Replay is set when the fix was tried only in a replay. Such an attempt has no incident.
	Replay bool `json:"replay,omitempty"`
	// Key is the idempotency key, and Digest stands for the request that first came with it.
	Key    string `json:"-"`
	Digest string `json:"-"`
}

var plainMarks = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "–", "-", "—", "-")

// FixKey is equal for two spellings of one fix: case, spacing, the style of quotes and a closing full stop do not count.
func FixKey(fix string) string {
	return strings.TrimRight(strings.Join(strings.Fields(plainMarks.Replace(strings.ToLower(norm.NFKC.String(fix)))), " "), ".!。 ")
}

// HistoryRow is one attempt with its incident, as it is imported and exported. With no fix it is only an incident.
type HistoryRow struct {
	// ID is the attempt's id, in an export.
	ID string `json:"attempt_id,omitempty"`
	// Incident groups the rows of one incident: an id of ours, or a tracker's key.
	Incident    string    `json:"incident,omitempty"`
	Date        time.Time `json:"date,omitzero"`
	Service     string    `json:"service,omitempty"`
	Agent       string    `json:"agent,omitempty"`
	Environment string    `json:"environment,omitempty"`
	// ProblemID is a verdict's problem. Without it, the description decides which problem this is.
	ProblemID   string `json:"problem_id,omitempty"`
	Category    string `json:"category,omitempty"`
	Description string `json:"description"`
	Wording     string `json:"wording,omitempty"`
	Report
	Observed bool   `json:"observed,omitempty"`
	Source   Source `json:"source,omitempty"`
	// Line is where the row stood in its file, for messages.
	Line int `json:"-"`
}
