package memory

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/secret"
	"github.com/culprit/culprit/internal/verdict"
)

// Limits on what people send.
const (
	DefaultPage  = 50
	MaxPage      = 500
	MaxTextBytes = 64 << 10
	maxKeyBytes  = 255
	maxMinutes   = 366 * 24 * 60
)

// Page selects part of a list. The zero value is the first DefaultPage items.
type Page struct{ Limit, Offset int }

func (p Page) checked() (Page, error) {
	if p.Limit < 0 || p.Limit > MaxPage || p.Offset < 0 {
		return p, entity.Errorf(entity.ErrInvalid, "limit must be from 1 to %d, and offset 0 or more", MaxPage)
	}
	return Page{cmp.Or(p.Limit, DefaultPage), p.Offset}, nil
}

// cut takes a list that was read with one item too many, and returns the offset of the next page, or 0.
func cut[T any](items []T, p Page) (page []T, next int) {
	if len(items) > p.Limit {
		return items[:p.Limit], p.Offset + p.Limit
	}
	return items, 0
}

// cleaner makes what people type or import fit to be stored: trimmed, masked as runs are, and free of the characters that
// steer a terminal or reorder text.
type cleaner struct{ masker secret.Masker }

// colours matches what comes along with text that is copied from a log.
var colours = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)

// cleaner is of use even with errLacksMask, for text that is only looked up.
func (f Fleet) cleaner(ctx context.Context) (cleaner, error) {
	patterns, err := f.m.masks(ctx)
	compiled, invalid := secret.Compile(patterns)
	return cleaner{secret.Masker{Patterns: compiled}}, cmp.Or(invalid, err)
}

func (c cleaner) text(field string, text *string, limit int) error {
	trimmed := strings.TrimSpace(strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return -1
		}
		return r
	}, colours.ReplaceAllString(*text, "")))
	if len(trimmed) > limit {
		return entity.Errorf(entity.ErrInvalid, "%s has %d bytes, and may have %d", field, len(trimmed), limit)
	}
	if *text = trimmed; trimmed != "" {
		*text = c.masker.Quote(trimmed, limit)
	}
	return nil
}

// line is text for a name, which is kept on one line.
func (c cleaner) line(field string, text *string, limit int) error {
	*text = strings.Join(strings.Fields(*text), " ")
	return c.text(field, text, limit)
}

// tag is line for a name in lower case. Masking comes first, since it tells the cases apart.
func (c cleaner) tag(field string, text *string) error {
	err := c.line(field, text, verdict.MaxNameBytes)
	*text = strings.ToLower(*text)
	return err
}

func (c cleaner) report(r *entity.Report) error {
	r.Outcome = cmp.Or(r.Outcome, entity.Unknown)
	if err := c.line("fix", &r.Fix, verdict.MaxFixBytes); err != nil {
		return entity.Errorf(entity.ErrInvalid, "%s; give it a short name, and put the rest in notes", err)
	}
	switch {
	case entity.FixKey(r.Fix) == "":
		return entity.Errorf(entity.ErrInvalid, "fix is required: say in a few words what was tried")
	case !slices.Contains(entity.Outcomes, r.Outcome):
		return entity.Errorf(entity.ErrInvalid, "outcome must be success, partial, failed or unknown, not %.40q", r.Outcome)
	case r.Minutes < 0 || r.Minutes > maxMinutes || math.IsNaN(r.Minutes):
		return entity.Errorf(entity.ErrInvalid, "minutes must be from 0 to %d", maxMinutes)
	}
	return errors.Join(
		c.tag("kind", &r.Kind), c.line("version", &r.Version, verdict.MaxNameBytes),
		c.text("cause", &r.Cause, MaxTextBytes), c.text("notes", &r.Notes, MaxTextBytes),
	)
}

// hexID takes an id as trace viewers show it: in either case, perhaps with dashes or without its leading zeros.
func hexID(field, id string, digits int) (string, error) {
	bare := strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(strings.TrimSpace(id), "-", "")), "0x")
	padded := strings.Repeat("0", max(0, digits-len(bare))) + bare
	if _, err := hex.DecodeString(padded); err != nil || bare == "" || len(padded) != digits {
		return "", entity.Errorf(entity.ErrInvalid, "%s must be %d hex digits, not %.80q", field, digits, id)
	}
	return padded, nil
}
