package verdictexporter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/config/configopaque"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/culprit/culprit/internal/retry"
)

const maxReplyBytes = 64 << 10

// HTTPConfig configures a destination that is reached over HTTP.
type HTTPConfig struct {
	Client confighttp.ClientConfig `mapstructure:",squash"`
	// Endpoint shadows the client's own, because a webhook's URL is its password.
	Endpoint configopaque.String `mapstructure:"endpoint"`
}

func defaultHTTPConfig() HTTPConfig { return HTTPConfig{Client: confighttp.NewDefaultClientConfig()} }

// Validate checks the endpoint, without repeating it in the error.
func (c *HTTPConfig) Validate() error {
	if !isWebURL(c.url()) {
		return errors.New("endpoint must be a URL that starts with http:// or https://")
	}
	return nil
}

// url drops the line end that a secret read from a file brings along.
func (c *HTTPConfig) url() string { return strings.TrimSpace(string(c.Endpoint)) }

func isWebURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

// poster posts to one URL. Its errors hold nothing of that URL or of the headers.
type poster struct {
	config    confighttp.ClientConfig
	url       string
	timeout   time.Duration
	telemetry component.TelemetrySettings
	// retryable says which statuses are worth another try.
	retryable func(status int) bool
	client    *http.Client
}

func newPoster(config HTTPConfig, timeout time.Duration, telemetry component.TelemetrySettings) *poster {
	telemetry.TracerProvider = noop.NewTracerProvider() // The client's spans would hold the whole URL.
	config.Client.Headers = slices.Clone(config.Client.Headers)
	for i, header := range config.Client.Headers {
		config.Client.Headers[i].Value = configopaque.String(strings.TrimSpace(string(header.Value)))
	}
	return &poster{config: config.Client, url: config.url(), timeout: timeout, telemetry: telemetry, retryable: sparesContent}
}

// sparesContent reports whether a status finds no fault with what was sent. An expired token, a route that is missing
// during a deploy and a redirect are all mended sooner or later, and the same request then goes through.
func sparesContent(status int) bool {
	return !slices.Contains([]int{
		http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity,
	}, status)
}

// endPathWith lets users give either a server's base URL or the full one.
func (p *poster) endPathWith(path string) {
	if u, err := url.Parse(p.url); err == nil {
		u.Path = strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), path) + path
		p.url = u.String()
	}
}

func (p *poster) start(ctx context.Context, host component.Host) (err error) {
	if p.client, err = p.config.ToClient(ctx, host.GetExtensions(), p.telemetry); err != nil {
		return p.withoutURL(err)
	}
	// A redirect would take our credentials to another host, or turn the POST into a GET that seems to succeed.
	p.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return nil
}

func (p *poster) shutdown(context.Context) error {
	if p.client != nil {
		p.client.CloseIdleConnections()
	}
	return nil
}

func jsonHeader() http.Header { return http.Header{"Content-Type": {"application/json"}} }

// post returns the body of a successful reply.
func (p *poster) post(ctx context.Context, header http.Header, body []byte) ([]byte, error) {
	if p.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, p.timeout)
		defer cancel()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.url, bytes.NewReader(body))
	if err != nil {
		return nil, consumererror.NewPermanent(p.withoutURL(err))
	}
	request.Header = header
	response, err := p.client.Do(request)
	if err != nil {
		return nil, p.withoutURL(err)
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes)) // The status has already said how it went.
	if response.StatusCode/100 == 2 {
		return reply, nil
	}
	err = statusError{status: response.StatusCode, code: string(errorCode.Find(reply)), retryAfter: retry.After(response.Header)}
	if !p.retryable(response.StatusCode) {
		err = consumererror.NewPermanent(err)
	}
	return nil, err
}

func (p *poster) withoutURL(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	// Some services put the secret in the host's name.
	if u, parseErr := url.Parse(p.url); parseErr == nil && strings.Contains(u.Hostname(), ".") {
		return errors.New(strings.ReplaceAll(err.Error(), u.Hostname(), "<host>"))
	}
	return err
}

// errorCode matches a reply such as Slack's channel_is_archived. No other is shown, since error pages repeat the URL.
var errorCode = regexp.MustCompile(`^[a-z_]{1,60}$`)

type statusError struct {
	status     int
	code       string
	retryAfter time.Duration
}

func (e statusError) Error() string {
	message := fmt.Sprintf("the endpoint answered %d %s", e.status, http.StatusText(e.status))
	switch {
	case e.status/100 == 3:
		return message + "; redirects are not followed, so set endpoint to the final URL"
	case e.code != "":
		return message + ": " + e.code
	default:
		return message
	}
}

// answerOf is the reply that caused err, or the zero value if there was none.
func answerOf(err error) statusError {
	answer, _ := errors.AsType[statusError](err)
	return answer
}

// needsMending reports whether the reply will stay the same until someone changes a setting, here or there.
func (e statusError) needsMending() bool {
	return e.status >= http.StatusMultipleChoices && e.status < http.StatusInternalServerError &&
		e.status != http.StatusRequestTimeout && e.status != http.StatusTooManyRequests
}
