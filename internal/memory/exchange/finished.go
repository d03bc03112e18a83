package exchange

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/secret"
	"github.com/culprit/culprit/internal/verdict"
)

// NewFinished describes a diagnosed run.
func NewFinished(tenant string, r *run.Run, v verdict.Verdict, detail diagnose.Detail) Finished {
	masker := secret.Masker{Patterns: r.Private}
	name := func(s string) string {
		if s == "" {
			return ""
		}
		return masker.Quote(s, verdict.MaxNameBytes)
	}
	v.Service = name(r.Service)
	return Finished{
		Tenant: tenant, Verdict: v, Detail: detail, Run: r,
		Environment: name(r.Environment), Version: name(r.ServiceVersion), Conversation: Key(r.Conversation),
	}
}

// Key stands for an id that is only ever compared, such as a conversation's, which may name a person. It is empty for the empty id.
func Key(id string) string {
	if id == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:16])
}
