package historyfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/culprit/culprit/internal/memory/entity"
)

// column is one field of a row. The first of its names is ours, and the others are what trackers call it,
// the likelier first.
type column struct {
	names string
	get   func(*entity.HistoryRow) string
	set   func(*entity.HistoryRow, string) error
}

func (c column) name() string {
	name, _, _ := strings.Cut(c.names, " ")
	return name
}

func textColumn[T ~string](names string, field func(*entity.HistoryRow) *T) column {
	return column{
		names,
		func(r *entity.HistoryRow) string { return string(*field(r)) },
		func(r *entity.HistoryRow, value string) error { *field(r) = T(value); return nil },
	}
}

const dateColumn, descriptionColumn, fixColumn = "date", "description", "fix"

var columns = []column{
	textColumn("incident incident_id issue_key key ticket number id", func(r *entity.HistoryRow) *string { return &r.Incident }),
	{names: "date at timestamp resolved resolved_at closed_at created created_at opened", get: formatDate},
	textColumn("service service_name", func(r *entity.HistoryRow) *string { return &r.Service }),
	textColumn("agent agent_name", func(r *entity.HistoryRow) *string { return &r.Agent }),
	textColumn("environment env", func(r *entity.HistoryRow) *string { return &r.Environment }),
	textColumn("category", func(r *entity.HistoryRow) *string { return &r.Category }),
	textColumn("description problem summary title error symptom symptoms", func(r *entity.HistoryRow) *string { return &r.Description }),
	textColumn("fix solution action remediation", func(r *entity.HistoryRow) *string { return &r.Fix }),
	textColumn("kind fix_kind fix_type", func(r *entity.HistoryRow) *string { return &r.Kind }),
	{"outcome result worked", func(r *entity.HistoryRow) string { return string(r.Outcome) }, setOutcome},
	textColumn("cause root_cause confirmed_cause", func(r *entity.HistoryRow) *string { return &r.Cause }),
	textColumn("notes note comment comments", func(r *entity.HistoryRow) *string { return &r.Notes }),
	{"minutes duration_minutes duration", formatMinutes, setMinutes},
	textColumn("version service_version fix_version fix_versions", func(r *entity.HistoryRow) *string { return &r.Version }),
	{"observed", func(r *entity.HistoryRow) string { return strconv.FormatBool(r.Observed) }, setObserved},
	textColumn("source", func(r *entity.HistoryRow) *entity.Source { return &r.Source }),
	textColumn("problem_id", func(r *entity.HistoryRow) *string { return &r.ProblemID }),
	textColumn("wording", func(r *entity.HistoryRow) *string { return &r.Wording }),
	textColumn("attempt_id", func(r *entity.HistoryRow) *string { return &r.ID }),
}

func (c column) isAmong(names []string) bool {
	return slices.ContainsFunc(strings.Fields(c.names), func(name string) bool { return slices.Contains(names, fold(name)) })
}

func (c column) isRequired() bool { return c.name() == descriptionColumn || c.name() == fixColumn }

// fold makes "Root Cause", "root_cause" and "rootCause" one name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}

var outcomes = map[entity.Outcome]string{
	entity.Success: "success successful succeeded worked fixed resolved yes true",
	entity.Partial: "partial partially partly partialsuccess",
	entity.Failed:  "failed failure fail didnotwork didntwork notfixed no false",
	entity.Unknown: "unknown pending na",
}

func setOutcome(r *entity.HistoryRow, value string) error {
	for outcome, words := range outcomes {
		if strings.Contains(" "+words+" ", " "+fold(value)+" ") {
			r.Outcome = outcome
			return nil
		}
	}
	return fmt.Errorf("must be success, partial, failed or unknown, not %.40q", value)
}

func setObserved(r *entity.HistoryRow, value string) (err error) {
	if r.Observed, err = strconv.ParseBool(value); err != nil {
		return fmt.Errorf("must be true or false, not %.40q", value)
	}
	return nil
}

func formatMinutes(r *entity.HistoryRow) string {
	if r.Minutes == 0 {
		return ""
	}
	return strconv.FormatFloat(r.Minutes, 'f', -1, 64)
}

func setMinutes(r *entity.HistoryRow, value string) (err error) {
	if value = norm.NFKC.String(value); slices.Contains([]string{"", "na", "nan", "none", "null", "unknown"}, fold(value)) {
		return nil
	}
	if _, fraction, found := strings.Cut(value, ","); found && len(fraction) == 3 {
		return fmt.Errorf("%.40q could have a decimal comma or a thousands separator; write it with neither", value)
	}
	if r.Minutes, err = strconv.ParseFloat(strings.Replace(value, ",", ".", 1), 64); err == nil {
		return nil
	}
	duration, err := time.ParseDuration(strings.Replace(strings.ReplaceAll(value, " ", ""), "min", "m", 1))
	if err != nil {
		return fmt.Errorf("must be a number, or a duration such as 1h30m, not %.40q", value)
	}
	r.Minutes = duration.Minutes()
	return nil
}
