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
	return Finished{
		Tenant: tenant, Verdict: v, Detail: detail, Run: r,
		Environment: name(r.Environment), Version: name(r.ServiceVersion), Task: name(r.Task), Conversation: ConversationKey(r.Conversation),
	}
}

// ConversationKey stands for a conversation's id, which may name a person. It is empty for the empty id.
func ConversationKey(id string) string {
	if id == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:16])
}
