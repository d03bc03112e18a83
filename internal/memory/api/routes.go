package api

import (
	"cmp"
	_ "embed" // For the OpenAPI file.
	"io"
	"net/http"
	"time"

	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/historyfile"
	"github.com/culprit/culprit/internal/memory/ledger"
)

//go:embed openapi.yaml
var openAPI string

type route struct {
	pattern string
	handle  handler
}

func (s *server) routes() []route {
	return []route{
		{"GET /health", s.health},
		{"GET /api/v1/openapi.yaml", describeAPI},
		{"GET /api/v1/agents", listAgents},
		{"GET /api/v1/agents/{id}", getAgent},
		{"GET /api/v1/problems", listProblems},
		{"POST /api/v1/problems", reportProblem},
		{"GET /api/v1/problems/{id}", getProblem},
		{"GET /api/v1/problems/{id}/recommendation", getRecommendation},
		{"GET /api/v1/problems/{id}/attempts", listAttempts},
		{"POST /api/v1/problems/{id}/attempts", recordAttempt},
		{"PUT /api/v1/problems/{id}/mute", mute},
		{"DELETE /api/v1/problems/{id}/mute", unmute},
		{"GET /api/v1/attempts/{id}", getAttempt},
		{"PATCH /api/v1/attempts/{id}", amendAttempt},
		{"POST /api/v1/analyses", analyze},
		{"GET /api/v1/runs/{id}", getRun},
		{"DELETE /api/v1/runs/{id}", eraseTrace},
		{"POST /api/v1/runs/{id}/outcome", reportOutcome},
		{"PUT /api/v1/runs/{id}/correction", correct},
		{"GET /api/v1/runs/{id}/warnings", listWarnings},
		{"GET /api/v1/landscapes", getLandscapes},
		{"DELETE /api/v1/conversations/{id}", eraseConversation},
		{"GET /api/v1/labels", exportLabels},
		{"GET /api/v1/history", exportHistory},
		{"POST /api/v1/history", importHistory},
	}
}

const jsonLines = "application/jsonl"

func (s *server) health(r *http.Request) (any, error) {
	return map[string]string{"status": "ok"}, s.memory.Health(r.Context())
}

func describeAPI(*http.Request) (any, error) {
	return download{"application/yaml", func(w io.Writer) error { _, err := io.WriteString(w, openAPI); return err }}, nil
}

func listAgents(r *http.Request) (any, error) {
	agents, err := FleetOf(r).Agents(r.Context())
	return map[string]any{"agents": agents}, err
}

func getAgent(r *http.Request) (any, error) { return FleetOf(r).Agent(r.Context(), r.PathValue("id")) }

func listProblems(r *http.Request) (_ any, err error) {
	query := r.URL.Query()
	filter := memory.ProblemFilter{Agent: query.Get("agent"), Category: query.Get("category")}
	if filter.Page, err = pageOf(r); err != nil {
		return nil, err
	}
	if since := query.Get("since"); since != "" {
		if filter.Since, err = parseTime("since", since); err != nil {
			return nil, err
		}
	}
	return FleetOf(r).Problems(r.Context(), filter)
}

func parseTime(field, value string) (time.Time, error) {
	t, err := historyfile.ParseTime(value)
	if err != nil {
		return t, entity.Errorf(entity.ErrInvalid, "%s: %s", field, err)
	}
	return t, nil
}

func described(r *http.Request) (p entity.Problem, agent string, err error) {
	body, err := decode[struct{ Description, Category, Agent string }](r)
	if err == nil {
		p, err = FleetOf(r).Describe(r.Context(), body.Description, body.Category)
	}
	return p, body.Agent, err
}

func reportProblem(r *http.Request) (any, error) {
	p, agent, err := described(r)
	if err == nil {
		p, err = FleetOf(r).Report(r.Context(), p, agent)
	}
	return created{p}, err
}

func analyze(r *http.Request) (any, error) {
	p, agent, err := described(r)
	if err != nil {
		return nil, err
	}
	analysis, err := FleetOf(r).Analyze(r.Context(), p, agent)
	return reworded(r, analysis, err)
}

func getProblem(r *http.Request) (any, error) {
	return FleetOf(r).Problem(r.Context(), r.PathValue("id"), r.URL.Query().Get("agent"))
}

func getRecommendation(r *http.Request) (any, error) {
	analysis, err := FleetOf(r).Recommend(r.Context(), r.PathValue("id"), r.URL.Query().Get("agent"))
	return reworded(r, analysis, err)
}

