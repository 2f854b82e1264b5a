package scan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/codec"
	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/base/recent"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/lineage/internal/store"
)

// index holds the entries that a scan has looked at, and is its catalog. Tables
// stay packed and are unpacked when they are looked up, which keeps memory small and gives
// a rescan the very tables that a cold scan has.
//
// Lookup may be called from any goroutine. Declarations change only while nothing
// is looked up, and mentions, which Lookup never reads, from one goroutine.
type index struct {
	writer *store.Writer
	// cold is true if the store holds no entries.
	cold    bool
	scripts facts.Scripts
	names   *catalog.Names
	// unpacked has the tables that were looked up lately. It is nil until the declarations are settled.
	unpacked *recent.Cache[*catalog.Table]

	mu      sync.RWMutex
	entries map[string]*entry
	err     error
}

type entry struct {
	facts.Entry
	stored, edited bool
}

func newIndex(writer *store.Writer, cold bool, scripts facts.Scripts) *index {
	return &index{writer: writer, cold: cold, scripts: scripts, entries: map[string]*entry{}}
}

func (x *index) entry(name string) *entry {
	x.mu.RLock()
	e := x.entries[name]
	x.mu.RUnlock()
	if e != nil {
		return e
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	e = x.entries[name]
	if e != nil {
		return e
	}
	e = &entry{Entry: facts.Entry{Name: strings.Clone(name)}} // a copy, which does not hold a whole file's text
	if !x.cold {
		found, err := x.writer.Entry(name)
		x.err = cmp.Or(x.err, err)
		if err == nil && found != nil {
			e.Entry, e.stored = *found, true
		}
	}
	x.entries[e.Name] = e
	return e
}

func (x *index) edit(name string) *entry {
	e := x.entry(name)
	e.edited = true
	return e
}

// Lookup implements catalog.Source.
func (x *index) Lookup(name string) *catalog.Table {
	e := x.entry(name)
	if x.unpacked == nil || len(e.Declarations) == 0 {
		return x.merge(e.Declarations)
	}
	return x.unpacked.Get(e.Name)
}

// settle notes that no declaration will change any more, so that files may share the tables.
func (x *index) settle() {
	const mostColumns = 100_000
	x.unpacked = &recent.Cache[*catalog.Table]{Limit: mostColumns, Load: func(name string) (*catalog.Table, int) {
		table := x.merge(x.entry(name).Declarations)
		if table == nil {
			return nil, 0
		}
		return table, len(table.Columns)
	}}
}

// Names gives the names by which it has its tables.
func (x *index) Names() *catalog.Names { return x.names }

// named gives another source the same names.
func (x *index) named(source catalog.Source) catalog.Source {
	return catalog.Named{Source: source, Known: x.names}
}

// without is Lookup as if one file declared nothing.
func (x *index) without(name, file string) *catalog.Table {
	return x.merge(slices.DeleteFunc(slices.Clone(x.entry(name).Declarations), func(d facts.Declared) bool { return d.File == file }))
}

func (x *index) merge(declarations []facts.Declared) *catalog.Table {
	table, err := facts.Merge(declarations, x.scripts)
	if err != nil {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.err = cmp.Or(x.err, x.writer.Explain(err))
	}
	return table
}

// save writes the entries that were edited.
func (x *index) save(ctx context.Context, progress func(Progress)) error {
	edited := slices.DeleteFunc(slices.Collect(maps.Values(x.entries)), func(e *entry) bool { return !e.edited })
	slices.SortFunc(edited, func(a, b *entry) int { return cmp.Compare(a.Name, b.Name) })
	type packed struct {
		blob    []byte
		columns int
		isTable bool
	}
	err := parallel.Ordered(ctx, len(edited), func(i int) packed {
		e := edited[i]
		slices.SortFunc(e.Mentions, func(a, b facts.Mention) int { return cmp.Compare(a.File, b.File) })
		slices.SortFunc(e.Declarations, func(a, b facts.Declared) int { return cmp.Compare(a.File, b.File) })
		columns, isTable := e.Columns(x.Lookup(e.Name))
		return packed{blob: codec.Encode(&e.Entry, (*facts.Entry).Describe), columns: len(columns), isTable: isTable}
	}, func(i int, p packed) (err error) {
		progress(Progress{Stage: "saving", Done: i + 1, Total: len(edited)})
		e := edited[i]
		if e.stored {
			err = x.writer.DeleteEntry(e.Name)
		}
		if err == nil && len(e.Mentions) > 0 {
			err = x.writer.PutEntry(e.Name, p.blob, p.columns, p.isTable)
		}
		return err
	})
	return cmp.Or(err, x.err)
}
