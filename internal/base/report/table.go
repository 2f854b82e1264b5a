// Package report renders results for people and for other programs. Whatever
// the format, text that came from users' files stays text.
package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
)

// Table is a report with a header and rows.
type Table struct {
	Header []string
	Rows   [][]string
	// Numeric lists the indexes of the columns that are aligned to the right.
	Numeric []int
	// Indent goes before each line of text. Text also does without a Header.
	Indent string
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// DropColumn removes a column.
func (t *Table) DropColumn(index int) {
	t.Header = slices.Delete(t.Header, index, index+1)
	for i, row := range t.Rows {
		t.Rows[i] = slices.Delete(row, index, index+1)
	}
}

// WithoutEmptyColumns removes the columns in which no row has anything, and returns the table.
func (t *Table) WithoutEmptyColumns() *Table {
	for index := len(t.Header) - 1; index >= 0; index-- {
		if !slices.ContainsFunc(t.Rows, func(row []string) bool { return row[index] != "" }) {
			t.DropColumn(index)
		}
	}
	return t
}

// Wrap joins names with commas, into lines of about a width.
func Wrap(names []string, width int) (lines []string) {
	for _, name := range names {
		last := len(lines) - 1
		switch {
		case last < 0:
			lines = append(lines, name)
		case len(lines[last])+len(name) > width:
			lines[last] += ","
			lines = append(lines, name)
		default:
			lines[last] += ", " + name
		}
	}
	return lines
}

// Write renders the table as "csv", as "markdown", or otherwise as aligned text.
func (t *Table) Write(w io.Writer, format string) error {
	switch format {
	case "csv":
		out := NewCSV(w)
		out.Row(t.Header...)
		for _, row := range t.Rows {
			out.Row(row...)
		}
		return out.Close()
	case "markdown":
		_, err := io.WriteString(w, t.markdown())
		return err
	}
	_, err := io.WriteString(w, t.text())
	return err
}

func (t *Table) width() int {
	if len(t.Rows) == 0 {
		return len(t.Header)
	}
	return max(len(t.Header), len(t.Rows[0]))
}

func (t *Table) numeric() []bool {
	right := make([]bool, t.width())
	for _, i := range t.Numeric {
		if i < len(right) {
			right[i] = true
		}
	}
	return right
}

func (t *Table) text() string {
	rows := t.Rows
	if len(t.Header) > 0 {
		header := make([]string, len(t.Header))
		for i, name := range t.Header {
			header[i] = strings.ToUpper(name)
		}
		rows = append([][]string{header}, rows...)
	}
	widths := make([]int, t.width())
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], Width(Plain(cell)))
		}
	}
	right := t.numeric()
	var out, line strings.Builder
	for _, row := range rows {
		line.Reset()
		for i, cell := range row {
			cell = Plain(cell)
			padding := strings.Repeat(" ", widths[i]-Width(cell))
			if right[i] {
				line.WriteString(padding + cell + "  ")
			} else {
				line.WriteString(cell + padding + "  ")
			}
		}
		out.WriteString(t.Indent + strings.TrimRight(line.String(), " ") + "\n")
	}
	return out.String()
}

func (t *Table) markdown() string {
	var out strings.Builder
	row := func(cells []string) {
		for _, cell := range cells {
			out.WriteString("| " + Markdown(cell) + " ")
		}
		out.WriteString("|\n")
	}
	row(t.Header)
	for _, right := range t.numeric() {
		if right {
			out.WriteString("|---:")
		} else {
			out.WriteString("|---")
		}
	}
	out.WriteString("|\n")
	for _, cells := range t.Rows {
		row(cells)
	}
	return out.String()
}

// Width is the number of terminal cells that a string takes.
func Width(s string) int {
	for i := range len(s) {
		if s[i] >= 0x80 {
			return text.StringWidthWithoutEscSequences(s)
		}
	}
	return len(s)
}

// CSV streams rows whose cells a spreadsheet will not run as formulas.
type CSV struct {
	w     *csv.Writer
	cells []string
}

// NewCSV starts a CSV on w.
func NewCSV(w io.Writer) *CSV { return &CSV{w: csv.NewWriter(w)} }

// Row writes one row. Close reports any error.
func (c *CSV) Row(cells ...string) {
	c.cells = c.cells[:0]
	for _, cell := range cells {
		c.cells = append(c.cells, SpreadsheetText(cell))
	}
	_ = c.w.Write(c.cells) // the writer keeps its first error for Close
}

// Close flushes the rows.
func (c *CSV) Close() error {
	c.w.Flush()
	return c.w.Error()
}
