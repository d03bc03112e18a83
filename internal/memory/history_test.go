package memory

import (
	"bytes"
	"io"
	"os"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/historyfile"
	"github.com/culprit/culprit/internal/memory/ledger"
)

func (r *rig) exampleHistory() []entity.HistoryRow {
	r.wait(30 * day)
	file, err := os.Open("../../examples/memory/history.csv")
	require.NoError(r, err)
	defer file.Close()
	rows, _, err := historyfile.Read(file)
	require.NoError(r, err)
	return rows
}

func (suite) AnImportIsAllOrNothingAndOnlyOnce(r *rig) {
	rows := r.exampleHistory()
	_, err := r.fleet.Import(r.Context(), append(rows[:5:5], entity.HistoryRow{Line: 7, Report: entity.Report{Fix: "retry"}}))
	require.ErrorContains(r, err, "line 7: description is required")
	assert.Empty(r, r.problems())

	for _, want := range []ledger.Imported{{Incidents: 3, Attempts: 5}, {Known: 5}} {
		done, err := r.fleet.Import(r.Context(), rows)
		require.NoError(r, err)
		assert.Equal(r, want, done)
	}
	r.see("trips", timingOut())
	assert.Equal(r, "cache searches for a minute", r.told(r.Memory, "trips", timingOut())[0].Name)
}

func (suite) AnExportImportsToTheSameAdvice(r *rig) {
	problem := r.see("trips", timingOut())
	r.see("trips", failing("pay", "card declined"))
	r.try(problem, "", "=retry", entity.Success, entity.Success, entity.Failed)
	exported, err := r.fleet.Export(r.Context())
	require.NoError(r, err)

	for name, write := range map[string]func(io.Writer, []entity.HistoryRow) error{"csv": historyfile.WriteCSV, "jsonl": historyfile.WriteLines[entity.HistoryRow]} {
		var file bytes.Buffer
		require.NoError(r, write(&file, exported))
		rows, unused, err := historyfile.Read(&file)
		require.NoError(r, err)
		assert.Empty(r, unused)

		done, err := r.fleet.Import(r.Context(), rows)
		require.NoError(r, err)
		assert.Equal(r, ledger.Imported{Known: 4}, done)
		done, err = r.Fleet(name).Import(r.Context(), rows)
		require.NoError(r, err)
		assert.Equal(r, ledger.Imported{Incidents: 2, Attempts: 3}, done)
		analysis, err := r.Fleet(name).Recommend(r.Context(), problem, "trips")
		require.NoError(r, err)
		assert.Equal(r, r.recommend(problem, "trips").Checks, analysis.Checks)
		assert.Equal(r, "=retry", analysis.Fix)
	}
}

func (suite) AnImportTakesSpellingsForOneAgent(r *rig) {
	r.see("trips", timingOut())
	var rows []entity.HistoryRow
	for _, service := range []string{"Trips", "trips.", "Hôtels", "ho\u0302tels", "ＨÔＴＥＬＳ"} {
		rows = append(rows, entity.HistoryRow{Service: service, Description: "it is slow"})
	}
	_, err := r.fleet.Import(r.Context(), rows)
	require.NoError(r, err)
	agents, err := r.fleet.Agents(r.Context())
	require.NoError(r, err)
	assert.Equal(r, []entity.Agent{entity.NewAgent("Hôtels", "", ""), entity.NewAgent("trips", "", "")}, agents)
}
