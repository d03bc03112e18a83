package verdictexporter

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func toWebhook(url string) string { return "webhook: {endpoint: '" + url + "'}" }

func TestWebhookRetriesOnlyWhatWasNotDelivered(t *testing.T) {
	ok := reply(http.StatusNoContent, "")
	s := serve(t, ok, reply(http.StatusBadRequest, ""), reply(http.StatusInternalServerError, ""), ok, reply(http.StatusRequestTimeout, ""))
	e := start(t, toWebhook(s.URL)+quickRetry)
	e.export(failedRuns(4)...)
	s.await(t, 6)
	e.stop()

	got := s.seen()
	assert.Equal(t, linesOf(t, failed(1), failed(2), failed(3), failed(3), failed(4), failed(4)), bodiesOf(got))
	assert.Equal(t, "application/json", got[0].header.Get("Content-Type"))
	assert.Equal(t, got[2].header.Get("Idempotency-Key"), got[3].header.Get("Idempotency-Key"))
	assert.NotEqual(t, got[3].header.Get("Idempotency-Key"), got[4].header.Get("Idempotency-Key"))
	assert.Contains(t, e.logged(), "400 Bad Request")
}

func TestVerdictOutlastsAnExpiredTokenAndADeploy(t *testing.T) {
	var replies []http.HandlerFunc
	for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusFound} {
		replies = append(replies, reply(status, ""))
	}
	for to, want := range map[string]string{"webhook": linesOf(t, failed(1)), "alertmanager": failed(1).Problem} {
		s := serve(t, replies...)
		e := start(t, to+": {endpoint: '"+s.URL+"'}"+quickRetry)
		e.export(failed(1))
		assert.Contains(t, s.await(t, len(replies)+1)[len(replies)].body, want, to)
		assert.Contains(t, e.logged(), "Verdicts wait until that is mended", to)
		assert.NotContains(t, e.logged(), "Dropping", to)
	}
}

func TestOneForbiddenVerdictDoesNotHoldUpTheRest(t *testing.T) {
	forbidden := slices.Repeat([]http.HandlerFunc{reply(http.StatusForbidden, "")}, triesInLine)
	s := serve(t, slices.Concat(forbidden, []http.HandlerFunc{reply(http.StatusOK, "")}, forbidden)...)
	e := start(t, toWebhook(s.URL)+quickRetry)
	e.export(failedRuns(2)...)
	e.awaitLog("Dropping data")
	stuck := strings.Repeat(linesOf(t, failed(1)), triesInLine)
	assert.Equal(t, stuck+linesOf(t, failed(2))+stuck, bodiesOf(s.seen()))
}

func TestOneForbiddenVerdictDoesNotBlockAFullQueue(t *testing.T) {
	s := serve(t, slices.Repeat([]http.HandlerFunc{reply(http.StatusForbidden, "")}, 1_000_000)...)
	e := start(t, toWebhook(s.URL)+quickRetry+"\nsending_queue: {queue_size: 2}")
	e.export(failedRuns(2)...)
	require.Eventually(t, func() bool {
		e.export(failed(3))
		return strings.Contains(bodiesOf(s.seen()), linesOf(t, failed(2)))
	}, patience, 5*time.Millisecond)
}

func TestRetriesThatAreSetToEndLeaveNothingBehind(t *testing.T) {
	for _, retry := range []string{"{enabled: false}", "{initial_interval: 1ms, max_interval: 1ms, max_elapsed_time: 200ms}"} {
		s := serve(t, slices.Repeat([]http.HandlerFunc{reply(http.StatusForbidden, "")}, 1000)...)
		e := start(t, toWebhook(s.URL)+"\nretry_on_failure: "+retry)
		e.export(failed(1))
		e.awaitLog("Dropping data")
		assert.Nil(t, e.Traces.(*verdictExporter).out.line, retry)
	}
}

func TestNothingIsDroppedWhileAllIsForbidden(t *testing.T) {
	const outage = 5 * triesInLine
	s := serve(t, slices.Repeat([]http.HandlerFunc{reply(http.StatusForbidden, "")}, outage)...)
	start(t, toWebhook(s.URL)+quickRetry).export(failedRuns(2)...)
	got := s.await(t, outage+2)[outage:]
	assert.ElementsMatch(t, []string{linesOf(t, failed(1)), linesOf(t, failed(2))}, []string{got[0].body, got[1].body})
}

func TestWebhookWaitsAsLongAsAsked(t *testing.T) {
	t.Parallel()
	s := serve(t, reply(http.StatusTooManyRequests, "", "Retry-After", "1"))
	start(t, toWebhook(s.URL)+quickRetry).export(failed(1))
	got := s.await(t, 2)
	assert.GreaterOrEqual(t, got[1].at.Sub(got[0].at), time.Second)
}

func TestWebhookThatHangsIsTriedAgain(t *testing.T) {
	s := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	start(t, toWebhook(s.URL)+quickRetry+"\ntimeout: 200ms").export(failed(1))
	assert.Equal(t, linesOf(t, failed(1)), s.await(t, 2)[1].body)
}

func TestShutdownStopsCallingADestinationThatIsDown(t *testing.T) {
	s := serve(t, slices.Repeat([]http.HandlerFunc{reply(http.StatusServiceUnavailable, "", "Retry-After", "600")}, 50)...)
	e := start(t, toWebhook(s.URL))
	for _, v := range failedRuns(50) {
		e.export(v)
	}
	e.awaitLog("Will retry")
	e.stop()
	assert.Len(t, s.seen(), 1+maxFailuresWhileStopping)
	assert.Contains(t, e.logged(), "a storage extension would keep")
}

func TestRedirectIsNotFollowed(t *testing.T) {
	elsewhere := serve(t)
	s := serve(t, reply(http.StatusTemporaryRedirect, "", "Location", elsewhere.URL))
	e := start(t, toWebhook(s.URL))
	e.export(failed(1))
	e.awaitLog("redirects are not followed")
	assert.Empty(t, elsewhere.seen())
}

func TestSecretsReadFromFilesMayEndInANewline(t *testing.T) {
	s := serve(t)
	start(t, `webhook: {endpoint: "`+s.URL+`/hook\n", headers: {Authorization: "Bearer abc\n"}}`+noQueue).export(failed(1))
	require.Len(t, s.seen(), 1)
	assert.Equal(t, "/hook", s.seen()[0].path)
	assert.Equal(t, "Bearer abc", s.seen()[0].header.Get("Authorization"))
}

func TestLogsHoldNoURLOrToken(t *testing.T) {
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	for _, name := range []string{"webhook", "slack", "alertmanager", "otlp_logs"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := serve(t, hangUp, reply(http.StatusNotFound, "Cannot POST /SECRET"))
			url := strings.Replace(s.URL, "//", "//SECRET:SECRET@", 1) + "/SECRET?token=SECRET"
			options := map[string]string{"slack": ", group_wait: 0s"}[name]
			e := start(t, name+": {endpoint: '"+url+"', headers: {X-Key: SECRET}"+options+"}"+quickRetry)
			e.export(failed(1))
			e.awaitLog("404 Not Found")
			assert.Contains(t, e.logged(), "EOF")
			assert.NotContains(t, e.logged(), "SECRET")
		})
	}
}
