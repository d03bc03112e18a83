package offline

import (
	"iter"

	"github.com/culprit/culprit/internal/tracefile"
)

// DiagnoseFiles returns the runs that got a verdict, and what could not be read or diagnosed.
func (p *Pool) DiagnoseFiles(files iter.Seq2[tracefile.Batch, error]) (results []Result, lost []error) {
	for batch, err := range files {
		if err != nil {
			lost = append(lost, err)
		}
		p.AddTraces(batch.Traces)
		p.AddLogs(batch.Logs)
	}
	for _, result := range p.Diagnose() {
		if result.Err != nil {
			lost = append(lost, result.Err)
		} else {
			results = append(results, result)
		}
	}
	return results, lost
}
