package backfill

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/retry"
	"github.com/culprit/culprit/internal/secret"
	"github.com/culprit/culprit/internal/tracefile"
)

var (
	// errUnavailable is in the chain of an error that may pass.
	errUnavailable = errors.New("is not available")
	errTooLarge    = fmt.Errorf("answered with more than the limit of %d MiB", tracefile.MaxDocumentBytes>>20)
)

// Client talks to one server. Its errors hold nothing of the headers, nor of the URL but the host.
type Client struct {
	// Patience is how long a request is tried again.
	Patience time.Duration
	// OnRetry, if set, is told of each failure that will be tried again. Calls can be concurrent.
	OnRetry func(err error, wait time.Duration)

	name    string
	base    *url.URL
	header  http.Header
	http    *http.Client
	secrets *strings.Replacer
}

// NewClient returns a client for the server at rawURL, which messages call name.
func NewClient(name, rawURL string, header http.Header) (*Client, error) {
	base, err := url.Parse(strings.TrimSpace(rawURL))
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, fmt.Errorf("the URL of %s must be like http://host:port or https://host/path", name)
	}
	return &Client{
		Patience: time.Minute,
		name:     name + " at " + base.Host, base: base, header: header, secrets: hider(base, header),
		// A redirect would take the headers to another server.
		http: &http.Client{Timeout: 5 * time.Minute, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}, nil
}

// hider masks whatever may be a credential, since servers repeat what they refuse.
func hider(base *url.URL, header http.Header) *strings.Replacer {
	password, _ := base.User.Password()
	values := []string{base.User.Username(), password, base64.StdEncoding.EncodeToString([]byte(base.User.Username() + ":" + password))}
	values = append(values, strings.Split(base.Path, "/")...)
	for _, list := range slices.Concat(slices.Collect(maps.Values(header)), slices.Collect(maps.Values(base.Query()))) {
		for _, value := range list {
			values = append(append(values, value, url.QueryEscape(value)), strings.Fields(value)...)
		}
	}
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, value := range values {
		if shortest := 4; len(value) >= shortest {
			pairs = append(pairs, value, secret.Masked)
		}
	}
	return strings.NewReplacer(pairs...)
}

func (c *Client) quote(s string) string {
	const width = 300
	return new(secret.Masker).Quote(strings.TrimSpace(c.secrets.Replace(s)), width)
}

// refusal is an answer other than success.
type refusal struct {
	status int
	text   string
}

func (r *refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", r.status, http.StatusText(r.status), r.text), ": ")
}

func hasStatus(err error, statuses ...int) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && slices.Contains(statuses, refused.status)
}

func (c *Client) get(ctx context.Context, path string, query url.Values) ([]byte, error) {
	target, merged := c.base.JoinPath(path), c.base.Query()
	maps.Copy(merged, query)
	target.RawQuery = merged.Encode()
	return c.do(ctx, http.MethodGet, target, nil)
}

// do returns the body of the last answer, even beside an error.
func (c *Client) do(ctx context.Context, method string, target *url.URL, body []byte) (reply []byte, err error) {
	waits, deadline := backoff.NewExponentialBackOff(), time.Now().Add(c.Patience)
	for {
		var asked time.Duration
		reply, asked, err = c.try(ctx, method, target, body)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if !errors.Is(err, errUnavailable) || time.Now().After(deadline) {
			return reply, err
		}
		wait := cmp.Or(asked, waits.NextBackOff())
		if c.OnRetry != nil {
			c.OnRetry(err, wait)
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
}

func (c *Client) try(ctx context.Context, method string, target *url.URL, body []byte) (reply []byte, retryAfter time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, 0, fmt.Errorf("the URL of %s is not valid", c.name)
	}
	if body == nil {
		request.Header.Set("Accept", "application/json")
	} else {
		request.Header.Set("Content-Type", "application/x-protobuf")
	}
	maps.Copy(request.Header, c.header)
	response, err := c.http.Do(request)
	if err == nil {
		defer response.Body.Close()
		reply, err = io.ReadAll(io.LimitReader(response.Body, tracefile.MaxDocumentBytes+1))
	}
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		return nil, 0, fmt.Errorf("%s %w: %s", c.name, errUnavailable, c.quote(err.Error()))
	}

	isPage := strings.HasPrefix(response.Header.Get("Content-Type"), "text/html")
	status := response.StatusCode
	switch {
	case len(reply) > tracefile.MaxDocumentBytes:
		return nil, 0, fmt.Errorf("%s %w", c.name, errTooLarge)
	case status/100 == 2 && isPage:
		return nil, 0, fmt.Errorf("%s answered with a web page; check the URL's port and path, and the credentials", c.name)
	case status/100 == 2:
		return reply, 0, nil
	}
	refused := &refusal{status: status}
	if status/100 == 3 {
		refused.text = "redirects are not followed; give the final URL"
	} else if !isPage {
		refused.text = c.quote(string(reply))
	}
	// A read does no harm twice. What is posted is OTLP, which has a rule of its own.
	readMayPass := method == http.MethodGet && (status == http.StatusRequestTimeout || status/100 == 5 && status != http.StatusNotImplemented)
	if readMayPass || retry.AllowedByOTLP(status) {
		return reply, retry.After(response.Header), fmt.Errorf("%s %w: %w", c.name, errUnavailable, refused)
	}
	return reply, 0, fmt.Errorf("%s answered %w", c.name, refused)
}

// decode refuses a reply of which any part is lost: a verdict on the rest could blame the wrong step.
func (c *Client) decode(reply []byte) (ptrace.Traces, error) {
	batch, err := tracefile.DecodeAll("reply", bytes.NewReader(reply))
	if err != nil {
		return batch.Traces, fmt.Errorf("%s: %s", c.name, c.quote(err.Error()))
	}
	return batch.Traces, nil
}
