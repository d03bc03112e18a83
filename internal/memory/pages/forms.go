package pages

import (
	"errors"
	"net/http"
	"strings"

	"github.com/culprit/culprit/internal/memory/entity"
)

// maxUploadBytes bounds a trace file, also once it is unpacked.
const maxFormBytes, maxUploadBytes = 1 << 20, 16 << 20

// notices are chosen by ?done=, so that no link can put words of its own on a page.
var notices = map[string]string{
	"recorded":  "The attempt is recorded. The next verdict takes it into account.",
	"amended":   "The attempt is corrected.",
	"muted":     "The problem is muted. Its runs are still counted, but Slack and Alertmanager hear nothing.",
	"unmuted":   "The problem is no longer muted.",
	"kept":      "The problem is stored. Record here what you try.",
	"outcome":   "The run's outcome is recorded.",
	"corrected": "The correction is recorded, and will be in the exported labels.",
	"erased":    "All that was stored of it is erased.",
	"nothing":   "Nothing was stored under that id, so nothing was erased.",
}

// parseForm leaves the body of an upload unread.
func parseForm(w http.ResponseWriter, r *http.Request) error {
	limit := int64(maxFormBytes)
	if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		limit += maxUploadBytes
	}
	// A body that stalls would keep other uploads out.
	if deadline, isSet := r.Context().Deadline(); isSet {
		_ = http.NewResponseController(w).SetReadDeadline(deadline) // Not every writer has a connection.
	}
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	if err := r.ParseForm(); err != nil {
		return unreadable(err)
	}
	// A browser sends every line break as CRLF.
	for _, values := range r.PostForm {
		for i := range values {
			values[i] = strings.ReplaceAll(values[i], "\r\n", "\n")
		}
	}
	return nil
}

func unreadable(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return err
	}
	return entity.Errorf(entity.ErrInvalid, "%.500s", err)
}
