// Package facts is what is kept of a file once it has been analysed. Facts
// belong to one file, name things only by their names, and are replaced whole.
package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// File is the facts of one file. Temporary views and tables are looked through, and so never appear.
type File struct {
	Name   string
	Writes []Write
	Gaps   []Gap
	// Missing lists the columns and fields that it names and that do not exist.
	Missing []Missing
	// Reads lists its scans of partitioned tables, with views looked through, and Fills the partitions that it writes.
	Reads   []Read
	Fills   []Fill
	Storage []Storage
	Renames []Rename
	Tasks   []Task
	Hints   []Hint
	// Wording is a checksum of the constants and operators in its plans, which a macro or a caller may change while the file stays the same.
	// It is 0 for a file that is read by itself.
	Wording int64
}

// Hint is a rel.Hint, with the first line that has it.
type Hint struct {
	Table string
	Line  int32
}

// Append adds the facts of a later part of the file, which has only queries.
func (f *File) Append(part *File) {
	f.Writes = append(f.Writes, part.Writes...)
	f.Gaps = append(f.Gaps, part.Gaps...)
	f.Missing = append(f.Missing, part.Missing...)
	f.Reads = append(f.Reads, part.Reads...)
	f.Storage = append(f.Storage, part.Storage...)
}

// Task is a scheduler's task that the file defines.
type Task = ast.Task

// Storage is a folder that a statement gives to a table, or one way in which it uses the data at a path.
type Storage struct {
	rel.Storage
	Line int32
}

// Place gives its span with its line.
func (s *Storage) Place() Place { return Place{Span: s.Span, Line: s.Line} }

// Rename is a new name that a statement gives to a table or a column.
type Rename struct {
	rel.Rename
	Line int32
}

// Place gives its span with its line.
func (r *Rename) Place() Place { return Place{Span: r.Span, Line: r.Line} }

// Read is one scan of a partitioned table. Where a table's name rests on a
// guess, there is also one whose Table is that name with its variables.
type Read struct {
	Place
	Table string
	// Columns are those that are needed, as a value or in a condition.
	Columns []string
	// Filter is a datefilter.Term that holds for every partition that matters.
	Filter string
	// Target is the lasting table or view that the statement writes, or "".
	Target string
	// InView is true if the statement only defines a view, and Staged if it fills a temporary table.
	InView, Staged bool
	// Outside is true for a consumer's own scan. Its LookbackDays, if it has declared any, then stands in for Filter.
	Outside      bool
	LookbackDays *int
}

// Fill is a datefilter.Term that holds for a partition which is written.
type Fill struct{ Table, Test string }

// Place is a span of the file, with the line on which it starts.
type Place struct {
	source.Span
	Line int32
}

// PlaceIn finds the line of a span.
func PlaceIn(file *source.File, span source.Span) Place {
	return Place{Span: span, Line: int32(file.Line(span.Start))}
}

// Write is what one statement does to one target.
type Write struct {
	Place
	Kind rel.WriteKind
	// Target is "" for a bare query. For a Directory it is the data at that path in the graph, and "" elsewhere.
	Target, Directory string
	// Guessed is true if the target's name rests on a guess.
	Guessed   bool
	Overwrite bool
	// Positional is true if values go to columns by the order of the target's DDL.
	Positional bool
	Columns    []Column
	// Order lists, by position, the columns that the values went to, if those are Guessed.
	Order []string
	// Task is as in ast.Header.
	Task int32
	// Rows decide which rows are written, or their order.
	Rows []Source
	// RowsIncomplete is true if something that could not be resolved decides that too.
	RowsIncomplete bool
	// Tables lists every table and view that it reads, sorted by name.
	Tables []TableSource
}

// Column is one column that a write assigns.
type Column struct {
	Place
	// Name is "*" for the columns that a star over a table without DDL gives.
	Name string
	// From is the name that the query gave the value, or "".
	From    string
	Sources []Source
	// Guessed is true if the target has no DDL and the query's name was taken for the column's.
	Guessed bool
	// Incomplete is true if something that could not be resolved reaches it too.
	Incomplete bool
}

// Source is one way by which a column, or a key within it, reaches a written column or the written rows.
type Source struct {
	// Column is "*" for all of an open table's unknown columns.
	Table, Column string
	// Path is the key that is read, and Into the key of the output that it fills; "" is the whole value.
	Path, Into keypath.Path
	// Via lists the functions on the way, innermost first; see Functions. A source
	// that arrives by several ways has an entry for each.
	Via string
	// Place is the expression that reads it.
	Place
	Kind Kind
	// Copy is true if the keys below Path arrive below Into, where they were. From
	// "*" to "*" it means that each column keeps its name.
	Copy      bool
	Uncertain bool
}

// TableSource is a table that a write reads, with the strongest kind of edge
// that leaves it. Counting its rows is an aggregation, and a bare cross join a join.
type TableSource struct {
	Name string
	Place
	Kind      Kind
	Uncertain bool
	// Own is true if the file has emptied the table, so that it holds only what the file's writes from position Since on put there.
	Own   bool
	Since int32
}

// Gap is a statement that could not be analysed.
type Gap struct {
	Place
	rel.Gap
}

// Missing is a column, or a dotted struct field, that none of Tables has.
type Missing struct {
	Place
	Tables []string
	Column string
}

// viaSeparator ends each name in Source.Via.
const viaSeparator = "\x00"

// AddFunction returns via with one more function on the outside. A function is listed only once.
func AddFunction(via, name string) string {
	if strings.Contains(viaSeparator+via, viaSeparator+name+viaSeparator) {
		return via
	}
	return via + name + viaSeparator
}

// Functions lists the functions of a Source.Via, innermost first.
func Functions(via string) []string {
	names := strings.Split(via, viaSeparator)
	return names[:len(names)-1]
}

// SortSources orders sources by name, and keeps the first in the file of those that differ only in place.
func SortSources(list []Source) []Source {
	if len(list) < 2 {
		return list
	}
	slices.SortFunc(list, func(a, b Source) int {
		if c := compareSources(&a, &b); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	return slices.CompactFunc(list, func(a, b Source) bool { return compareSources(&a, &b) == 0 })
}

func compareSources(a, b *Source) int {
	if c := strings.Compare(a.Table, b.Table); c != 0 {
		return c
	}
	if c := strings.Compare(a.Column, b.Column); c != 0 {
		return c
	}
	if a.Path != b.Path || a.Into != b.Into {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Into, b.Into))
	}
	if a.Kind != b.Kind {
		return cmp.Compare(a.Kind, b.Kind)
	}
	return cmp.Or(CompareFlags(a.Uncertain, b.Uncertain), CompareFlags(a.Copy, b.Copy), cmp.Compare(a.Via, b.Via))
}

// CompareFlags orders false before true.
func CompareFlags(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// SortTables orders tables by name, and keeps the strongest entry for each.
func SortTables(list []TableSource) []TableSource {
	slices.SortFunc(list, func(a, b TableSource) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind), CompareFlags(a.Uncertain, b.Uncertain), cmp.Compare(a.Start, b.Start))
	})
	return slices.CompactFunc(list, func(a, b TableSource) bool { return a.Name == b.Name })
}

// Edges counts the sources of a write's columns and rows.
func (w *Write) Edges() int {
	count := len(w.Rows)
	for i := range w.Columns {
		count += len(w.Columns[i].Sources)
	}
	return count
}
