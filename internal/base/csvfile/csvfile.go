// Package csvfile reads CSV as people save it: in any encoding that textfile knows,
// with commas, semicolons, tabs or bars, any line ending, title rows above the
// header and blank rows anywhere. Unlike encoding/csv, it tells an empty field
// (NULL) from a quoted empty string.
package csvfile

import (
	"fmt"
	"iter"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Field is one cell.
type Field struct {
	// Text lacks the spaces around an unquoted cell, and Exact has them.
	Text, Exact string
	Quoted      bool
}

// Null reports whether the cell is empty and unquoted.
func (f Field) Null() bool { return f.Text == "" && !f.Quoted }

// Row is one record, with a field for each column of the header.
type Row struct {
	// Line is where the record starts, counted from 1.
	Line   int
	Fields []Field
	// Ragged is set, by LooseRows, if the record has fewer fields than the header, or more.
	Ragged *Error
}

// Clone gives a row that the next one does not overwrite.
func (r Row) Clone() Row {
	r.Fields = slices.Clone(r.Fields)
	return r
}

// Text returns the text in a column, or "" for the column -1 that Table.Column
// gives when there is no such column.
func (r Row) Text(column int) string {
	if column < 0 {
		return ""
	}
	return r.Fields[column].Text
}

// Error is a fault at one line of a file.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// Table is a file whose header has been found.
type Table struct {
	Name string
	// Header holds the column names, trimmed and in lower case. A column without
	// a name is called column_N, unless no named column follows it.
	Header     []string
	HeaderLine int
	Separator  byte
	// Spaced is true if the header has spaces beside its separators, which are then layout and not data.
	Spaced bool

	body scanner
}

// Read opens the file at path.
func Read(path string) (*Table, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse finds the encoding, the separator and the header of data. The name is for messages.
func Parse(name string, data []byte) (*Table, error) {
	text, err := decode(data)
	if err != nil {
		return nil, &Error{name, 1, err.Error()}
	}
	body := locateHeader(scanner{file: name, rest: text, line: 1})
	body.single = singleQuotedHeader.MatchString(strings.TrimLeft(body.rest[:min(len(body.rest), 256)], "\r\n"))
	header, ok, err := body.nextFilled(nil)
	if err != nil {
		return nil, err
	}
	if !ok {
		return nil, &Error{name, 1, "the file is empty; it needs a header row"}
	}
	table := &Table{Name: name, HeaderLine: header.Line, Separator: body.separator, body: body}
	seen := map[string]bool{}
	for i, field := range header.Fields[:width(header.Fields)] {
		column := strings.ToLower(strings.TrimSpace(field.Text))
		if column == "" {
			column = fmt.Sprintf("column_%d", i+1)
		}
		if seen[column] {
			return nil, &Error{name, header.Line, fmt.Sprintf("the header names the column %q twice", column)}
		}
		seen[column], table.Spaced = true, table.Spaced || field.Exact != field.Text
		table.Header = append(table.Header, column)
	}
	return table, nil
}

var singleQuotedHeader = regexp.MustCompile(`^'[^'\r\n]+'(?:[,\t;|]'|\r?\n)`)

// Column returns the position of the first of names that the header has, or -1.
// Case, spaces, hyphens and underscores do not count: "Table Name" is table_name.
func (t *Table) Column(names ...string) int {
	for _, name := range names {
		if i := slices.IndexFunc(t.Header, func(h string) bool { return squash(h) == squash(name) }); i >= 0 {
			return i
		}
	}
	return -1
}

func squash(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// Rows yields the records below the header, leaving out blank ones, and ends at
// the first error. It can be called again. A row's Fields are reused for the next row.
func (t *Table) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for row, err := range t.LooseRows() {
			if row.Ragged != nil {
				row, err = Row{}, row.Ragged
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

// LooseRows is Rows, but that it pads or cuts a ragged record to fit the header, and goes on.
func (t *Table) LooseRows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		body := t.body
		var buffer []Field
		for {
			row, ok, err := body.nextFilled(buffer)
			if err != nil {
				yield(Row{}, err)
				return
			}
			if !ok {
				return
			}
			if len(row.Fields) < len(t.Header) || width(row.Fields) > len(t.Header) {
				row.Ragged = &Error{t.Name, row.Line, fmt.Sprintf("this row has %d fields, but the header on line %d has %d",
					len(row.Fields), t.HeaderLine, len(t.Header))}
				row.Fields = append(row.Fields, make([]Field, len(t.Header))...)
			}
			buffer, row.Fields = row.Fields, row.Fields[:len(t.Header)]
			if !yield(row, nil) {
				return
			}
		}
	}
}

// width counts fields up to the last one with text: spreadsheets pad rows with empty cells.
func width(fields []Field) int {
	n := len(fields)
	for n > 0 && fields[n-1].Text == "" {
		n--
	}
	return n
}
