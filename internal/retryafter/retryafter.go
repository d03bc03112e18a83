// Package retryafter reads HTTP's Retry-After header, for which net/http has no function.
package retryafter

import (
	"net/http"
	"strconv"
	"time"
)

// Longest keeps one mistaken reply from stopping a sender for good.
const Longest = time.Hour

// Of is how long a reply asks its client to wait, or zero.
func Of(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, Longest)
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(date), 0), Longest)
	}
	return 0
}
