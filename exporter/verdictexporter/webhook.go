package verdictexporter

import (
	"bytes"
	"context"

	"go.opentelemetry.io/collector/consumer/consumererror"
)

// webhook posts each record as a JSON object.
type webhook struct{ *poster }

func (*webhook) maxRecords() int { return 1 }

func (w *webhook) send(ctx context.Context, records []record) error {
	var body bytes.Buffer
	if err := records[0].WriteJSON(&body); err != nil {
		return consumererror.NewPermanent(err)
	}
	header := jsonHeader()
	header.Set("Idempotency-Key", records[0].repeatKey())
	_, err := w.post(ctx, header, body.Bytes())
	return err
}
