package assemble

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/verdict"
)

func revision(n int) exchange.Revision {
	v := verdict.New()
	v.TraceID, v.SpanID, v.Revision, v.Outcome = ct.TraceID(n).String(), ct.SpanID(1).String(), 1, verdict.OutcomeFailed
	return exchange.Revision{Resource: pcommon.NewResource(), Verdict: v}
}

func TestRevisionsStayWithinTheBudget(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		r.MaxBytes = 100 << 10
		r.start().failWith(errDown)
		taken := 0
		for ; r.Revise(revision(taken)); taken++ {
			require.Less(t, r.Usage().LeavingBytes, 2*r.MaxBytes)
			pass(0)
		}
		r.refuseWith(nil)
		assert.Len(t, r.settle(), taken)
	})
}

func TestRevisionIsSentOrRefusedAtShutdown(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		require.True(t, r.start().Revise(revision(1)))
		require.NoError(t, r.Shutdown(context.Background()))
		assert.False(t, r.Revise(revision(2)))
		assert.Equal(t, ct.TraceID(1).String(), r.onlyVerdict().TraceID)
	})
}
