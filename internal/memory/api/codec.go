package api

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"go.uber.org/zap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/historyfile"
)

const maxBodyBytes = 1 << 20

// handler returns a value to send as JSON, or a created, or a download.
type handler func(*http.Request) (any, error)

type created struct{ body any }

type download struct {
	contentType string
	write       func(io.Writer) error
}

func (s *server) serve(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply, err := handle(r)
		if err != nil {
			status, message := Explain(err)
			if status >= http.StatusInternalServerError {
				s.Logger.Warn("A request to the memory failed", zap.String("route", r.Pattern), zap.Error(err))
				w.Header().Set("Retry-After", "5")
			}
			WriteError(w, status, message)
			return
		}
		switch reply := reply.(type) {
		case download:
			w.Header().Set("Content-Type", reply.contentType)
			_ = reply.write(w) // The client has gone.
		case created:
			writeJSON(w, http.StatusCreated, reply.body)
		default:
			writeJSON(w, http.StatusOK, reply)
		}
	}
}

// Explain gives the status for an error of package memory, and a message that is safe to show.
func Explain(err error) (status int, message string) {
	var tooLarge *http.MaxBytesError
	switch {
	case errors.As(err, &tooLarge):
		return http.StatusRequestEntityTooLarge, "the request is larger than " + strconv.FormatInt(tooLarge.Limit, 10) + " bytes"
	case errors.Is(err, entity.ErrUnavailable):
		return http.StatusServiceUnavailable, "the database is unavailable; try again, and see the Collector's log"
	case errors.Is(err, entity.ErrInvalid):
		return http.StatusBadRequest, err.Error()
	case errors.Is(err, entity.ErrNotFound):
		return http.StatusNotFound, err.Error()
	case errors.Is(err, entity.ErrConflict):
		return http.StatusConflict, err.Error()
	}
	return http.StatusInternalServerError, "something went wrong; see the Collector's log"
}

// WriteError sends the API's form of an error.
func WriteError(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, map[string]string{"error": message})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = historyfile.WriteLines(w, []any{body}) // The client has gone.
}

// decode refuses unknown fields, since a misspelt one would be lost without a word.
func decode[T any](r *http.Request) (body T, err error) {
	decoder := json.NewDecoder(transform.NewReader(http.MaxBytesReader(nil, r.Body, maxBodyBytes), unicode.BOMOverride(transform.Nop)))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&body)
	var tooLarge *http.MaxBytesError
	var wrongType *json.UnmarshalTypeError
	switch {
	case errors.As(err, &tooLarge):
		return body, err
	case errors.As(err, &wrongType) && wrongType.Field != "":
		return body, entity.Errorf(entity.ErrInvalid, "%s cannot be a JSON %s", wrongType.Field[strings.LastIndex(wrongType.Field, ".")+1:], wrongType.Value)
	case wrongType != nil, errors.Is(err, io.EOF), err == nil && decoder.More():
		return body, entity.Errorf(entity.ErrInvalid, "the body must be one JSON object")
	case err != nil:
		return body, entity.Errorf(entity.ErrInvalid, "the body must be a JSON object of the documented fields: %.200s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return body, nil
}

func pageOf(r *http.Request) (page memory.Page, err error) {
	for name, field := range map[string]*int{"limit": &page.Limit, "offset": &page.Offset} {
		if value := r.URL.Query().Get(name); value != "" {
			if *field, err = strconv.Atoi(value); err != nil {
				return page, entity.Errorf(entity.ErrInvalid, "%s must be a whole number", name)
			}
		}
	}
	return page, nil
}
