package export

import (
	"bufio"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/report"
)

type jsonTable struct {
	Name string `json:"name"`
	View bool   `json:"view"`
	// Open is true if it may have columns that are not listed.
	Open    bool     `json:"open"`
	Comment string   `json:"comment,omitempty"`
	File    string   `json:"file,omitempty"`
	Line    int      `json:"line,omitempty"`
	Columns []column `json:"columns"`
}

type jsonEdge struct {
	From      string `json:"from"`
	To        string `json:"to"`
	Kind      string `json:"kind"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	Certain   bool   `json:"certain"`
	FromTable string `json:"from_table"`
	ToTable   string `json:"to_table"`
}

// JSON writes one object, with a line for each table, edge and gap.
func (e *Exporter) JSON(out *bufio.Writer) error {
	o := report.NewObject(out)
	report.Items(o, "tables", func(yield func(jsonTable) bool) {
		for t := range e.tables {
			table := jsonTable{Name: t.Name, View: t.IsView(), Open: t.Open(), Columns: columnsOf(t)}
			if d := t.Declared; d != nil {
				table.Comment, table.File, table.Line = d.Comment, d.File, d.Line
			}
			if !yield(table) {
				return
			}
		}
	})
	report.Items(o, "edges", func(yield func(jsonEdge) bool) {
		for x := range e.edges(e.Level) {
			if !yield(jsonEdge{
				From:      x.from.String(),
				To:        x.to.String(),
				Kind:      x.kind.String(),
				File:      x.file,
				Line:      x.line,
				Certain:   !x.uncertain,
				FromTable: x.from.Table,
				ToTable:   x.to.Table,
			}) {
				return
			}
		}
	})
	report.Items(o, "gaps", slices.Values(e.Gaps))
	return o.Close()
}

// CSV writes a row for each edge.
func (e *Exporter) CSV(out io.Writer) error {
	rows := report.NewCSV(out)
	rows.Row(strings.Fields("from to kind file line certain from_table to_table")...)
	for x := range e.edges(e.Level) {
		rows.Row(x.from.String(), x.to.String(), x.kind.String(), x.file, strconv.Itoa(x.line), strconv.FormatBool(!x.uncertain), x.from.Table, x.to.Table)
	}
	return rows.Close()
}
