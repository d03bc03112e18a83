package recommend

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/memory/entity"
)

func TestRunningChoosesAsFromDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		var running Running
		var attempts []entity.Attempt
		for i := range 30 {
			a := entity.Attempt{Agent: fmt.Sprint("agent", random.IntN(3)), At: time.Unix(int64(i), 0)}
			a.Fix, a.Outcome = fmt.Sprint("fix", random.IntN(4)), entity.Outcomes[random.IntN(4)]
			require.Equal(t, From(attempts, a.Agent, a.At).Fix, running.Best(a.Agent))
			running.Add(a.Fix, a.Agent, a.Outcome, a.At)
			attempts = append(attempts, a)
		}
	}
}
