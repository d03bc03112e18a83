package historyfile

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/culprit/culprit/internal/memory/entity"
)

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const plain = "date,description,fix,outcome,minutes\n2026-03-25,Zoë's search hangs,wait,success,1.5\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(plain, ",", "\t"))
	require.NoError(t, err)
	want := entity.HistoryRow{
		Date: time.Date(2026, 3, 25, 0, 0, 0, 0, time.UTC), Description: "Zoë's search hangs",
		Report: entity.Report{Fix: "wait", Outcome: entity.Success, Minutes: 1.5},
	}
	for _, file := range []string{
		plain, utf16, "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"), "Incidents, \"March\n\n" + plain + ",,,,\n",
		"sep=;\nDate;Description;Fix;Outcome;Minutes\n25.03.2026;Zoë's search hangs;wait;Worked;1,5",
		"Created,Summary,Solution,Result,Duration\n25/Mar/26 12:00 AM,Zoë's search hangs,wait,Fixed,90s",
		strings.Replace(plain, "2026-03-25", "3/25/2026", 1), strings.Replace(plain, "2026-03-25", "46106", 1),
		`{"date": "2026-03-25T01:00:00+01:00", "title": "Zoë's search hangs", "fix": "wait", "worked": true, "minutes": 1.5, "notes": null}`,
		`[{"date": "2026-03-25", "description": "Zoë's search hangs", "fix": "wait", "outcome": {"name": "Success"}, "minutes": "1.5"}]`,
	} {
		rows, unused, err := Read(strings.NewReader(file))
		require.NoError(t, err, file)
		require.Len(t, rows, 1, file)
		rows[0].Line = 0
		assert.Equal(t, want, rows[0], file)
		assert.Empty(t, unused)
	}
}

func TestOneDateSaysHowToReadTheRest(t *testing.T) {
	rows, unused, err := Read(strings.NewReader("date,description,fix,Owner\n04/03/2026,a,b\n25/03/2026,a,b\n"))
	require.NoError(t, err)
	assert.Equal(t, time.March, rows[0].Date.Month())
	assert.Equal(t, []string{"Owner"}, unused)
}

func TestABadRowIsNamed(t *testing.T) {
	const header = "Title\ndescription,fix,date,outcome,minutes\n\"two\nlines\",b\n"
	for file, message := range map[string]string{
		header + "a,b,04/03/2026":                 "line 5: \"04/03/2026\" could have its day or its month first",
		header + "a,b,25/03/2026\na,b,03/25/2026": "line 6: \"03/25/2026\" has its day and month the other way round",
		header + "a,b,,maybe":                     "line 5: outcome must be",
		header + "a,b,,,\"1,200\"":                "line 5: minutes \"1,200\" could have",
		header + "a,b,,,,extra":                   "line 5 has 6 values",
		header + "a,\"b\nc,d":                     "line 5: extraneous or missing \"",
		header + "caf\xe9,b":                      "line 5 is not UTF-8",
		"description,fix\n":                       "holds no incidents",
		"name,remedy\na,b":                        "header has a description and a fix column",
		"{\"fix\": \"b\"}\n\n{\"fix\":":           "line 3 is not a JSON object",
		`[{"description": "a", "fix": "b"}`:       "cut off",
		`{"description": "a", "fxi": "b"}`:        "there is no fix column",
	} {
		_, _, err := Read(strings.NewReader(file))
		require.ErrorIs(t, err, entity.ErrInvalid, file)
		assert.ErrorContains(t, err, message)
	}
}

func TestNoCellIsAFormula(t *testing.T) {
	row := entity.HistoryRow{Description: "=1+1", Date: time.Unix(1e9, 0).UTC(), Report: entity.Report{Fix: "'@x", Notes: "-2"}, Line: 2}
	var file strings.Builder
	require.NoError(t, WriteCSV(&file, []entity.HistoryRow{row}))
	assert.Contains(t, file.String(), ",'=1+1,''@x,,,,'-2,")
	rows, _, err := Read(strings.NewReader(file.String()))
	require.NoError(t, err)
	assert.Equal(t, []entity.HistoryRow{row}, rows)
}
