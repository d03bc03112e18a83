package llm

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
)

// maxReplyBytes is far above any reply of a model, and above a full batch of the widest embeddings.
const maxReplyBytes = 256 << 20

func newHTTPClient(timeout time.Duration) *http.Client {
	return &http.Client{
		// The SDKs retry a time-out of the HTTP client, but not one set through their own option.
		Timeout:   timeout,
		Transport: transport{&http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute}},
		// A redirect would take the key and the content to a place that nobody configured.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// attempt is the last answer to a call. The SDKs' errors drop what compatible servers and gateways say.
type attempt struct {
	status int
	body   []byte
}

type attemptKey struct{}

func watch(ctx context.Context) (context.Context, *attempt) {
	last := &attempt{}
	return context.WithValue(ctx, attemptKey{}, last), last
}

type transport struct{ *http.Transport }

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	last := request.Context().Value(attemptKey{}).(*attempt)
	*last = attempt{}
	response, err := t.Transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	if err != nil {
		return nil, err
	}
	*last = attempt{response.StatusCode, body}
	if last.outOfQuota() || asksForALongWait(response.Header) {
		response.Header.Set("X-Should-Retry", "false")
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// outOfQuota recognises OpenAI's other 429, which waiting does not cure.
func (a *attempt) outOfQuota() bool {
	return a.status == http.StatusTooManyRequests && gjson.GetBytes(a.body, "error.code").Str == "insufficient_quota"
}

// asksForALongWait is needed because Anthropic's SDK would wait for any time at all.
func asksForALongWait(header http.Header) bool {
	const longest = time.Minute
	if until, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(until) > longest
	}
	seconds, _ := strconv.ParseFloat(header.Get("Retry-After"), 64)
	milliseconds, _ := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64)
	return max(seconds, milliseconds/1000) > longest.Seconds()
}
