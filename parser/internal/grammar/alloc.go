package grammar

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/bloodline-sql/bloodline/internal/base/slab"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// nodes allocates the nodes that make up most of any tree.
type nodes struct {
	columns    slab.Of[ast.ColumnRef]
	literals   slab.Of[ast.Literal]
	operations slab.Of[ast.Operation]
	calls      slab.Of[ast.Call]
	tableRefs  slab.Of[ast.Table]
	joins      slab.Of[ast.Join]
	types      slab.Of[ast.Type]
	exprs      slab.Of[ast.Expr]
	idents     slab.Of[ast.Ident]
	items      slab.Of[ast.SelectItem]
	selects    slab.Of[ast.Select]
	queries    slab.Of[ast.Query]
	columnDefs slab.Of[ast.ColumnDef]
	tableNames slab.Of[ast.TableName]
}

// spareNodes holds the memory of trees that have been recycled.
var spareNodes sync.Pool

func (n *nodes) recycle() {
	for _, s := range []interface{ Reset() }{
		&n.columns, &n.literals, &n.operations, &n.calls, &n.tableRefs, &n.joins, &n.types, &n.exprs, &n.idents, &n.items,
		&n.selects, &n.queries, &n.columnDefs, &n.tableNames,
	} {
		s.Reset()
	}
	spareNodes.Put(n)
}

// fold is strings.ToLower without an allocation for each name.
func (p *parser) fold(s string) string {
	if p.folded.Cap()-p.folded.Len() < len(s) {
		p.folded = strings.Builder{}
		p.folded.Grow(max(512, len(s)))
	}
	start := p.folded.Len()
	for i := range len(s) {
		c := s[i]
		if c >= utf8.RuneSelf {
			return strings.ToLower(s)
		}
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		p.folded.WriteByte(c)
	}
	return p.folded.String()[start:]
}
