package pages

import (
	"errors"
	"net/http"
	"slices"

	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/api"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/offline"
	"github.com/culprit/culprit/internal/tracefile"
	"github.com/culprit/culprit/internal/web"
)

const maxUploadedShown = 10

type reportData struct {
	// Processors are those whose settings an upload can be diagnosed with.
	Processors []string
	// Described is the analysis of a problem in words.
	Described *memory.Analysis
	// Uploaded holds some of a file's Runs, the worst first.
	Uploaded []uploadedRun
	Runs     int
	// Lost is what could not be read of the file.
	Lost []error
}

type uploadedRun struct {
	View web.RunView
	// Analysis is nil if the run has no problem. Stored is set if the problem has a page.
	Analysis *memory.Analysis
	Stored   bool
}

func reportPage(r *http.Request, data reportData) page {
	data.Processors = api.FleetOf(r).Processors()
	return page{Template: "report-page", Section: "report", Title: "Report a problem", Data: data}
}

func blankReport(r *http.Request) (page, error) { return reportPage(r, reportData{}), nil }

func analyzeWords(r *http.Request) (page, error) {
	described, err := api.FleetOf(r).Describe(r.Context(), r.PostForm.Get("description"), "")
	if err != nil {
		return page{}, err
	}
	analysis, err := api.FleetOf(r).Analyze(r.Context(), described, r.PostForm.Get("agent"))
	if err == nil {
		api.FleetOf(r).Reword(r.Context(), &analysis)
	}
	return reportPage(r, reportData{Described: &analysis}), err
}

func keepProblem(r *http.Request) (string, error) {
	p, err := api.FleetOf(r).Describe(r.Context(), r.PostForm.Get("description"), "")
	if err == nil {
		p, err = api.FleetOf(r).Report(r.Context(), p, r.PostForm.Get("agent"))
	}
	if err != nil {
		return "", err
	}
	return problemPath(p.ID, p.Agents[0], "kept"), nil
}

// analyzeUpload keeps nothing of the file, in the database or on disk.
func (s *site) analyzeUpload(r *http.Request) (page, error) {
	select {
	case s.reading <- struct{}{}:
		defer func() { <-s.reading }()
	default:
		return page{}, entity.Errorf(entity.ErrConflict, "another trace is being read; send yours again in a moment")
	}
	results, lost, err := diagnoseUpload(r)
	if err != nil {
		return page{}, err
	}
	data := reportData{Runs: len(results), Lost: lost}
	slices.SortStableFunc(results, func(a, b offline.Result) int { return web.WorstFirst(a.Verdict.Outcome, b.Verdict.Outcome) })
	ctx, fleet := r.Context(), api.FleetOf(r)
	for _, result := range results[:min(len(results), maxUploadedShown)] {
		shown := uploadedRun{View: web.NewRunView(result.Run, result.Verdict)}
		if result.Verdict.Problem != "" {
			analysis, err := fleet.AnalyzeRun(ctx, new(result.Finished()))
			if err == nil {
				err = fleet.Read(ctx, func(s store.Scope) error { _, shown.Stored = s.Problem(analysis.Problem); return nil })
			}
			if err != nil {
				return page{}, err
			}
			shown.Analysis = &analysis
		}
		data.Uploaded = append(data.Uploaded, shown)
	}
	return reportPage(r, data), nil
}

func diagnoseUpload(r *http.Request) (results []offline.Result, lost []error, err error) {
	const mostLost = 10
	parts, err := r.MultipartReader()
	if err != nil {
		return nil, nil, unreadable(err)
	}
	file, err := parts.NextPart()
	if err != nil || file.FileName() == "" {
		return nil, nil, entity.Errorf(entity.ErrInvalid, "choose a trace file")
	}
	engine, err := api.FleetOf(r).Engine(r.Context(), r.URL.Query().Get("processor"))
	if err != nil {
		return nil, nil, err
	}
	results, lost = offline.NewPool(engine).DiagnoseFiles(tracefile.DecodeWithin(file.FileName(), file, maxUploadBytes))
	switch tooLarge, isTooLarge := errors.AsType[*http.MaxBytesError](errors.Join(lost...)); {
	case isTooLarge:
		return nil, nil, tooLarge
	case len(results) > 0:
		return results, lost[:min(len(lost), mostLost)], nil
	case len(lost) > 0:
		return nil, nil, unreadable(lost[0])
	}
	return nil, nil, entity.Errorf(entity.ErrInvalid, "the file holds no run of an agent; culprit steps says what it lacks")
}
