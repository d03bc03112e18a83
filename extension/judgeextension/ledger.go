package judgeextension

import (
	"context"
	"encoding/json"
	"fmt"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/judge/queue"
)

// spendingKey holds a queue.Spending as JSON. It ends in the version of that format.
const spendingKey = "spending/1"

func (e *judgeExtension) openLedger(ctx context.Context, host component.Host) (ledger queue.Ledger, err error) {
	if e.config.Storage == nil {
		return ledger, nil
	}
	provider, ok := host.GetExtensions()[*e.config.Storage].(storage.Extension)
	if !ok {
		return ledger, fmt.Errorf("there is no storage extension %q, such as file_storage", e.config.Storage)
	}
	if e.storage, err = provider.GetClient(ctx, component.KindExtension, e.id, ""); err != nil {
		return ledger, err
	}
	stored, err := e.storage.Get(ctx, spendingKey)
	if err == nil && stored != nil {
		err = json.Unmarshal(stored, &ledger.Opening)
	}
	ledger.Write = func(spent queue.Spending) {
		encoded, _ := json.Marshal(spent) // Today's date and a number cannot fail.
		if err := e.storage.Set(context.Background(), spendingKey, encoded); err != nil {
			e.telemetry.logger.Warn("The day's count of tokens could not be stored, so a restart would lose it", zap.Error(err))
		}
	}
	return ledger, err
}
