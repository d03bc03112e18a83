package memory

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/web"
)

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
