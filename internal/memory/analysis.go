package memory

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/recall"
	"github.com/culprit/culprit/internal/memory/recommend"
	"github.com/culprit/culprit/internal/memory/reword"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/web"
)

// Analysis is a recommendation, and what was recalled for it.
type Analysis struct {
	Problem string `json:"problem"`
	Agent   string `json:"agent,omitempty"`
	// Incident is the problem's current incident on the agent, if there is one.
	Incident string `json:"incident,omitempty"`
	recommend.Recommendation
	Similar  []recall.Similar `json:"similar"`
	Searched recall.Searched  `json:"searched"`
	// Reworded is a model's account of the above. Only Reword sets it.
	Reworded string `json:"reworded,omitempty"`
}

// Recommend analyses a stored problem for an agent, or with none for the fleet.
func (f Fleet) Recommend(ctx context.Context, id, agent string) (analysis Analysis, err error) {
	err = f.withProblem(ctx, func() error {
		var p entity.Problem
		err := f.Read(ctx, func(s store.Scope) (err error) { p, err = findProblem(s, id); return err })
		if err == nil {
			analysis, err = f.Analyze(ctx, p, agent)
		}
		return err
	})
	return analysis, err
}

// Analyze stores nothing. It needs only the ID, Category and Wording of p, which Describe or a verdict can give.
func (f Fleet) Analyze(ctx context.Context, p entity.Problem, agent string) (analysis Analysis, err error) {
	// If the model fails, recall goes by words alone, and says so.
	var meanings map[string]float64
	f.m.attempt(ctx, "embed", func(ctx context.Context) (err error) {
		meanings, err = f.m.meanings.NearWording(ctx, f.tenant, p)
		return err
	})
	err = f.Read(ctx, func(s store.Scope) error {
		agent, err := optionalAgent(s, agent)
		if err != nil {
			return err
		}
		now := f.Now()
		search := recall.NewSearch(s, p, meanings)
		recalled := search.For(agent, now)
		search.Summarize(recalled.Similar)
		analysis = Analysis{
			Problem: p.ID, Agent: agent, Incident: recalled.Incident, Similar: recalled.Similar, Searched: recalled.Searched,
			Recommendation: recommend.From(recalled.Attempts, agent, now),
		}
		return nil
	})
	return analysis, err
}

// Rewords reports whether a model is configured for Reword.
func (f Fleet) Rewords() bool { return f.m.options.Writer != nil }

// Reword sets Reworded, if a model is configured and its text keeps to the evidence. It changes nothing else.
func (f Fleet) Reword(ctx context.Context, analysis *Analysis) {
	if f.m.options.Writer == nil {
		return
	}
	const timeout = 20 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var err error
	if analysis.Reworded, err = reword.With(ctx, f.m.options.Writer, &analysis.Recommendation); err != nil {
		f.m.options.Monitor.Failed("reword")
		f.m.options.Logger.Warn("The model's wording of a recommendation was dropped", zap.Error(err))
	}
}

// AnalyzeRun is Analyze for a run that need not be stored, such as one from a file. Its verdict must name a problem.
// An agent that is not known gets the fleet's advice.
func (f Fleet) AnalyzeRun(ctx context.Context, finished *exchange.Finished) (Analysis, error) {
	p := entity.Problem{ID: finished.Verdict.Problem, Category: finished.Verdict.Category, Wording: finished.Wording}
	analysis, err := f.Analyze(ctx, p, agentOf(finished).ID)
	if errors.Is(err, entity.ErrNotFound) {
		return f.Analyze(ctx, p, entity.AnyAgent)
	}
	return analysis, err
}

// ViewOf is an example as it is shown. It makes do with the verdict where no steps were kept in a format that this version reads.
func ViewOf(example *entity.Example) (view web.RunView) {
	if json.Unmarshal(example.View, &view) != nil || view.Format != web.ViewFormat {
		return web.RunView{Verdict: example.Verdict, Start: example.Time}
	}
	return view
}
