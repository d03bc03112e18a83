package replay

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zeebo/xxh3"

	"github.com/culprit/culprit/internal/fix"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/secret"
)

func (rec *Recording) mask(s string) string {
	return rec.masker.Quote(s, (len(s)+1)*len(secret.Masked))
}

func (rec *Recording) quote(s string) string {
	const longest = 120
	return squeeze(rec.masker.Quote(s, longest))
}

// needsMasked reports whether a call passed on, or was offered a tool by, something that the model will no longer be shown.
func (rec *Recording) needsMasked(at *run.Step) bool {
	return slices.ContainsFunc(at.Calls, func(call run.Call) bool { return strings.Contains(rec.mask(call.Arguments.String()), secret.Masked) }) ||
		slices.ContainsFunc(rec.toolset(at).Tools, func(tool *run.Tool) bool { return rec.mask(tool.Name) != tool.Name })
}

// cleaner prepares text for the model: it drops what a fix drops, and masks the rest.
type cleaner struct {
	rec     *Recording
	drop    *strings.Replacer
	dropped bool
	// cleaned saves work, since each request repeats the one before.
	cleaned map[string]string
}

func (rec *Recording) cleaner(f fix.Fix) *cleaner {
	var pairs []string
	for _, content := range f.Drop {
		// A document often reaches the model inside JSON, as one encoder or another wrote it.
		encoded, _ := json.Marshal(content)
		for _, quoted := range []string{`"` + content + `"`, string(encoded), strconv.Quote(content), strconv.QuoteToASCII(content)} {
			pairs = append(pairs, quoted[1:len(quoted)-1], "[removed]")
		}
	}
	return &cleaner{rec: rec, drop: strings.NewReplacer(pairs...), dropped: len(f.Drop) == 0, cleaned: map[string]string{}}
}

func (c *cleaner) clean(s string) string {
	cleaned, known := c.cleaned[s]
	if !known {
		s = strings.Clone(s) // It may be a small part of a large request.
		kept := c.drop.Replace(s)
		cleaned = c.rec.mask(kept)
		c.cleaned[s], c.dropped = cleaned, c.dropped || kept != s
	}
	return cleaned
}

// cleanID keeps apart the ids that masking would make one.
func (c *cleaner) cleanID(id string) string {
	if c.clean(id) != id {
		return llm.CallID(uint32(xxh3.HashString(id)))
	}
	return id
}

const nothingDropped = "the content to drop is not in the prompt as it was recorded"

// opaque names the members of a request that are no words, and that a provider checks byte for byte.
var opaque = []string{"id", "call_id", "tool_call_id", "tool_use_id", "name", "model", "signature", "thinking", "encrypted_content", "data", "file_data", "authorization"}

// cleanRequest cleans every string in a part of a request, and keeps the order of its members.
func (c *cleaner) cleanRequest(value gjson.Result) string { return c.walk(value, opaque) }

// cleanDocument cleans arguments or a schema, and leaves them JSON if they were.
func (c *cleaner) cleanDocument(document string) string {
	cleaned := c.clean(document)
	if gjson.Valid(cleaned) || !gjson.Valid(document) {
		return cleaned
	}
	return c.walk(gjson.Parse(document), nil) // A number was masked, and needs quotes.
}

func (c *cleaner) walk(value gjson.Result, skipped []string) string {
	if value.Type != gjson.JSON {
		isImage := strings.HasPrefix(value.Str, "data:") && strings.Contains(value.Str, ";base64,")
		if isImage || value.Type != gjson.String && value.Type != gjson.Number {
			return value.Raw
		}
		if cleaned := c.clean(value.String()); cleaned != value.String() {
			return string(encode(cleaned))
		}
		return value.Raw
	}
	var parts []string
	for key, member := range value.ForEach {
		var cleaned string
		switch {
		case member.Type == gjson.String && slices.Contains(skipped, key.Str):
			cleaned = member.Raw
		case member.Type == gjson.String && key.Str == "arguments":
			cleaned = string(encode(c.cleanDocument(member.Str)))
		case skipped != nil && key.Str == "input" && member.IsObject():
			cleaned = c.cleanDocument(member.Raw)
		case skipped == nil && member.Type != gjson.JSON && c.rec.mask(key.Raw+":"+member.Raw) != key.Raw+":"+member.Raw:
			cleaned = string(encode(secret.Masked)) // Its name may be all that gives it away.
		default:
			cleaned = c.walk(member, skipped)
		}
		if value.IsObject() {
			cleaned = key.Raw + ":" + cleaned
		}
		parts = append(parts, cleaned)
	}
	if value.IsObject() {
		return "{" + strings.Join(parts, ",") + "}"
	}
	return "[" + strings.Join(parts, ",") + "]"
}
