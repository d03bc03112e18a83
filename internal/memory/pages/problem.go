package pages

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/api"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/historyfile"
	"github.com/culprit/culprit/internal/memory/insights"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/web"
)

type problemData struct {
	memory.ProblemDetail
	Analysis memory.Analysis
	Views    []web.RunView
	// Recent lists the latest runs with the problem, examples or not.
	Recent   []entity.Run
	Attempts memory.AttemptList
	Window   insights.Window
	Trend    []int
	// MayReword is set when a model could be asked. It is slow, so that takes a click.
	MayReword bool
}

// Blank is what the form for an attempt begins with.
func (problemData) Blank() entity.Report { return entity.Report{Outcome: entity.Unknown} }

func problem(r *http.Request) (_ page, err error) {
	const recentRuns, attemptsShown = 10, 10
	ctx, fleet, id, agent := r.Context(), api.FleetOf(r), r.PathValue("id"), r.URL.Query().Get("agent")
	var data problemData
	offset, err := wholeNumber(r, "offset", 0)
	if err != nil {
		return page{}, err
	}
	// A verdict's link may name an agent whose run was dropped or erased. It still leads to the problem.
	if data.Analysis, err = fleet.Recommend(ctx, id, agent); errors.Is(err, entity.ErrNotFound) && agent != "" {
		data.Analysis, err = fleet.Recommend(ctx, id, entity.AnyAgent)
	}
	if err != nil {
		return page{}, err
	}
	agent = data.Analysis.Agent
	if data.ProblemDetail, err = fleet.Problem(ctx, id, agent); err != nil {
		return page{}, err
	}
	if data.Attempts, err = fleet.Attempts(ctx, id, memory.Page{Limit: attemptsShown, Offset: offset}); err != nil {
		return page{}, err
	}
	if r.URL.Query().Has("reword") {
		fleet.Reword(ctx, &data.Analysis)
	}
	data.MayReword = fleet.Rewords() && data.Analysis.Reworded == ""
	for i := range data.Examples {
		data.Views = append(data.Views, memory.ViewOf(&data.Examples[i]))
	}
	data.Window = insights.Last(30, fleet.Now())
	err = fleet.Read(ctx, func(s store.Scope) error {
		data.Trend, data.Recent = insights.Trends(s, data.Window, agent, id)[id], s.RunsWith(id, recentRuns)
		return nil
	})
	return page{Template: "problem", Section: "problems", Title: data.Summary, Data: data}, err
}

func reportOf(form url.Values) (report entity.Report, err error) {
	report = entity.Report{
		Fix: form.Get("fix"), Kind: form.Get("kind"), Outcome: entity.Outcome(form.Get("outcome")),
		Cause: form.Get("cause"), Notes: form.Get("notes"), Version: form.Get("version"),
	}
	if typed := strings.TrimSpace(form.Get("minutes")); typed != "" {
		if report.Minutes, err = strconv.ParseFloat(typed, 64); err != nil {
			return report, entity.Errorf(entity.ErrInvalid, "minutes must be a number, not %.40q", typed)
		}
	}
	return report, nil
}

func recordAttempt(r *http.Request) (string, error) {
	report, err := reportOf(r.PostForm)
	if err != nil {
		return "", err
	}
	n := memory.NewAttempt{Agent: r.PostForm.Get("agent"), Report: report}
	// A form that is sent twice is one attempt. Sent again with other content, after going back, it is another.
	if nonce := r.PostForm.Get("nonce"); nonce != "" {
		n.Key = nonce + entity.Fingerprint(r.PostForm.Encode())
	}
	a, _, err := api.FleetOf(r).Record(r.Context(), r.PathValue("id"), n)
	return problemPath(a.Problem, a.Agent, "recorded"), err
}

func attempt(r *http.Request) (page, error) {
	a, err := api.FleetOf(r).Attempt(r.Context(), r.PathValue("id"))
	return page{Template: "attempt", Section: "problems", Title: "Correct an attempt", Data: a}, err
}

func amendAttempt(r *http.Request) (string, error) {
	report, err := reportOf(r.PostForm)
	if err != nil {
		return "", err
	}
	change := memory.Amendment{Fix: &report.Fix, Kind: &report.Kind, Cause: &report.Cause, Notes: &report.Notes, Minutes: &report.Minutes, Version: &report.Version}
	// An outcome that was left as shown must not overrule traffic.
	if string(report.Outcome) != r.PostForm.Get("shown_outcome") {
		change.Outcome = &report.Outcome
	}
	a, err := api.FleetOf(r).Amend(r.Context(), r.PathValue("id"), change)
	return problemPath(a.Problem, a.Agent, "amended"), err
}

func mute(r *http.Request) (_ string, err error) {
	var until time.Time
	done := "unmuted"
	if !r.PostForm.Has("unmute") {
		if until, err = historyfile.ParseTime(r.PostForm.Get("until")); err != nil {
			return "", entity.Errorf(entity.ErrInvalid, "%s", err)
		}
		done = "muted"
	}
	_, err = api.FleetOf(r).Mute(r.Context(), r.PathValue("id"), until)
	return problemPath(r.PathValue("id"), r.URL.Query().Get("agent"), done), err
}
