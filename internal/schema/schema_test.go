package schema

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/run"
)

func check(schema, arguments string) (Violation, bool) {
	return Check(&run.Tool{Schema: &run.Text{Value: schema}}, &run.Text{Value: arguments})
}

func TestViolations(t *testing.T) {
	const schema = `{"type":"OBJECT","required":["legs"],"additionalProperties":false,"$defs":{"leg":{"properties":{"seats":{"type":"INTEGER"}}}},
		"properties":{"legs":{"items":{"$ref":"#/$defs/leg"}},"day":{"format":"date"},"note":{"type":"STRING","nullable":true}}}`
	for arguments, path := range map[string]string{
		`{"legs":[{"seats":1},{"seats":"two"}]}`: "legs.1.seats", `{}`: "legs", `{"legs":[],"z":1,"y":2}`: "y",
		`{"legs":[],"day":"Friday"}`: "day", `{"legs":[`: "",
	} {
		violation, broken := check(schema, arguments)
		assert.True(t, broken, arguments)
		assert.Equal(t, path, violation.Path)
		assert.NotEmpty(t, violation.Rule)
	}
	for _, arguments := range []string{`{"legs":[{"seats":2}],"day":"2026-03-13","note":null}`, `{'legs': []}`, "plain text"} {
		_, broken := check(schema, arguments)
		assert.False(t, broken, arguments)
	}
}

func TestRemoteReferencesAreNotFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the schema was fetched") }))
	defer server.Close()
	violation, _ := check(fmt.Sprintf(`{"$schema":%q,"properties":{"a":{"$ref":%[1]q},"b":{"type":"string"}}}`, server.URL), `{"a":1,"b":2}`)
	assert.Equal(t, "b", violation.Path)
}

func TestReferencesCannotMultiplyWork(t *testing.T) {
	branches := strings.Repeat(`{"$ref":"#/$defs/a"},`, 50)
	_, broken := check(`{"$ref":"#/$defs/a","$defs":{"a":{"allOf":[`+branches+`{}]}}}`, `{}`)
	assert.False(t, broken)
}
