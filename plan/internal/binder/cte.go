package binder

import (
	"fmt"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// cteScope is a place within one WITH clause, from which its first `visible` entries can be named.
type cteScope struct {
	entries map[string]*cteEntry
	visible int
	parent  *cteScope
}

// cteEntry is a CTE that is bound when first needed.
type cteEntry struct {
	syntax    *ast.CTE
	position  int
	env       *env
	recursive bool
	def       *rel.CTE
	// shape is its columns. While a recursive CTE is being bound, they are those of its first arm.
	shape   []column
	binding bool
}

// with binds a WITH clause, which may be nil, and returns the environment for what follows it.
func (b *binder) with(with *ast.With, outer *env) *env {
	if with == nil {
		return outer
	}
	entries := make(map[string]*cteEntry, len(with.CTEs))
	seeing := func(visible int) *env {
		e := outer.enter(&scope{})
		e.ctes = &cteScope{entries, visible, e.ctes}
		return e
	}
	list := make([]*cteEntry, len(with.CTEs))
	for i, cte := range with.CTEs {
		visible := i
		if with.Recursive || b.site.dialect.Binding.ForwardCTEs {
			visible = len(with.CTEs)
		}
		recursive := with.Recursive
		if !recursive && b.site.dialect.Binding.ImplicitRecursion && firstSetOp(cte.Query) != nil {
			recursive, visible = true, i+1
		}
		if entries[cte.Name.Name] != nil {
			b.fail(cte.Name.Span, source.CodeSyntax, fmt.Sprintf("%q is defined twice in this WITH clause", cte.Name.Name))
		}
		list[i] = &cteEntry{syntax: cte, position: i, env: seeing(visible), recursive: recursive}
		entries[cte.Name.Name] = list[i]
	}
	for _, entry := range list {
		b.bindCTE(entry)
	}
	return seeing(len(list))
}

func (b *binder) bindCTE(entry *cteEntry) {
	if entry.def != nil {
		return
	}
	entry.def, entry.binding = &rel.CTE{Name: entry.syntax.Name.Name, First: b.nextID()}, true
	if entry.recursive {
		if anchor := firstSetOp(entry.syntax.Query); anchor != nil {
			put(&b.anchors, anchor, entry)
		}
	}
	result := b.cteRows(entry)
	entry.shape, entry.binding = result.cols, false
	entry.def.Input, entry.def.Cols, entry.def.End = result.node, ids(result.cols), b.nextID()
}

// firstSetOp finds the set operation whose first arm holds no other.
func firstSetOp(body ast.QueryBody) *ast.SetOp {
	switch body := body.(type) {
	case *ast.Query:
		return firstSetOp(body.Body)
	case *ast.SetOp:
		if inner := firstSetOp(body.Arms[0]); inner != nil {
			return inner
		}
		return body
	}
	return nil
}

// findCTE returns the CTE that a name means here, or nil. Within itself, a CTE
// that is not recursive leaves the name to whatever it hides.
func (e *env) findCTE(name ast.TableName) *cteEntry {
	if e == nil || name.Database != "" {
		return nil
	}
	for s := e.ctes; s != nil; s = s.parent {
		entry := s.entries[name.Name]
		if entry != nil && entry.position < s.visible && (!entry.binding || entry.recursive && entry.shape != nil) {
			return entry
		}
	}
	return nil
}

func (b *binder) cteRef(entry *cteEntry, table *ast.Table, from *qualifier) *scope {
	b.bindCTE(entry)
	node := &rel.CTERef{Span: table.Span, Def: entry.def, Syntax: table, Self: entry.binding}
	entry.def.Recursive = entry.def.Recursive || entry.binding
	return b.referTo(node, entry.shape, from)
}

// referTo gives a reference fresh ids for the columns of its definition.
func (b *binder) referTo(node *rel.CTERef, shape []column, from *qualifier) *scope {
	result := b.scopes.Put(scope{node: node, cols: b.scratch.take(len(shape))})
	node.Cols = b.idLists.Take(len(shape))
	for i, c := range shape {
		node.Cols[i] = b.newColumn(c.name, b.out.Columns[c.id].Type, c.rest)
		result.cols[i] = b.columnFor(node.Cols[i], from)
		result.cols[i].unlisted = c.unlisted
	}
	return result
}
