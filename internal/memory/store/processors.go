package store

// Processor is what every writer must know of a processor that feeds the database. It belongs to no tenant.
type Processor struct {
	ID                 string
	MetadataKeys, Mask []string
}

func processorFields(p *Processor) []any {
	return []any{&p.ID, asJSON{&p.MetadataKeys}, asJSON{&p.Mask}}
}

// PutProcessor replaces the processor of that id.
func (tx *Tx) PutProcessor(p Processor) {
	tx.exec(`INSERT INTO processors (id, metadata_keys, mask) VALUES ($1, $2, $3)
		ON CONFLICT (id) DO UPDATE SET metadata_keys = excluded.metadata_keys, mask = excluded.mask`, processorFields(&p)...)
}

// Processors lists them all.
func (tx *Tx) Processors() []Processor {
	return collect(tx, processorFields, `SELECT id, metadata_keys, mask FROM processors`)
}
