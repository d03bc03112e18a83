// Package historyfile reads and writes past incidents as CSV and as JSON lines.
package historyfile

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/culprit/culprit/internal/memory/entity"
)

// MaxBytes is the size of the largest file that is read.
const MaxBytes = 256 << 20

// record is a row of the file: its values under their folded names.
type record struct {
	line   int
	values map[string]string
}

// Read takes CSV with a header, JSON lines, or a JSON array. It also returns the names of the columns that it did
// not use. Its errors are of the kind entity.ErrInvalid, and name the line.
func Read(r io.Reader) (rows []entity.HistoryRow, unused []string, err error) {
	if rows, unused, err = read(r); err != nil {
		return nil, nil, fmt.Errorf("%w%.0w", err, entity.ErrInvalid)
	}
	return rows, unused, nil
}

func read(r io.Reader) (rows []entity.HistoryRow, unused []string, err error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	if err != nil {
		return nil, nil, err
	}
	if err := checkText(data); err != nil {
		return nil, nil, err
	}
	data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	parse := readCSV
	if start := bytes.TrimSpace(data); bytes.HasPrefix(start, []byte("{")) || bytes.HasPrefix(start, []byte("[")) {
		parse = readJSON
	}
	names := map[string]string{}
	records, err := parse(data, names)
	if err != nil {
		return nil, nil, err
	}
	if len(records) == 0 {
		return nil, nil, errors.New("the file holds no incidents")
	}
	if rows, err = toRows(records, names); err != nil {
		return nil, nil, err
	}
	return rows, slices.Sorted(maps.Values(names)), nil
}

func checkText(data []byte) error {
	if len(data) > MaxBytes {
		return fmt.Errorf("the file is larger than %d MiB; split it", MaxBytes>>20)
	}
	for i, line := range bytes.Split(data, []byte("\n")) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return fmt.Errorf("line %d is not UTF-8 text, or holds a NUL; save the file as \"CSV UTF-8\"", i+1)
		}
	}
	return nil
}

// toRows removes from names those that it uses. A row's value is that of the likeliest name under which it has one.
func toRows(records []record, names map[string]string) ([]entity.HistoryRow, error) {
	all := slices.Sorted(maps.Values(names))
	rows, dates := make([]entity.HistoryRow, len(records)), make([]string, len(records))
	for _, c := range columns {
		var keys []string
		for name := range strings.FieldsSeq(c.names) {
			if key := fold(name); names[key] != "" {
				keys = append(keys, key)
				delete(names, key)
			}
		}
		if keys == nil && c.isRequired() {
			return nil, fmt.Errorf("there is no %s column (%s); the file has: %.300s", c.name(), strings.ReplaceAll(c.names, " ", ", "), strings.Join(all, ", "))
		}
		for i, r := range records {
			var value string
			for _, key := range keys {
				value = cmp.Or(value, r.values[key])
			}
			if rows[i].Line = r.line; c.name() == dateColumn {
				dates[i] = value
			} else if value != "" {
				if err := c.set(&rows[i], value); err != nil {
					return nil, fmt.Errorf("line %d: %s %w", r.line, c.name(), err)
				}
			}
		}
	}
	return rows, setDates(rows, dates)
}

func readCSV(data []byte, names map[string]string) (records []record, err error) {
	skipped, comma, err := findHeader(data)
	if err != nil {
		return nil, err
	}
	// Blank lines stand for those above the header, so that lines keep their numbers.
	reader := newCSVReader(io.MultiReader(strings.NewReader(strings.Repeat("\n", skipped)), bytes.NewReader(bytes.SplitN(data, []byte("\n"), skipped+1)[skipped])), comma)
	var header []string
	for {
		cells, err := reader.Read()
		var malformed *csv.ParseError
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if errors.As(err, &malformed) {
			return nil, fmt.Errorf("line %d: %w; put the value in quotes, and double the quotes inside it", malformed.StartLine, malformed.Err)
		}
		line, _ := reader.FieldPos(0)
		switch {
		case isBlank(cells):
		case header == nil:
			for _, name := range cells {
				if header = append(header, fold(name)); fold(name) != "" {
					names[fold(name)] = strings.TrimSpace(name)
				}
			}
		case len(cells) > len(header) && !isBlank(cells[len(header):]):
			return nil, fmt.Errorf("line %d has %d values and the header %d; put a value that holds %q in quotes", line, len(cells), len(header), reader.Comma)
		default:
			values := map[string]string{}
			for i, cell := range cells[:min(len(cells), len(header))] {
				values[header[i]] = cmp.Or(values[header[i]], fromCell(strings.TrimSpace(cell)))
			}
			records = append(records, record{line, values})
		}
	}
}

func newCSVReader(r io.Reader, comma rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = comma, -1, comma != '\t'
	return reader
}

// findHeader looks past a title for the line that names the required columns, and so learns the separator.
func findHeader(data []byte) (skipped int, comma rune, err error) {
	const mostSkipped = 20
	lines := bytes.SplitN(data, []byte("\n"), mostSkipped+1)
	for i, line := range lines[:min(len(lines), mostSkipped)] {
		for _, comma := range ",;\t|" {
			names, _ := newCSVReader(bytes.NewReader(line), comma).Read() // A title need not be CSV.
			for j := range names {
				names[j] = fold(names[j])
			}
			if !slices.ContainsFunc(columns, func(c column) bool { return c.isRequired() && !c.isAmong(names) }) {
				return i, comma, nil
			}
		}
	}
	first, _, _ := bytes.Cut(bytes.TrimSpace(data), []byte("\n"))
	return 0, 0, fmt.Errorf("the file must be JSON lines, or CSV whose header has a description and a fix column; it begins %.200q", first)
}

func isBlank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }

func readJSON(data []byte, names map[string]string) (records []record, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	inArray := bytes.HasPrefix(bytes.TrimSpace(data), []byte("["))
	if inArray {
		_, _ = decoder.Token() // The bracket.
	}
	line, counted := 1, 0
	for decoder.More() {
		start := len(data) - len(bytes.TrimLeft(data[decoder.InputOffset():], " \t\n,"))
		line, counted = line+bytes.Count(data[counted:start], []byte("\n")), start
		var object map[string]any
		if err := decoder.Decode(&object); err != nil {
			return nil, fmt.Errorf("line %d is not a JSON object: %w", line, err)
		}
		values := map[string]string{}
		for _, name := range slices.Sorted(maps.Keys(object)) {
			names[fold(name)] = name
			values[fold(name)] = cmp.Or(values[fold(name)], textOf(object[name]))
		}
		records = append(records, record{line, values})
	}
	if rest := string(bytes.TrimSpace(data[decoder.InputOffset():])); inArray && rest != "]" || !inArray && rest != "" {
		return nil, fmt.Errorf("the JSON is cut off or malformed after the object on line %d", line)
	}
	return records, nil
}

// textOf also takes the lists and the {"name": …} objects that trackers export.
func textOf(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case map[string]any:
		return textOf(value["name"])
	case []any:
		var items []string
		for _, item := range value {
			items = append(items, textOf(item))
		}
		return strings.Join(items, ", ")
	}
	return strings.TrimSpace(fmt.Sprint(value))
}
