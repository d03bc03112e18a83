// Package retry says whether and when an HTTP request may be sent again.
package retry

import (
	"net/http"
	"strconv"
	"time"
)

// Longest keeps one mistaken reply from stopping a sender for good.
const Longest = time.Hour

// After is how long a reply asks its client to wait, or zero.
func After(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, Longest)
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(date), 0), Longest)
	}
	return 0
}

// AllowedByOTLP reports whether OTLP/HTTP lets a client send a request again after this status.
func AllowedByOTLP(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusBadGateway ||
		status == http.StatusServiceUnavailable || status == http.StatusGatewayTimeout
}
