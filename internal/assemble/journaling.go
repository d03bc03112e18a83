package assemble

import (
	"context"
	"errors"
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/assemble/deliver"
	"github.com/culprit/culprit/internal/assemble/journal"
	"github.com/culprit/culprit/internal/assemble/parcel"
	"github.com/culprit/culprit/internal/dialect"
)

// record journals, in one write, all that visits brought to runs that have no verdict yet. Besides the held spans,
// that is what passes on but was read, since a verdict given without it after a crash could be wrong.
func (a *Assembler) record(ctx context.Context, tenant deliver.Tenant, visits []*visit, p *packer) (ok bool) {
	var (
		items  []journal.Item
		owners []*visit
	)
	for _, v := range visits {
		for i := range v.held.parcels {
			items, owners = append(items, journal.Item{Kind: journal.Held, Data: v.held.parcels[i].Bytes()}), append(owners, v)
		}
		for _, item := range v.unheld(p) {
			items, owners = append(items, item), append(owners, v)
			v.held.size += len(item.Data) // It is only on disk, which the budget bounds too.
		}
	}
	if len(items) == 0 {
		return true
	}
	first, err := a.journal.Append(ctx, string(tenant), items)
	if err != nil {
		a.Monitor.JournalFailed(JournalWrite)
		a.Logger.Warn("Cannot write the journal; passing spans on without holding them", zap.Error(err))
		return false
	}
	for i, v := range owners {
		v.held.records = append(v.held.records, first+journal.ID(i))
	}
	return true
}

// unheld is what the visit read and lets pass.
func (v *visit) unheld(p *packer) (items []journal.Item) {
	if !v.journaled || !v.added {
		return nil
	}
	passed := v.passed
	if !v.hold {
		passed = slices.Concat(passed, v.spans)
	}
	packed, _ := p.pack(passed)
	for i := range packed.parcels {
		items = append(items, journal.Item{Kind: journal.Passed, Data: packed.parcels[i].Bytes()})
	}
	if len(v.logs) > 0 {
		if data := parcel.PackLogs(v.logs); data != nil {
			items = append(items, journal.Item{Kind: journal.Logs, Data: data})
		}
	}
	return items
}

// recordCut notes that a run was released early. Its later spans are not held, so after a crash it would wait for
// a root that has gone by. At shutdown the rest of a run is still to come.
func (a *Assembler) recordCut(j *job) {
	if len(j.held.records) > 0 && j.cut != "" && j.cut != CutShutdown {
		k := j.entry.key
		mark := journal.Item{Kind: journal.Cut, Data: append(k.trace[:], j.cut...)}
		j.held.records = append(j.held.records, a.journal.Defer(string(k.tenant), mark))
	}
}

func (a *Assembler) unjournal(records []journal.ID) {
	if a.journal == nil {
		return
	}
	if err := a.journal.Remove(context.Background(), records); err != nil {
		a.Monitor.JournalFailed(JournalDelete)
		a.Logger.Warn("Cannot delete from the journal; a restart may send spans twice", zap.Error(err))
	}
}

// replay takes in again what an earlier process left in the journal. After an outage that is more than the budget lets
// us read at once, so a run that makes room is diagnosed before the next record is read.
func (a *Assembler) replay(recovery journal.Recovery) {
	spans, corrupt := 0, recovery.Corrupt
	for _, record := range recovery.Records {
		v, err := visitOf(record)
		if err != nil {
			corrupt = append(corrupt, record.ID)
			continue
		}
		a.buffer.admitRecovered(deliver.Tenant(record.Tenant), v)
		a.read(v)
		a.buffer.commit([]*visit{v})
		for a.buffer.hasJobs() {
			j, _ := a.buffer.nextJob()
			a.ship(j)
		}
		if v.hold {
			spans += len(v.spans)
		}
	}
	if spans > 0 {
		a.Logger.Info("Recovered held spans from the journal", zap.Int("spans", spans))
	}
	if len(corrupt) > 0 {
		for range corrupt {
			a.Monitor.JournalFailed(JournalRead)
		}
		a.Logger.Error("Skipped damaged journal records; their spans are lost", zap.Int("records", len(corrupt)))
		a.unjournal(corrupt)
	}
}

func visitOf(record journal.Record) (*visit, error) {
	v := &visit{held: held{records: []journal.ID{record.ID}, size: len(record.Data)}}
	switch record.Kind {
	case journal.Cut:
		if len(record.Data) <= len(v.trace) {
			return nil, errors.New("malformed cut")
		}
		v.trace, v.cut = pcommon.TraceID(record.Data), Cut(record.Data[len(v.trace):])
	case journal.Logs:
		logs, err := parcel.ParseLogs(record.Data)
		if err != nil {
			return nil, err
		}
		v.logs = slices.Collect(dialect.LogRecords(logs))
		v.trace = v.logs[0].TraceID()
	default:
		p, resource, err := parcel.Parse(record.Data)
		if err != nil {
			return nil, err
		}
		scope := resource.ScopeSpans().At(0)
		for _, span := range scope.Spans().All() {
			v.spans = append(v.spans, dialect.Span{Resource: resource, Scope: scope, Span: span})
		}
		v.trace = v.spans[0].Span.TraceID()
		if v.hold = record.Kind == journal.Held; v.hold {
			v.held.parcels, v.held.size = []parcel.Parcel{p}, p.Size()
		}
	}
	return v, nil
}
