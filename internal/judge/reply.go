package judge

import (
	"errors"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// The ways in which a reply is of no use. They do not quote it.
var (
	ErrMalformed = errors.New("the reply is not one JSON object with a step and a reason")
	ErrNoStep    = errors.New("the reply names no step of the transcript")
)

// maxReplyBytes is many times a step and two sentences.
const maxReplyBytes = 64 << 10

// Read takes a model's reply to the transcript. It allows what models put around an object: thinking, prose, a code fence.
func (t *Transcript) Read(model, reply string) (*run.Opinion, error) {
	if _, spoken, thought := strings.Cut(reply, "</think>"); thought {
		reply = spoken
	}
	start, end := strings.IndexByte(reply, '{'), strings.LastIndexByte(reply, '}')
	if start < 0 || end < start || end-start > maxReplyBytes || !gjson.Valid(reply[start:end+1]) {
		return nil, ErrMalformed
	}
	fields := gjson.GetMany(reply[start:end+1], "step", "reason")
	named, reason := fields[0], clean(&t.masker, fields[1].Str, verdict.MaxReasonBytes)
	if !named.Exists() || named.IsArray() || named.IsObject() {
		return nil, ErrMalformed
	}
	number, err := strconv.Atoi(strings.TrimSpace(named.String()))
	if _, shown := t.lines[number]; err != nil || !shown {
		return nil, ErrNoStep
	}
	if reason == "" {
		return nil, ErrMalformed
	}
	step := t.run.Steps[number-1]
	return &run.Opinion{
		SpanID: step.SpanID.String(), Name: t.masker.Quote(step.Name, verdict.MaxNameBytes), Number: number, Model: model, Reason: reason,
	}, nil
}
