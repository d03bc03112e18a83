package pages

import (
	"net/http"
	"strings"

	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/api"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/verdict"
	"github.com/culprit/culprit/internal/web"
)

func onCall(r *http.Request) (page, error) {
	return page{Template: "runs", Section: "runs", Title: "Runs", Data: r.URL.Query().Get("trace")}, nil
}

// findRun goes on to the run that ?trace= names, however its id is spelt.
func (s *site) findRun(w http.ResponseWriter, r *http.Request) {
	if !r.URL.Query().Has("trace") {
		s.render(w, r, onCall, nil)
	} else if found, err := api.FleetOf(r).Run(r.Context(), r.URL.Query().Get("trace")); err != nil {
		s.render(w, r, onCall, err)
	} else {
		http.Redirect(w, r, s.Base+"/runs/"+found.TraceID, http.StatusSeeOther)
	}
}

func run(r *http.Request) (_ page, err error) {
	var data struct {
		memory.RunDetail
		View     *web.RunView
		Warnings []verdict.Warning
	}
	if data.RunDetail, err = api.FleetOf(r).Run(r.Context(), r.PathValue("id")); err != nil {
		return page{}, err
	}
	if data.Example != nil {
		data.View = new(memory.ViewOf(data.Example))
	}
	data.Warnings, err = api.FleetOf(r).Warnings(r.Context(), data.TraceID)
	return page{Template: "run-page", Section: "runs", Title: "Run " + data.TraceID, Data: data}, err
}

func reportOutcome(r *http.Request) (string, error) {
	outcome := verdict.Outcome(r.PostForm.Get("outcome"))
	if outcome != verdict.OutcomeFailed && outcome != verdict.OutcomeOK {
		return "", entity.Errorf(entity.ErrInvalid, "outcome must be failed or ok")
	}
	found, err := api.FleetOf(r).ReportOutcome(r.Context(), r.PathValue("id"), outcome == verdict.OutcomeFailed, r.PostForm.Get("remark"))
	return "/runs/" + found.TraceID + "?done=outcome", err
}

func correct(r *http.Request) (string, error) {
	c := entity.Correction{TraceID: r.PathValue("id"), Failed: true, Category: r.PostForm.Get("category"), Notes: r.PostForm.Get("notes")}
	switch span := strings.TrimSpace(r.PostForm.Get("span")); {
	case span == "none":
		c.Causes = []string{}
	case span != "":
		c.Causes = []string{span}
	}
	found, err := api.FleetOf(r).Correct(r.Context(), c)
	return "/runs/" + found.TraceID + "?done=corrected", err
}

func erase(r *http.Request) (_ string, err error) {
	if !r.PostForm.Has("sure") {
		return "", entity.Errorf(entity.ErrInvalid, "erasing cannot be undone; tick the box to go on")
	}
	var records int
	if id := strings.TrimSpace(r.PostForm.Get("id")); r.PostForm.Get("subject") == "conversation" {
		records, err = api.FleetOf(r).EraseConversation(r.Context(), id)
	} else {
		records, err = api.FleetOf(r).EraseTrace(r.Context(), id)
	}
	if records == 0 {
		return "/runs?done=nothing", err
	}
	return "/runs?done=erased", err
}