func reworded(r *http.Request, analysis memory.Analysis, err error) (any, error) {
	if err == nil && r.URL.Query().Get("reword") != "false" {
		FleetOf(r).Reword(r.Context(), &analysis)
	}
	return analysis, err
}

func listAttempts(r *http.Request) (any, error) {
	page, err := pageOf(r)
	if err != nil {
		return nil, err
	}
	return FleetOf(r).Attempts(r.Context(), r.PathValue("id"), page)
}

func recordAttempt(r *http.Request) (any, error) {
	body, err := decode[memory.NewAttempt](r)
	if err != nil {
		return nil, err
	}
	body.Key = cmp.Or(r.Header.Get("Idempotency-Key"), body.Key)
	attempt, isNew, err := FleetOf(r).Record(r.Context(), r.PathValue("id"), body)
	if isNew {
		return created{attempt}, err
	}
	return attempt, err
}

func getAttempt(r *http.Request) (any, error) {
	return FleetOf(r).Attempt(r.Context(), r.PathValue("id"))
}

func amendAttempt(r *http.Request) (any, error) {
	body, err := decode[memory.Amendment](r)
	if err != nil {
		return nil, err
	}
	return FleetOf(r).Amend(r.Context(), r.PathValue("id"), body)
}

func mute(r *http.Request) (any, error) {
	body, err := decode[struct{ Until string }](r)
	if err != nil {
		return nil, err
	}
	until, err := parseTime("until", body.Until)
	if err != nil {
		return nil, err
	}
	return FleetOf(r).Mute(r.Context(), r.PathValue("id"), until)
}

func unmute(r *http.Request) (any, error) {
	return FleetOf(r).Mute(r.Context(), r.PathValue("id"), time.Time{})
}

func getRun(r *http.Request) (any, error) { return FleetOf(r).Run(r.Context(), r.PathValue("id")) }

func reportOutcome(r *http.Request) (any, error) {
	body, err := decode[struct{ Outcome, Notes string }](r)
	if err != nil {
		return nil, err
	}
	if body.Outcome != "failed" && body.Outcome != "ok" {
		return nil, entity.Errorf(entity.ErrInvalid, "outcome must be failed or ok, not %.40q", body.Outcome)
	}
	return FleetOf(r).ReportOutcome(r.Context(), r.PathValue("id"), body.Outcome == "failed", body.Notes)
}

func correct(r *http.Request) (any, error) {
	body, err := decode[struct {
		Failed          *bool
		Causes          []string `json:"root_cause_span_ids"`
		Category, Notes string
	}](r)
	if err != nil {
		return nil, err
	}
	if body.Failed == nil {
		return nil, entity.Errorf(entity.ErrInvalid, "failed is required: true or false")
	}
	return FleetOf(r).Correct(r.Context(), entity.Correction{
		TraceID: r.PathValue("id"), Failed: *body.Failed, Causes: body.Causes, Category: body.Category, Notes: body.Notes,
	})
}

func eraseTrace(r *http.Request) (any, error) {
	records, err := FleetOf(r).EraseTrace(r.Context(), r.PathValue("id"))
	return map[string]int{"erased": records}, err
}

func eraseConversation(r *http.Request) (any, error) {
	records, err := FleetOf(r).EraseConversation(r.Context(), r.PathValue("id"))
	return map[string]int{"erased": records}, err
}

func exportLabels(r *http.Request) (any, error) {
	labels, err := FleetOf(r).Labels(r.Context())
	return download{jsonLines, func(w io.Writer) error { return historyfile.WriteLines(w, labels) }}, err
}

func exportHistory(r *http.Request) (any, error) {
	format := cmp.Or(r.URL.Query().Get("format"), "jsonl")
	if format != "jsonl" && format != "csv" {
		return nil, entity.Errorf(entity.ErrInvalid, "format must be jsonl or csv")
	}
	rows, err := FleetOf(r).Export(r.Context())
	if format == "csv" {
		return download{"text/csv; charset=utf-8", func(w io.Writer) error { return historyfile.WriteCSV(w, rows) }}, err
	}
	return download{jsonLines, func(w io.Writer) error { return historyfile.WriteLines(w, rows) }}, err
}

func importHistory(r *http.Request) (any, error) {
	rows, unused, err := historyfile.Read(r.Body)
	if err != nil {
		return nil, err
	}
	done, err := FleetOf(r).Import(r.Context(), rows)
	return struct {
		ledger.Imported
		Unused []string `json:"unused_columns,omitempty"`
	}{done, unused}, err
}
