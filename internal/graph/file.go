package graph

import (
	"slices"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// file is a file's facts. A large one gets indexes, so that a walk over all of a wide table stays linear.
type file struct {
	*facts.File
	large bool
	// hasStar is true if it reads the unknown columns of any table.
	hasStar bool

	once               sync.Once
	byTarget, bySource map[string][]int
	columns, sources   map[columnKey][]use
}

// columnKey is a column within one write. For a written column, table is "".
type columnKey struct {
	write         *facts.Write
	table, column string
}

// use is a source with the column that it fills, which is nil if it decides rows.
type use struct {
	column *facts.Column
	source *facts.Source
}

func (g *Graph) loadFile(name string) (*file, int) {
	const large = 512
	f, weight := &file{File: g.ReadFacts(name)}, 0
	for i := range f.Writes {
		weight += len(f.Writes[i].Columns) + f.Writes[i].Edges() + 4
		eachUse(&f.Writes[i], func(u use) { f.hasStar = f.hasStar || u.source.Column == catalog.Rest })
	}
	f.large = weight > large
	return f, weight
}

func (f *file) index() {
	f.byTarget, f.bySource = map[string][]int{}, map[string][]int{}
	f.columns, f.sources = map[columnKey][]use{}, map[columnKey][]use{}
	for i := range f.Writes {
		w := &f.Writes[i]
		f.byTarget[w.Target] = append(f.byTarget[w.Target], i)
		for _, t := range w.Tables {
			f.bySource[t.Name] = append(f.bySource[t.Name], i)
		}
		for j := range w.Columns {
			key := columnKey{write: w, table: "", column: w.Columns[j].Name}
			f.columns[key] = append(f.columns[key], use{column: &w.Columns[j]})
		}
		eachUse(w, func(u use) {
			key := columnKey{write: w, table: u.source.Table, column: u.source.Column}
			f.sources[key] = append(f.sources[key], u)
		})
	}
}

func eachUse(w *facts.Write, visit func(use)) {
	for i := range w.Columns {
		c := &w.Columns[i]
		for j := range c.Sources {
			visit(use{c, &c.Sources[j]})
		}
	}
	for i := range w.Rows {
		visit(use{nil, &w.Rows[i]})
	}
}

func (f *file) writesWhere(test func(*facts.Write) bool) (list []int) {
	for i := range f.Writes {
		if test(&f.Writes[i]) {
			list = append(list, i)
		}
	}
	return list
}

func (f *file) writesTo(table string) []int {
	if f.large {
		f.once.Do(f.index)
		return f.byTarget[table]
	}
	return f.writesWhere(func(w *facts.Write) bool { return w.Target == table })
}

func (f *file) writesFrom(table string) []int {
	if f.large {
		f.once.Do(f.index)
		return f.bySource[table]
	}
	return f.writesWhere(func(w *facts.Write) bool { return tableSource(w, table) != nil })
}

func tableSource(w *facts.Write, table string) *facts.TableSource {
	if i := slices.IndexFunc(w.Tables, func(t facts.TableSource) bool { return t.Name == table }); i >= 0 {
		return &w.Tables[i]
	}
	return nil
}

// written lists the columns of one of the file's writes that have a name.
func (f *file) written(w *facts.Write, name string) (list []*facts.Column) {
	if f.large {
		f.once.Do(f.index)
		for _, u := range f.columns[columnKey{write: w, table: "", column: name}] {
			list = append(list, u.column)
		}
		return list
	}
	for i := range w.Columns {
		if w.Columns[i].Name == name {
			list = append(list, &w.Columns[i])
		}
	}
	return list
}

// uses visits the uses that one of the file's writes makes of a column.
func (f *file) uses(w *facts.Write, table, column string, visit func(use)) {
	if f.large {
		f.once.Do(f.index)
		for _, u := range f.sources[columnKey{write: w, table: table, column: column}] {
			visit(u)
		}
		return
	}
	eachUse(w, func(u use) {
		if u.source.Column == column && u.source.Table == table {
			visit(u)
		}
	})
}
