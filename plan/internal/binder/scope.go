package binder

import (
	"bytes"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// scope is a plan node with the names that its columns go by.
type scope struct {
	node rel.Node
	cols []column
	// under is the input of a select list. An ORDER BY outside the parentheses may still name its columns.
	under *scope
	// isScalar is true if each row is one simple value, for which an alias then stands.
	isScalar bool

	// marks has a hash of each name, and index takes over in a wide scope that is searched often.
	// Both are made by a search, after which no name may change.
	marks    []byte
	index    map[string][]int32
	searches int
	rests    []column
	scanned  bool
}

// column is one name in a scope.
type column struct {
	name string
	from *qualifier
	// span is the select item that gave it, if one did.
	span rel.Span
	id   rel.ColID
	// copies is the column that this one plainly repeats, or else id. In
	// "SELECT a FROM (SELECT a, a FROM t)" the name is not ambiguous.
	copies rel.ColID
	rest   bool
	// hidden columns need their qualifier, as each side's copy of a USING column does.
	hidden bool
	// unlisted columns are left out of any star, as those that only some definitions of a view have.
	unlisted bool
}

// qualifier is the name of a relation in FROM, which its columns share.
type qualifier struct {
	name string
	// given is where the name was written, and unaliased is the reference if that has no alias.
	given     rel.Span
	unaliased *ast.Table
	// table is set if the relation is a table or view, and scan if it is a table.
	table *catalog.Table
	scan  *rel.TableScan
	// database is "" if the relation has an alias, and catalog is "" also if it is not known.
	catalog, database string
	// scalar is true for a function that gives one value in each row, for which its alias then stands.
	scalar bool
	// isValue is true for an unnested list, whose element is the column value.
	isValue bool
	value   rel.ColID
	// inferred holds the columns that have been named on an open table.
	inferred map[string]rel.ColID
	// surelyHas holds those of an open relation's columns that could be nothing else where they were named.
	surelyHas map[string]bool
}

// matches reports whether a prefix such as t, db.t or catalog.db.t names the relation.
func (q *qualifier) matches(prefix []ast.Ident) bool {
	n := len(prefix)
	switch {
	case q == nil || prefix[n-1].Name != q.name || n > 3:
		return false
	case n == 1:
		return true
	}
	return prefix[n-2].Name == q.database && (n == 2 || q.catalog == "" || prefix[0].Name == q.catalog)
}

func (b *binder) columnFor(id rel.ColID, from *qualifier) column {
	info := b.out.Columns[id]
	return column{name: info.Name, from: from, id: id, copies: id, rest: info.Rest}
}

// named appends the positions of the columns called name.
func (s *scope) named(name string, found []int32) []int32 {
	const wide, often = 200, 128
	s.searches++
	if s.index == nil && len(s.cols) > wide && s.searches > often {
		s.index = make(map[string][]int32, len(s.cols))
		for i, c := range s.cols {
			s.index[c.name] = append(s.index[c.name], int32(i))
		}
	}
	if s.index != nil {
		return append(found, s.index[name]...)
	}
	if len(s.marks) != len(s.cols) {
		s.marks = make([]byte, len(s.cols))
		for i := range s.cols {
			s.marks[i] = markOf(s.cols[i].name)
		}
	}
	for i, mark := 0, markOf(name); ; i++ {
		next := bytes.IndexByte(s.marks[i:], mark)
		if next < 0 {
			return found
		}
		i += next
		if s.cols[i].name == name {
			found = append(found, int32(i))
		}
	}
}

// markOf is a hash that leaves out a name's start, which the columns of a table often share.
func markOf(name string) byte {
	if name == "" {
		return 0
	}
	return byte(len(name))*37 + name[len(name)-1]*11 + name[len(name)*2/3]
}

// open lists the columns that stand for unknown ones.
func (s *scope) open() []column {
	if !s.scanned {
		s.scanned = true
		for i := range s.cols {
			if s.cols[i].rest {
				s.rests = append(s.rests, s.cols[i])
			}
		}
	}
	return s.rests
}

// visible lists the columns that `*` gives. The caller must not change the list.
func (s *scope) visible() []column {
	isHidden := func(c column) bool { return c.hidden || c.unlisted }
	if !slices.ContainsFunc(s.cols, isHidden) {
		return s.cols
	}
	return slices.DeleteFunc(slices.Clone(s.cols), isHidden)
}

// over returns the same names over another node.
func (s *scope) over(node rel.Node) *scope {
	return &scope{node: node, cols: slices.Clip(s.cols), under: s.under}
}

func ids(cols []column) []rel.ColID {
	list := make([]rel.ColID, len(cols))
	for i, c := range cols {
		list[i] = c.id
	}
	return list
}

// aliasRule says how a name that is also a select alias is read.
type aliasRule uint8

const (
	aliasNever     aliasRule = iota
	aliasLateral             // in the select list: only if no column has the name
	aliasLast                // in GROUP BY and QUALIFY: likewise
	aliasUngrouped           // in HAVING: unless a grouping key has the name
	aliasFirst               // in ORDER BY
)

// env is where an expression stands: its scope, and those of the queries around
// it. It is never changed; a clause that needs another makes a copy.
type env struct {
	scope  *scope
	parent *env
	ctes   *cteScope
	// block is the SELECT whose aliases and windows are in reach, or nil.
	block   *block
	aliases aliasRule
	// inAggregate is true within an aggregate's arguments.
	inAggregate bool
	// pattern is the row pattern whose variables may qualify a column, or nil.
	pattern *ast.RowPattern
	// laterItems are the select items whose aliases a filter may read, though they are not bound yet.
	laterItems []ast.SelectItem
}

// enter makes the environment for expressions over s. The receiver may be nil.
func (e *env) enter(s *scope) *env {
	inner := &env{scope: s, parent: e}
	if e != nil {
		inner.ctes, inner.pattern = e.ctes, e.pattern
	}
	return inner
}

func (e *env) withAliases(rule aliasRule) *env {
	inner := *e
	inner.aliases = rule
	return &inner
}
