package origin

import (
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// A map that is exploded, and then tested for one key, is read at that key alone:
//
//	SELECT v FROM t LATERAL VIEW explode(attrs) e AS k, v WHERE k = 'city'
//	SELECT max(CASE WHEN k = 'city' THEN v END) FROM t LATERAL VIEW explode(attrs) e AS k, v

// noteEntryTests narrows the values of the maps whose keys a filter fixes.
func (w *Walker) noteEntryTests(condition rel.Expr, input rel.Node) {
	if and, ok := condition.(*rel.Operation); ok && and.Op == ast.OpAnd {
		for _, conjunct := range and.Args {
			w.noteEntryTests(conjunct, input)
		}
		return
	}
	id, key, ok := w.keyTest(nil, condition)
	// Only steps that go row by row may lie between, or other rows' values could be seen first.
	for ok {
		switch n := input.(type) {
		case *rel.Filter:
			input = n.Input
		case *rel.Project:
			id, input = copiedFrom(id, n.Items), n.Input
		case *rel.Generate:
			if value, entry := entryOf(n, id, key); entry != nil {
				w.columns[value].entry = entry
			}
			input, ok = n.Input, !n.Script
		default:
			return
		}
	}
}

func copiedFrom(id rel.ColID, items []rel.Projection) rel.ColID {
	for _, item := range items {
		if source, ok := item.Expr.(*rel.ColumnRef); ok && item.ID == id {
			return source.ID
		}
	}
	return id
}

// keyTest reads column = 'text', or a WHEN that compares its CASE's operand so. operand may be nil.
func (w *Walker) keyTest(operand, condition rel.Expr) (column rel.ColID, key *rel.Literal, ok bool) {
	left, right := operand, condition
	if test, isTest := condition.(*rel.Operation); operand == nil && isTest && test.Op == ast.OpEq {
		left, right = test.Args[0], test.Args[1]
	}
	if _, swapped := left.(*rel.Literal); swapped {
		left, right = right, left
	}
	ref, isColumn := left.(*rel.ColumnRef)
	text, isConstant := right.(*rel.Literal)
	if w.Wary || !isColumn || !isConstant || text.Kind != ast.String {
		return 0, nil, false
	}
	return ref.ID, text, true
}

// entryOf gives the column of a generator's values, and their read at one key, if id is the column of its keys. Otherwise entry is nil.
func entryOf(n *rel.Generate, id rel.ColID, key *rel.Literal) (value rel.ColID, entry *rel.Get) {
	for i, column := range n.Columns {
		keys, ok := column.Expr.(*rel.Call)
		if !ok || column.ID != id || keys.Def != function.MapKey {
			continue
		}
		for _, later := range n.Columns[i+1:] {
			if values, ok := later.Expr.(*rel.Get); ok && values.Path == keypath.Any && values.Base == keys.Args[0] {
				return later.ID, &rel.Get{Span: values.Span, Base: values.Base, Key: key, Path: keypath.Key(key.Value), Type: values.Type}
			}
		}
	}
	return 0, nil
}

// resultOf gives the result of a WHEN, as the read of one key if it is an exploded value whose key the WHEN tests.
func (w *Walker) resultOf(operand rel.Expr, when rel.When) rel.Expr {
	result, isColumn := when.Result.(*rel.ColumnRef)
	tested, key, ok := w.keyTest(operand, when.Condition)
	if !isColumn || !ok {
		return when.Result
	}
	tested = w.original(tested)
	if generator, ok := w.columns[tested].node.(*rel.Generate); ok {
		if value, entry := entryOf(generator, tested, key); entry != nil && value == w.original(result.ID) {
			return entry
		}
	}
	return when.Result
}

// original follows plain copies of a column back, within one plan.
func (w *Walker) original(id rel.ColID) rel.ColID {
	for {
		source, ok := w.columns[id].expr.(*rel.ColumnRef)
		if !ok {
			return id
		}
		id = source.ID
	}
}
