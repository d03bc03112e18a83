package judgeextension

import (
	"cmp"
	"context"
	"encoding/json"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/extensions"
	"github.com/culprit/culprit/internal/judge/queue"
)

// spendingKey holds a queue.Spending as JSON. It ends in the version of that format.
const spendingKey = "spending/1"

// ledger is a queue.Ledger in a storage extension. It opens that at the first question, since extensions start in any order.
type ledger struct {
	owner  component.ID
	logger *zap.Logger
	// provider is nil in a Collector with no storage.
	provider storage.Extension
	client   storage.Client
}

func (l *ledger) find(host component.Host, id *component.ID) (err error) {
	if id = cmp.Or(id, extensions.DefaultStorage(host)); id != nil {
		l.provider, err = extensions.Find[storage.Extension](host, *id, "a storage extension, such as file_storage")
	}
	return err
}

func (l *ledger) Read() (spent queue.Spending) {
	if l.provider == nil {
		return spent
	}
	client, err := l.provider.GetClient(context.Background(), component.KindExtension, l.owner, "")
	var stored []byte
	if err == nil {
		l.client = client
		stored, err = client.Get(context.Background(), spendingKey)
	}
	if err == nil && stored != nil {
		err = json.Unmarshal(stored, &spent)
	}
	if err != nil {
		l.logger.Warn("The day's count of tokens could not be read, so it starts from zero", zap.Error(err))
	}
	return spent
}

func (l *ledger) Write(spent queue.Spending) {
	encoded, _ := json.Marshal(spent) // Today's date and a number cannot fail.
	if err := l.client.Set(context.Background(), spendingKey, encoded); err != nil {
		l.logger.Warn("The day's count of tokens could not be stored, so a restart would lose it", zap.Error(err))
	}
}
