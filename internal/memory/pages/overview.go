package pages

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/api"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/insights"
	"github.com/culprit/culprit/internal/memory/store"
)

// windowOf reads ?days=.
func windowOf(r *http.Request) (insights.Window, error) {
	const usual, most = 14, 366
	days, err := wholeNumber(r, "days", usual)
	if err != nil || days < 2 || days > most {
		return insights.Window{}, entity.Errorf(entity.ErrInvalid, "days must be a whole number from 2 to %d", most)
	}
	return insights.Last(days, api.FleetOf(r).Now()), nil
}

func wholeNumber(r *http.Request, name string, otherwise int) (int, error) {
	if r.URL.Query().Get(name) == "" {
		return otherwise, nil
	}
	n, err := strconv.ParseUint(r.URL.Query().Get(name), 10, 31)
	if err != nil {
		return 0, entity.Errorf(entity.ErrInvalid, "%s must be a whole number", name)
	}
	return int(n), nil
}

type fleetData struct {
	Traffic *insights.Traffic
	Failing []insights.Failing
	Agents  []*insights.Traffic
	// Quiet lists the agents with no run in the window.
	Quiet []entity.Agent
}

func overview(r *http.Request) (page, error) {
	const mostProblems, mostAgents = 15, 8
	w, err := windowOf(r)
	if err != nil {
		return page{}, err
	}
	var data fleetData
	err = api.FleetOf(r).Read(r.Context(), func(s store.Scope) error {
		data.Traffic, data.Agents = insights.Runs(s, w, "")
		data.Failing, data.Agents = insights.FailingNow(s, w, mostProblems), data.Agents[:min(len(data.Agents), mostAgents)]
		return nil
	})
	return page{Template: "overview", Section: "overview", Title: "Overview", Data: data}, err
}

func agents(r *http.Request) (page, error) {
	w, err := windowOf(r)
	if err != nil {
		return page{}, err
	}
	var data fleetData
	err = api.FleetOf(r).Read(r.Context(), func(s store.Scope) error {
		data.Traffic, data.Agents = insights.Runs(s, w, "")
		busy := map[string]bool{}
		for _, t := range data.Agents {
			busy[t.Agent] = true
		}
		data.Quiet = slices.DeleteFunc(s.Agents(), func(a entity.Agent) bool { return busy[a.ID] })
		return nil
	})
	return page{Template: "agents", Section: "agents", Title: "Agents", Data: data}, err
}

func agent(r *http.Request) (page, error) {
	const perPage = 25
	var data struct {
		Agent    entity.Agent
		Traffic  *insights.Traffic
		Episodes []insights.Episode
		Next     int
	}
	w, err := windowOf(r)
	if err != nil {
		return page{}, err
	}
	offset, err := wholeNumber(r, "offset", 0)
	if err != nil {
		return page{}, err
	}
	detail, err := api.FleetOf(r).Agent(r.Context(), r.PathValue("id"))
	if err != nil {
		return page{}, err
	}
	err = api.FleetOf(r).Read(r.Context(), func(s store.Scope) error {
		data.Traffic, _ = insights.Runs(s, w, detail.ID)
		data.Agent, data.Episodes = detail.Agent, insights.Timeline(s, detail.ID, perPage+1, offset)
		return nil
	})
	if len(data.Episodes) > perPage {
		data.Episodes, data.Next = data.Episodes[:perPage], offset+perPage
	}
	return page{Template: "agent", Section: "agents", Title: detail.Label(), Data: data}, err
}

func problems(r *http.Request) (_ page, err error) {
	var data struct {
		memory.ProblemList
		Filter memory.ProblemFilter
	}
	data.Filter.Agent, data.Filter.Category = r.URL.Query().Get("agent"), r.URL.Query().Get("category")
	if data.Filter.Offset, err = wholeNumber(r, "offset", 0); err == nil {
		data.ProblemList, err = api.FleetOf(r).Problems(r.Context(), data.Filter)
	}
	return page{Template: "problems", Section: "problems", Title: "Problems", Data: data}, err
}
