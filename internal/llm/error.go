package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/secret"
)

// Error is a call that failed after its retries. It holds no key, and wraps nothing that does.
type Error struct {
	// Status is the HTTP status, or 0 when no answer came.
	Status int
	// Timeout is set when the last attempt ran out of time.
	Timeout bool
	Message string
}

func (e *Error) Error() string {
	if e.Status == 0 {
		return "the model " + e.Message
	}
	return fmt.Sprintf("the model's endpoint answered %d: %s", e.Status, e.Message)
}

// Refuses reports whether err is the endpoint's refusal of a request as it was written, with the given words in it.
func Refuses(err error, words string) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && (failure.Status == http.StatusBadRequest || failure.Status == http.StatusUnprocessableEntity) && strings.Contains(failure.Message, words)
}

// explain returns the context's own error when the caller gave up.
func (c *Client) explain(ctx context.Context, last *attempt, err error) error {
	var network net.Error
	switch {
	case err == nil && last.status < http.StatusMultipleChoices:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case last.status == http.StatusNotFound && !strings.Contains(strings.ToLower(last.complaint()), "model"):
		return &Error{Status: last.status, Message: c.scrub(cmp.Or(last.complaint(), "Not Found")) + " (most servers' base URLs end in /v1)"}
	case last.status >= http.StatusMultipleChoices:
		return &Error{Status: last.status, Message: c.scrub(cmp.Or(last.complaint(), http.StatusText(last.status)))}
	case last.status != 0:
		return &Error{Status: last.status, Message: c.scrub(cmp.Or(last.complaint(), "not a reply of this API: "+err.Error()))}
	case !errors.As(err, &network):
		return &Error{Message: "was not called: " + c.scrub(err.Error())}
	case network.Timeout():
		return &Error{Timeout: true, Message: "did not answer within " + c.config.Timeout.String()}
	}
	return &Error{Message: "could not be reached: " + c.scrub(err.Error())}
}

func (a *attempt) complaint() string {
	for _, field := range gjson.GetManyBytes(a.body, "error.message", "error", "message", "detail", "detail.0.msg", "0.error.message", "choices.0.error.message") {
		if field.Str != "" {
			return field.Str
		}
	}
	return ""
}

// scrub is needed because servers repeat a key that they reject.
func (c *Client) scrub(message string) string {
	const limit = 400
	if c.key != "" {
		message = strings.ReplaceAll(message, c.key, secret.Masked)
	}
	return new(secret.Masker).Quote(strings.Join(strings.Fields(message), " "), limit)
}
