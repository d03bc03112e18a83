// Package pages shows a memory as HTML that needs no script, and takes the forms of the person on call.
// It is mounted as api.Options.Pages, and does nothing that memory.Fleet does not.
package pages

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/landscape/show"
	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/api"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/insights"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/web"
)

//go:embed assets/*.html
var assets embed.FS

//go:embed assets/pages.css
var ownStyle string

const policy = "default-src 'none'; style-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Options configure the pages. The zero value works.
type Options struct {
	// Base is the path below which a proxy serves the pages, with no slash at its end. Requests arrive without it.
	Base   string
	Logger *zap.Logger
}

type site struct {
	Options
	templates *template.Template
	studies   studies
	// reading is held while an upload is diagnosed, so that only one takes the Collector's memory at a time.
	reading chan struct{}
}

// page is what every template gets. A view fills in the first four fields.
type page struct {
	Template, Section, Title string
	Data                     any

	Notice, Error string
	// Form holds what was typed into a form that was refused.
	Form      url.Values
	Synthetic bool
	Now       time.Time
	Agents    []entity.Agent
	labels    map[string]string
}

// Label is the name of the agent with that id.
func (p page) Label(id string) string {
	if label, known := p.labels[id]; known {
		return label
	}
	return id
}

// With is the page with other data, for a template that is part of several.
func (p page) With(data any) page { p.Data = data; return p }

// Typed is what a field of a refused form held, or else its default.
func (p page) Typed(field string, otherwise any) any {
	if p.Form.Has(field) {
		return p.Form.Get(field)
	}
	return otherwise
}

type (
	view func(*http.Request) (page, error)
	// action returns the path to go on to.
	action func(*http.Request) (string, error)
)

// New returns the handler for api.Options.Pages.
func New(options Options) http.Handler {
	if options.Logger == nil {
		options.Logger = zap.NewNop()
	}
	s := &site{Options: options, studies: studies{latest: map[memory.Fleet]*insights.Study{}}, reading: make(chan struct{}, 1)}
	style := web.Style() + ownStyle
	s.templates = template.Must(show.Templates().Funcs(s.functions(entity.Fingerprint(style))).ParseFS(assets, "assets/*.html"))

	mux := http.NewServeMux()
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /{$}":                     s.show(overview),
		"GET /problems":                s.show(problems),
		"GET /problems/{id}":           s.show(problem),
		"POST /problems/{id}/attempts": s.act(recordAttempt, problem),
		"POST /problems/{id}/mute":     s.act(mute, problem),
		"GET /attempts/{id}":           s.show(attempt),
		"POST /attempts/{id}":          s.act(amendAttempt, attempt),
		"GET /agents":                  s.show(agents),
		"GET /agents/{id}":             s.show(agent),
		"GET /report":                  s.show(blankReport),
		"POST /report":                 s.answer(analyzeWords, blankReport),
		"POST /report/trace":           s.answer(s.analyzeUpload, blankReport),
		"POST /report/keep":            s.act(keepProblem, blankReport),
		"GET /runs":                    s.findRun,
		"GET /runs/{id}":               s.show(run),
		"POST /runs/{id}/outcome":      s.act(reportOutcome, run),
		"POST /runs/{id}/correction":   s.act(correct, run),
		"POST /erase":                  s.act(erase, onCall),
		"GET /insights":                s.show(s.insights),
		"GET /landscapes":              s.show(landscapes),
		"GET /":                        s.show(nowhere),
		"GET /style.css": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "private, max-age=31536000")
			http.ServeContent(w, r, "style.css", time.Time{}, strings.NewReader(style))
		},
	} {
		mux.Handle(pattern, handler)
	}
	return mux
}

func nowhere(*http.Request) (page, error) {
	return page{}, entity.Errorf(entity.ErrNotFound, "there is no such page")
}

func landscapes(r *http.Request) (page, error) {
	return page{Template: "landscapes-page", Section: "landscapes", Title: "Landscapes", Data: api.FleetOf(r).Landscapes()}, nil
}

func (s *site) show(v view) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { s.render(w, r, v, nil) }
}

// act does what a form asks. If that is refused, the form's page comes back with the reason and what was typed.
func (s *site) act(do action, form view) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var next string
		err := parseForm(w, r)
		if err == nil {
			next, err = do(r)
		}
		if err != nil {
			s.render(w, r, form, err)
			return
		}
		http.Redirect(w, r, s.Base+next, http.StatusSeeOther)
	}
}

// answer is act for a form that stores nothing, and whose answer is a page.
func (s *site) answer(result, form view) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var p page
		err := parseForm(w, r)
		if err == nil {
			p, err = result(r)
		}
		if err != nil {
			s.render(w, r, form, err)
			return
		}
		s.render(w, r, func(*http.Request) (page, error) { return p, nil }, nil)
	}
}

func (s *site) render(w http.ResponseWriter, r *http.Request, v view, refusal error) {
	p, err := v(r)
	if err == nil {
		err = p.describeFleet(r)
	}
	if err != nil {
		p = page{Template: "error", Title: "This page cannot be shown"}
		if refusal == nil {
			refusal = err
		}
	}
	status := http.StatusOK
	if p.Form, p.Notice = r.PostForm, notices[r.URL.Query().Get("done")]; refusal != nil {
		if status, p.Error = api.Explain(refusal); status >= http.StatusInternalServerError {
			s.Logger.Warn("A page of the memory failed", zap.String("route", r.Pattern), zap.Error(refusal))
		}
	}
	var body bytes.Buffer
	if err := s.templates.ExecuteTemplate(&body, p.Template, p); err != nil {
		s.Logger.Error("A page of the memory could not be written", zap.String("route", r.Pattern), zap.Error(err))
		status, message := api.Explain(err)
		http.Error(w, message, status)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	// With no-referrer a browser would hide a form's origin, which the check for other sites needs.
	w.Header().Set("Referrer-Policy", "same-origin")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // The client has gone.
}

func (p *page) describeFleet(r *http.Request) error {
	fleet := api.FleetOf(r)
	return fleet.Read(r.Context(), func(s store.Scope) error {
		p.Now, p.Synthetic, p.Agents, p.labels = fleet.Now(), insights.HasSynthetic(s), s.Agents(), map[string]string{}
		for _, a := range p.Agents {
			p.labels[a.ID] = a.Label()
		}
		return nil
	})
}
