package payload

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/run"
)

// Wrapper is the path to a tool's result, inside the object that a framework records in its place.
type Wrapper string

// FindWrapper learns a wrapper from a result as a span recorded it and as the model was told it. It is empty if
// the one does not hold the other, or if what lies around it reports a failure.
func FindWrapper(recorded, told *run.Text) Wrapper {
	if recorded == nil || told == nil || len(recorded.Value) <= len(told.Value) {
		return ""
	}
	path, _ := pathTo(told.Value, parse(recorded.Value), 0)
	slices.Reverse(path)
	return Wrapper(strings.Join(path, "."))
}

func pathTo(told string, value gjson.Result, depth int) (reversed []string, found bool) {
	switch {
	case value.Type != gjson.JSON:
		return nil, value.Str == told
	case depth > maxDepth || len(value.Raw) < len(told)/2 || reportsFailure(value):
		return nil, false
	}
	for key, field := range value.ForEach {
		if path, found := pathTo(told, field, depth+1); found || (field.Type == gjson.JSON && sameJSON(field, told)) {
			return append(path, gjson.Escape(key.String())), true
		}
	}
	return nil, false
}

func sameJSON(value gjson.Result, raw string) bool {
	return raw != "" && raw[0] == value.Raw[0] && len(value.Raw) >= len(raw)/2 && digest(value, 0) == digest(parse(raw), 0)
}

func reportsFailure(object gjson.Result) bool {
	for key, field := range object.ForEach {
		switch key.Str {
		case "error", "is_error", "isError", "exception":
			if field.Type == gjson.True || field.Str != "" || field.IsObject() {
				return true
			}
		case "success", "ok", "status":
			if field.Type == gjson.False || field.Str == "error" || field.Str == "failed" {
				return true
			}
		}
	}
	return false
}

// Unwrap takes a wrapper off a result that no model was told. It returns recorded if that has no such wrapper.
func (s *Store) Unwrap(w Wrapper, recorded *run.Text) *run.Text {
	if value := parse(recorded.String()); value.Type == gjson.JSON && !reportsFailure(value) {
		if inner := value.Get(string(w)); inner.Exists() {
			return s.nestedResult(source(inner)).Content
		}
	}
	return recorded
}
