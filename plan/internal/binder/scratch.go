package binder

import (
	"slices"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/base/slab"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// scratch is memory that one statement after another is bound in. Most of what
// binding allocates is lists of columns, and no scope outlives its statement.
type scratch struct {
	// columns is where the statement's list grows, until it is copied out at its final size.
	columns []rel.Column
	// names backs the scopes. It never grows: what does not fit is allocated.
	names []column
}

const scratchSize = 4096

var scratches = sync.Pool{New: func() any {
	return &scratch{make([]rel.Column, 0, scratchSize), make([]column, 0, scratchSize)}
}}

func (b *binder) borrowScratch() {
	b.scratch, _ = scratches.Get().(*scratch)
	b.out.Columns, b.scratch.names = b.scratch.columns, b.scratch.names[:0]
}

func (b *binder) returnScratch() {
	if len(b.out.Columns) <= scratchSize {
		b.out.Columns = b.columnLists.List(b.out.Columns...)
	}
	scratches.Put(b.scratch)
}

// take gives a list of n names, which the caller must fill.
func (s *scratch) take(n int) []column {
	start := len(s.names)
	if start+n > cap(s.names) {
		return make([]column, n)
	}
	s.names = s.names[:start+n]
	return slices.Clip(s.names[start:])
}

// concat joins two lists, of which the left is not read again. In a chain of joins they lie side by side already.
func (s *scratch) concat(left, right []column) []column {
	start := len(s.names) - len(left) - len(right)
	switch {
	case start >= 0 && len(left) > 0 && len(right) > 0 && &s.names[start] == &left[0] && &s.names[start+len(left)] == &right[0]:
		return slices.Clip(s.names[start:])
	case len(s.names)+len(left)+len(right) > cap(s.names):
		return append(left, right...)
	}
	return append(append(s.take(len(left) + len(right))[:0], left...), right...)
}

// nodes allocates the commonest parts of a script's plans.
type nodes struct {
	refs         slab.Of[rel.ColumnRef]
	operations   slab.Of[rel.Operation]
	lists        slab.Of[rel.Expr]
	columnLists  slab.Of[rel.Column]
	idLists      slab.Of[rel.ColID]
	projections  slab.Of[rel.Projection]
	items        slab.Of[item]
	calls        slab.Of[rel.Call]
	scans        slab.Of[rel.TableScan]
	written      slab.Of[rel.WriteColumn]
	outputLists  slab.Of[output]
	tableColumns slab.Of[catalog.Column]
	blocks       slab.Of[block]
	scopes       slab.Of[scope]
	qualifiers   slab.Of[qualifier]
}

// spareNodes holds the memory of plans that have been recycled.
var spareNodes = sync.Pool{New: func() any { return &nodes{} }}

func (n *nodes) recycle() {
	for _, s := range []interface{ Reset() }{
		&n.refs, &n.operations, &n.lists, &n.columnLists, &n.idLists, &n.projections, &n.items,
		&n.calls, &n.scans, &n.written, &n.outputLists, &n.tableColumns, &n.blocks, &n.scopes, &n.qualifiers,
	} {
		s.Reset()
	}
	spareNodes.Put(n)
}
