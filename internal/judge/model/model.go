// Package model puts a transcript to a language model. It links the makers' SDKs, which the processor must not.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/culprit/culprit/internal/judge"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// Config says which model judges, and how much it reads and writes.
type Config struct {
	LLM    llm.Config `mapstructure:",squash"`
	Params Params     `mapstructure:",squash"`
}

// Params are the settings that hold for any model.
type Params struct {
	// MaxTranscriptBytes bounds what is sent of one run.
	MaxTranscriptBytes int `mapstructure:"max_transcript_bytes"`
	// MaxOutputTokens bounds the reply, with any reasoning before it.
	MaxOutputTokens int `mapstructure:"max_output_tokens"`
	// Temperature is the provider's default unless set, since some models refuse any other.
	Temperature *float64 `mapstructure:"temperature"`
}

// DefaultConfig has no model. Its transcript and reply fit a context of 8,192 tokens, for text like English or JSON.
func DefaultConfig() Config {
	return Config{LLM: llm.DefaultConfig(), Params: Params{MaxTranscriptBytes: 16 << 10, MaxOutputTokens: 1024}}
}

const maxTranscriptBytes = 4 << 20

// Validate leaves the keys of LLM and of Params to their own Validate.
func (c Config) Validate() error {
	if !c.LLM.Enabled() {
		return llm.ErrNotConfigured
	} else if c.LLM.Endpoint == "" && c.LLM.Model == "" {
		return &llm.SettingError{Key: "model", Problem: fmt.Sprintf("must name one of %s's models", c.LLM.Provider)}
	}
	return nil
}

// Validate reports every key that is wrong.
func (p Params) Validate() error {
	var errs []error
	if p.MaxTranscriptBytes < judge.MinTranscriptBytes || p.MaxTranscriptBytes > maxTranscriptBytes {
		errs = append(errs, fmt.Errorf("max_transcript_bytes must be from %d to %d, not %d", judge.MinTranscriptBytes, maxTranscriptBytes, p.MaxTranscriptBytes))
	}
	if p.MaxOutputTokens < 1 {
		errs = append(errs, fmt.Errorf("max_output_tokens must be at least 1, not %d", p.MaxOutputTokens))
	}
	if p.Temperature != nil && !(*p.Temperature >= 0 && *p.Temperature <= 2) {
		errs = append(errs, fmt.Errorf("temperature must be from 0 to 2, not %g", *p.Temperature))
	}
	return errors.Join(errs...)
}

// Model is safe for concurrent use.
type Model struct {
	config Config
	client *llm.Client
}

// New sends nothing.
func New(config Config) (*Model, error) {
	if err := errors.Join(config.Validate(), config.Params.Validate()); err != nil {
		return nil, err
	}
	client, err := llm.New(config.LLM)
	if err != nil {
		return nil, err
	}
	return &Model{config, client}, nil
}

// Close ends idle connections.
func (m *Model) Close() { m.client.Close() }

// Transcript is what Ask would send of a run.
func (m *Model) Transcript(r *run.Run, v *verdict.Verdict) (*judge.Transcript, error) {
	return judge.NewTranscript(r, v, m.config.Params.MaxTranscriptBytes)
}

// Estimate is about the most that asking costs.
func (m *Model) Estimate(t *judge.Transcript) llm.Usage {
	const bytesPerToken = 3
	return llm.Usage{InputTokens: (len(judge.Instructions) + len(t.Text)) / bytesPerToken, OutputTokens: m.config.Params.MaxOutputTokens}
}

// Ask makes one call, with its retries. The usage is the server's count, or the estimate where the model may have
// worked and no count came.
func (m *Model) Ask(ctx context.Context, t *judge.Transcript) (*run.Opinion, llm.Usage, error) {
	reply, err := m.client.Complete(ctx, llm.Request{
		Messages:  []llm.Message{{Role: llm.System, Text: judge.Instructions}, {Role: llm.User, Text: t.Text}},
		MaxTokens: m.config.Params.MaxOutputTokens, Temperature: m.config.Params.Temperature, ReplySchema: []byte(judge.ReplySchema),
	})
	usage := reply.Usage
	if usage.InputTokens <= 0 || usage.OutputTokens < 0 {
		usage = m.Estimate(t)
	}
	switch {
	case IsLate(err):
		return nil, usage, err
	case err != nil:
		return nil, llm.Usage{}, err
	case reply.Truncated:
		return nil, usage, fmt.Errorf("%w: it was cut off at the limit of %d output tokens, or of the model's context", judge.ErrMalformed, m.config.Params.MaxOutputTokens)
	case reply.Refused:
		return nil, usage, fmt.Errorf("%w: the model declined", judge.ErrMalformed)
	}
	opinion, err := t.Read(cmp.Or(m.config.LLM.Model, "unnamed"), reply.Text)
	return opinion, usage, err
}

// IsLate reports whether an error of Ask is that no reply came in time.
func IsLate(err error) bool {
	failure, ok := errors.AsType[*llm.Error](err)
	return ok && failure.Timeout
}
