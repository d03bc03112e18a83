// Package llm is the one client for language models: OpenAI-compatible endpoints and Anthropic, through the makers' SDKs.
// The processor and the exporter must not link it.
package llm

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
)

// ErrNotConfigured is returned for a Config that is not enabled.
var ErrNotConfigured = errors.New("no model is configured: set an endpoint or a provider")

var errNoModel = errors.New("no model is named: set model")

// api is one provider's SDK.
type api interface {
	complete(context.Context, Request) (Reply, error)
	embed(ctx context.Context, model string, texts []string) ([][]float32, Usage, error)
	post(ctx context.Context, path string, header http.Header, body []byte) ([]byte, error)
}

// Client calls one endpoint, and is safe for concurrent use. As both providers advise, it retries lost connections,
// time-outs, 408, 409, 429 and 5xx with a growing delay, and honours a Retry-After of up to a minute.
// It does not retry a longer one, or an exhausted quota. Failures of the endpoint are of type *Error.
type Client struct {
	config Config
	key    string
	http   *http.Client
	api    api
	// schemaless is set once the server has shown that it takes no ReplySchema.
	schemaless atomic.Bool
}

// New returns a client. It sends nothing.
func New(config Config) (*Client, error) {
	if !config.Enabled() {
		return nil, ErrNotConfigured
	}
	if err := config.Validate(); err != nil {
		return nil, err
	}
	config.Timeout = cmp.Or(config.Timeout, defaultTimeout)
	c := &Client{config: config, key: config.key(), http: newHTTPClient(config.Timeout)}
	if config.provider() == Anthropic {
		c.api = newAnthropic(c)
	} else {
		c.api = newOpenAI(c)
	}
	return c, nil
}

// Provider says which API the endpoint speaks.
func (c *Client) Provider() Provider { return c.config.provider() }

// Model is the configured model, or empty.
func (c *Client) Model() string { return c.config.Model }

// Close ends idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Complete returns the model's next message.
func (c *Client) Complete(ctx context.Context, request Request) (Reply, error) {
	if request.Model = cmp.Or(c.config.Model, request.Model); request.Model == "" && c.config.isMakers() {
		return Reply{}, errNoModel
	}
	if request.Messages = withPortableIDs(request.Messages); c.schemaless.Load() {
		request.ReplySchema = nil
	}
	reply, err := c.complete(ctx, request)
	// Servers and models that lack structured output each refuse it in words of their own.
	if request.ReplySchema != nil && (Refuses(err, "") || err != nil && strings.Contains(err.Error(), "response_format")) {
		request.ReplySchema = nil
		reply, err = c.complete(ctx, request)
		c.schemaless.CompareAndSwap(false, err == nil)
	}
	return reply, err
}

func (c *Client) complete(ctx context.Context, request Request) (Reply, error) {
	ctx, last := watch(ctx)
	reply, err := c.api.complete(ctx, request)
	return reply, c.explain(ctx, last, err)
}

// Embed returns one vector for each text, in order, from the configured model. Anthropic has no such service.
func (c *Client) Embed(ctx context.Context, texts []string) ([][]float32, Usage, error) {
	if len(texts) == 0 {
		return nil, Usage{}, nil
	}
	ctx, last := watch(ctx)
	vectors, usage, err := c.api.embed(ctx, c.config.Model, texts)
	return vectors, usage, c.explain(ctx, last, err)
}

// Relay posts a JSON request that another program wrote, and returns the reply's body. The path is relative to the
// endpoint, such as "chat/completions" or "v1/messages". Of that program's header, only its choice of Anthropic's beta
// features goes along.
func (c *Client) Relay(ctx context.Context, path string, header http.Header, body []byte) ([]byte, error) {
	ctx, last := watch(ctx)
	reply, err := c.api.post(ctx, path, header, body)
	return reply, c.explain(ctx, last, err)
}
