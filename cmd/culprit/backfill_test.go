package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/backfill/tempotest"
	"github.com/culprit/culprit/internal/collectortest"
)

// backfillCommand runs the command on the day of collectortest's runs. Later flags replace earlier ones.
func backfillCommand(t *testing.T, args ...string) (status int, stdout, stderr string) {
	common := []string{"backfill", "--service=shop", "--from=2026-11-02", "--to=2026-11-03", "--retry-for=0s", "--state", filepath.Join(t.TempDir(), "state")}
	r := culprit(t, "", append(common, args...)...)
	return r.status, r.stdout, r.stderr
}

func tempoWithAFailedRun(t *testing.T) *tempotest.Tempo {
	tempo := tempotest.New(t)
	tempo.Store(collectortest.FailedRun(1)...)
	return tempo
}

func TestBackfillDryRunSendsNothing(t *testing.T) {
	tempo := tempoWithAFailedRun(t)
	status, stdout, stderr := backfillCommand(t, "--tempo", tempo.URL, "--otlp", tempo.URL, "--dry-run")
	assert.Zero(t, status)
	assert.Contains(t, stdout, collectortest.TraceID(1).String()+"  failed")
	assert.Contains(t, stderr, "1 trace, 1 verdict to send")
	assert.Empty(t, tempo.Received())
}

func TestBackfillSendsEachServerItsOwnHeaders(t *testing.T) {
	tempo, file := tempoWithAFailedRun(t), filepath.Join(t.TempDir(), "headers")
	require.NoError(t, os.WriteFile(file, []byte("\ufeffAuthorization: Bearer read\r\n\r\n"), 0o600))
	tempo.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		assert.Equal(t, "team-a", r.Header.Get("X-Scope-OrgID"))
		assert.Equal(t, map[string][]string{"GET": {"Bearer read"}, "POST": {"Bearer write"}}[r.Method], r.Header.Values("Authorization"))
		return false
	})
	status, _, stderr := backfillCommand(t, "--tempo", tempo.URL+"/", "--otlp", tempo.URL+"/v1/traces", "--tenant=team-a",
		"--header=@"+file, "--otlp-header=Authorization: Bearer write")
	assert.Zero(t, status, stderr)
	assert.Len(t, tempo.Received(), 1)
}

func TestBackfillWaitsAsLongAsItIsTold(t *testing.T) {
	tempo := tempoWithAFailedRun(t)
	var refused time.Time
	tempo.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		if !refused.IsZero() {
			assert.GreaterOrEqual(t, time.Since(refused), time.Second)
			return false
		}
		refused = time.Now()
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	})
	status, _, stderr := backfillCommand(t, "--tempo", tempo.URL, "--otlp", tempo.URL, "--retry-for=5m")
	assert.Zero(t, status)
	assert.Contains(t, stderr, "429 Too Many Requests; trying again in 1s")
	assert.Len(t, tempo.Received(), 1)
}

func TestBackfillNamesTheTroubleAndNoToken(t *testing.T) {
	const token = "opensesame"
	tempo := tempotest.New(t)
	tempo.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		switch strings.Split(r.URL.Path, "/")[1] {
		case "ui":
			fmt.Fprint(w, "<!doctype html><html>")
		case "json":
			fmt.Fprint(w, `{"hello":"`+r.Header.Get("X-Key")+`"}`)
		case "moved":
			http.Redirect(w, r, tempo.URL+"/json", http.StatusFound)
		case "missing":
			http.NotFound(w, r)
		case "broken":
			panic(http.ErrAbortHandler)
		default:
			_, password, _ := r.BasicAuth()
			http.Error(w, fmt.Sprint("refused ", r.URL, r.Header, password), http.StatusUnauthorized)
		}
		return true
	})
	for _, c := range []struct {
		want string
		args []string
	}{
		{"401 Unauthorized: refused", []string{"--tempo", tempo.URL, "--header", "X-Key: Key " + token}},
		{"401 Unauthorized: refused", []string{"--jaeger", strings.Replace(tempo.URL, "//", "//me:"+token+"@", 1)}},
		{"401 Unauthorized: refused", []string{"--tempo", tempo.URL + "/" + token + "1?k=" + token + "2"}},
		{"is not available", []string{"--tempo", tempo.URL + "/broken?k=" + token}},
		{"answered with a web page", []string{"--jaeger", tempo.URL + "/ui"}},
		{"404 Not Found", []string{"--jaeger", tempo.URL + "/missing"}},
		{"did not answer a search as Tempo does", []string{"--tempo", tempo.URL + "/json", "--header", "X-Key: " + token}},
		{"Jaeger at 127.0.0.1", []string{"--jaeger", tempo.URL + "/json", "--header", "X-Key: " + token}},
		{"redirects are not followed", []string{"--tempo", tempo.URL + "/moved"}},
		{"must be like http://host:port", []string{"--tempo", "me:" + token + "@localhost"}},
		{"--header: header 1 must be like", []string{"--tempo", tempo.URL, "--header", "Bearer " + token}},
		{"needs quotes", []string{"--tempo", tempo.URL, "--header", "Authorization:", "Bearer", token}},
		{"give one of --jaeger and --tempo", nil},
		{"with its zone", []string{"--tempo", tempo.URL, "--from", "2026-11-02T09:00:00"}},
		{"is later than the end", []string{"--tempo", tempo.URL, "--from", "2026-11-04"}},
	} {
		status, stdout, stderr := backfillCommand(t, append(c.args, "--dry-run")...)
		assert.EqualValues(t, exitTrouble, status, c.want)
		assert.Contains(t, stderr, c.want)
		assert.NotContains(t, stdout+stderr, token)
	}
}

func TestBackfillTimes(t *testing.T) {
	now := time.Date(2026, 11, 9, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"7d": "2026-11-02T12:00:00Z", "90m": "2026-11-09T10:30:00Z", "-1h": "2026-11-09T11:00:00Z",
		"2026-11-02": "2026-11-02T00:00:00Z", "2026-11-02T09:00:00+02:00": "2026-11-02T07:00:00Z",
	} {
		got, err := parseTime(text, now)
		require.NoError(t, err)
		assert.Equal(t, want, timestamp(got), text)
	}
}
