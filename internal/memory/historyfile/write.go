package historyfile

import (
	"bufio"
	"encoding/csv"
	"io"
	"strings"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/memory/entity"
)

// WriteLines writes each value as one line of JSON.
func WriteLines[T any](w io.Writer, values []T) error {
	buffered := bufio.NewWriter(w)
	for _, value := range values {
		line, err := display.JSON(value) // Unlike WriteJSON it escapes HTML, and these lines are served too.
		if err != nil {
			return err
		}
		_, _ = buffered.Write(append(line, '\n')) // Flush has the error.
	}
	return buffered.Flush()
}

// WriteCSV writes rows as Read takes them, and so that a spreadsheet takes no cell for a formula.
func WriteCSV(w io.Writer, rows []entity.HistoryRow) error {
	table := make([][]string, 1+len(rows))
	for _, c := range columns {
		table[0] = append(table[0], c.name())
		for i := range rows {
			table[i+1] = append(table[i+1], toCell(c.get(&rows[i])))
		}
	}
	// Without the byte order mark, Excel takes the file for one in its own code page.
	if _, err := io.WriteString(w, "\ufeff"); err != nil {
		return err
	}
	return csv.NewWriter(w).WriteAll(table)
}

func needsQuote(text string) bool {
	return strings.IndexAny(strings.TrimLeft(text, "'"), "=+-@\t\r") == 0
}

func toCell(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = display.Printable(line)
	}
	text = strings.Join(lines, "\n")
	if needsQuote(text) {
		return "'" + text
	}
	return text
}

func fromCell(cell string) string {
	if needsQuote(cell) {
		return strings.TrimPrefix(cell, "'")
	}
	return cell
}
