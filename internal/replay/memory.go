package replay

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/fix"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/verdict"
)

const rememberedName = "from_memory"

var errUnknown = errors.New("the memory has not seen this problem on this agent")

// Memory is the HTTP API of a memory of fixes.
type Memory struct {
	base   *url.URL
	header http.Header
	client http.Client
}

// NewMemory sends nothing. The header goes with every request, for a token or a tenant.
func NewMemory(address string, header http.Header) (*Memory, error) {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("must be a URL such as http://localhost:4380")
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Memory{base, header, http.Client{Timeout: time.Minute, CheckRedirect: stay}}, nil
}

// Recall puts first the fix that has worked on the recording's problem, if there is one. Its words become a note in
// the prompt, unless it was recorded as another kind of change, or under the name of a suggestion.
func (m *Memory) Recall(ctx context.Context, rec *Recording) error {
	reply, err := m.call(ctx, rec, "recommendation", url.Values{"agent": {agentOf(rec)}, "reword": {"false"}}, nil)
	if errors.Is(err, errUnknown) {
		// What worked elsewhere is worth a try on an agent that is new to the memory.
		if reply, err = m.call(ctx, rec, "recommendation", url.Values{"reword": {"false"}}, nil); errors.Is(err, errUnknown) {
			return nil
		}
	}
	words := reply.Get("fix").Str
	if words == "" {
		return err
	}
	remembered := rec.Note(rememberedName, words)
	for _, attempt := range reply.Get("evidence").Array() {
		if kind := attempt.Get("kind").Str; entity.FixKey(attempt.Get("fix").Str) == entity.FixKey(words) && kind != "" && kind != "prompt" {
			remembered = fix.Fix{Name: rememberedName, Summary: rec.mask(words)}
		}
	}
	if i := slices.IndexFunc(rec.Fixes, func(f fix.Fix) bool { return f.Name == entity.FixKey(words) }); i >= 0 {
		remembered = rec.Fixes[i]
		rec.Fixes = slices.Delete(rec.Fixes, i, i+1)
	}
	rec.Fixes = slices.Insert(rec.Fixes, 0, remembered)
	return nil
}

var outcomes = map[Result]entity.Outcome{Proven: entity.Success, StepFixed: entity.Partial, NotFixed: entity.Failed}

// Record stores the results that say something about a fix, as attempts marked as replays. None holds content of the run.
func (m *Memory) Record(ctx context.Context, rec *Recording, report Report) error {
	for _, trial := range report.Fixes {
		if outcomes[trial.Result] == "" {
			continue
		}
		name := trial.Name
		if name == rememberedName || strings.HasPrefix(name, CustomName(0)) {
			name = display.Cap(squeeze(trial.Text), verdict.MaxFixBytes)
		}
		notes := fmt.Sprintf("%s, replayed %s: %d of %d tries got past the problem, and none with no fix",
			trial.Result, modes[report.Mode], count(trial.Tries, Passed, EndedEarly), len(trial.Tries))
		attempt := map[string]any{"replay": true, "agent": agentOf(rec), "fix": name, "outcome": outcomes[trial.Result], "notes": notes}
		if _, err := m.call(ctx, rec, "attempts", nil, encode(attempt)); err != nil {
			return err
		}
	}
	return nil
}

func agentOf(rec *Recording) string {
	finished := exchange.NewFinished("", rec.Run, rec.Verdict, diagnose.Detail{})
	return entity.NewAgent(rec.Verdict.Service, rec.Verdict.Agent, finished.Environment).ID
}

// call posts the body, if there is one.
func (m *Memory) call(ctx context.Context, rec *Recording, resource string, query url.Values, body []byte) (gjson.Result, error) {
	address, method := m.base.JoinPath("api/v1/problems", rec.Verdict.Problem, resource), http.MethodGet
	if address.RawQuery = query.Encode(); body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
	if err != nil {
		return gjson.Result{}, errors.New("the memory's URL is not valid")
	}
	maps.Copy(request.Header, m.header)
	request.Header.Set("Content-Type", "application/json")
	response, err := m.client.Do(request)
	if err != nil {
		return gjson.Result{}, fmt.Errorf("the memory could not be reached: %w", err)
	}
	defer response.Body.Close()
	raw, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes))
	complaint := gjson.GetBytes(raw, "error").Str
	switch {
	case err != nil:
		return gjson.Result{}, fmt.Errorf("the memory's reply broke off: %w", err)
	case response.StatusCode == http.StatusNotFound && complaint != "":
		return gjson.Result{}, errUnknown
	case response.StatusCode >= http.StatusMultipleChoices || !gjson.ValidBytes(raw):
		return gjson.Result{}, fmt.Errorf("the memory answered %s: %s", response.Status, cmp.Or(complaint, "check its URL and headers"))
	}
	return gjson.ParseBytes(raw), nil
}
