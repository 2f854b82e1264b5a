package graph

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// Table is a table or view, with the files that mention it.
type Table struct {
	*facts.Entry
	// Declared is nil for a table without DDL.
	Declared *catalog.Table
	// Columns lists the declared columns, and after them the others that statements name.
	Columns []string
	exists  bool
	// scratch is true if a job reads it after emptying it, and renamed if it or a column has another name too.
	scratch, renamed bool

	once     sync.Once
	position map[string]int
}

// Table returns nil if nothing defines, reads or writes the name.
func (g *Graph) Table(name string) *Table {
	if t := g.tables.Get(name); t.exists {
		return t
	}
	return nil
}

// ReadTable is Table for a pass over all the tables: it bypasses the cache.
func (g *Graph) ReadTable(name string) *Table {
	if t, _ := g.loadTable(name); t.exists {
		return t
	}
	return nil
}

func (g *Graph) loadTable(name string) (*Table, int) {
	g.records.Add(1)
	entry, err := g.store.Entry(name)
	if !g.check(err) || entry == nil {
		return &Table{Entry: &facts.Entry{Name: name}}, 1
	}
	t := &Table{Entry: entry}
	t.Declared, err = facts.Merge(entry.Declarations, g.scripts.Get)
	g.check(g.store.Explain(err))
	t.Columns, t.exists = entry.Columns(t.Declared)
	t.scratch, t.renamed = len(entry.Files(facts.ReadsOwn)) > 0, len(entry.Files(facts.Renames)) > 0
	return t, len(t.Columns) + len(entry.Mentions)
}

// Renamed reports whether it, or one of its columns, has or had another name.
func (t *Table) Renamed() bool { return t.renamed }

// IsGuessed reports whether a column has only the name that a query gave its values, in a table without DDL.
func (g *Graph) IsGuessed(n Node) bool {
	return slices.ContainsFunc(g.Writers(n.Table), func(w Write) bool { return slices.Contains(w.Order, n.Column) })
}

// IsView reports whether it is a view that stores no rows.
func (t *Table) IsView() bool { return t.Declared != nil && t.Declared.View != nil }

// Open reports whether it may have columns that are not declared.
func (t *Table) Open() bool { return t.Declared == nil || t.Declared.Open }

// Position finds a column in Columns, or returns -1.
func (t *Table) Position(column string) int {
	const wide = 64
	if len(t.Columns) <= wide {
		return slices.Index(t.Columns, column)
	}
	t.once.Do(func() {
		t.position = make(map[string]int, len(t.Columns))
		for i, name := range slices.Backward(t.Columns) {
			t.position[name] = i
		}
	})
	if i, ok := t.position[column]; ok {
		return i
	}
	return -1
}

// Declares reports whether the column is in the table's declaration.
func (t *Table) Declares(column string) bool {
	if t.Declared == nil {
		return false
	}
	i := t.Position(column)
	return i >= 0 && i < len(t.Declared.Columns)
}

// MayHave reports whether a column is known, or may be among those that a star reads or writes.
func (t *Table) MayHave(column string) bool {
	return t.Position(column) >= 0 || slices.ContainsFunc(t.Mentions, func(m facts.Mention) bool {
		return slices.Contains(m.Read, catalog.Rest) || slices.Contains(m.Written, catalog.Rest)
	})
}

// isRead reports whether some statement reads an undeclared column by name.
func (t *Table) isRead(column string) bool {
	return slices.ContainsFunc(t.Mentions, func(m facts.Mention) bool {
		_, found := slices.BinarySearch(m.Read, column)
		return found
	})
}

// Write is a write with its file.
type Write struct {
	File string
	*facts.Write
	// position is its place among the file's writes.
	position int32
	readsOwn bool
	in       *file
}

func (f *file) write(position int) Write {
	w := &f.Writes[position]
	readsOwn := slices.ContainsFunc(w.Tables, func(t facts.TableSource) bool { return t.Own })
	return Write{File: f.Name, Write: w, position: int32(position), readsOwn: readsOwn, in: f}
}

// Writers lists the writes to a table.
func (g *Graph) Writers(table string) []Write {
	var list []Write
	for _, name := range g.tables.Get(table).Files(facts.Writes) {
		f := g.files.Get(name)
		for _, i := range f.writesTo(table) {
			list = append(list, f.write(i))
		}
	}
	return list
}

// Readers lists the writes and bare queries that read a table directly.
func (g *Graph) Readers(table string) []Write {
	var list []Write
	for _, name := range g.tables.Get(table).Files(facts.Reads) {
		list = append(list, g.ReadersIn(name, table)...)
	}
	return list
}

// ReadersIn is Readers for one file.
func (g *Graph) ReadersIn(file, table string) (list []Write) {
	f := g.files.Get(file)
	for _, i := range f.writesFrom(table) {
		list = append(list, f.write(i))
	}
	return list
}

// Listed gathers the names that files have listed under a key such as facts.Annotated, sorted.
func (g *Graph) Listed(key string) []string {
	var names []string
	for _, m := range g.tables.Get(key).Mentions {
		names = append(names, m.Written...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ListedByFile yields each file that has listed something under a key, with its list.
func (g *Graph) ListedByFile(key string) iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		for _, m := range g.tables.Get(key).Mentions {
			if !yield(m.File, m.Written) {
				return
			}
		}
	}
}

// Matches reports whether a pattern of the configuration or the command line names a table.
func (g *Graph) Matches(pattern, table string) bool {
	return glob.MatchTable(pattern, g.Names().Full(table))
}

// Matching lists the tables that a pattern names, sorted.
func (g *Graph) Matching(pattern string) []string {
	pattern = strings.ToLower(pattern)
	if !glob.Literal(pattern) {
		return slices.DeleteFunc(slices.Clone(g.TableNames()), func(name string) bool { return !g.Matches(pattern, name) })
	}
	for _, spelling := range catalog.Spellings(pattern) {
		if found := g.matchingExactly(spelling); len(found) > 0 {
			return found
		}
	}
	return nil
}

// matchingExactly lists the tables that a name stands for as it is: one, or one in each catalog.
func (g *Graph) matchingExactly(typed string) []string {
	name := catalog.Namespace{}.Complete(catalog.ParseName(typed))
	tables := append(g.Names().Namesakes(name), g.Names().Of(name))
	slices.Sort(tables)
	return slices.DeleteFunc(slices.Compact(tables), func(table string) bool { return g.Table(table) == nil || !g.Matches(typed, table) })
}
