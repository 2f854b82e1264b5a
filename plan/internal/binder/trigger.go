package binder

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// A trigger is a routine that is named for its table and its event. Its body reads NEW and OLD as that table,
// so where it is defined it gives the lineage of every firing. A change of rows also calls it, as CALL would,
// so that masks and permissions see what else it reads and writes.

// fireTriggers calls the triggers that some writes of a statement set off, on their own tables and on those tied to them.
func (b *binder) fireTriggers(statement ast.Statement, writes []*rel.Write) {
	if !b.site.dialect.Routines.Triggers || b.replaying || triggerRowOf(statement) != nil {
		return
	}
	for _, w := range writes {
		if w.Target == nil || w.Target.Temporary {
			continue
		}
		for _, trigger := range b.followChanges(statement, w) {
			b.fire(trigger, w.Span)
		}
	}
}

func (b *binder) fire(name string, at rel.Span) {
	triggers := b.lookup(name)
	if triggers == nil || triggers.Routine == nil {
		return
	}
	found := calleeOf(triggers)
	if found.lost {
		b.unseenBody(at, catalog.Called(triggers), "scan again")
	}
	for _, def := range found.definitions {
		b.invoke(def, at, nil)
	}
}

// triggerRowOf gives the trigger's row that a statement sets, or may set by calling the trigger's function. It is nil for any other statement.
func triggerRowOf(statement ast.Statement) *ast.Table {
	var from ast.Relation
	switch st := statement.(type) {
	case *ast.Update:
		from = st.From
	case *ast.QueryStatement:
		if block, ok := st.Query.Body.(*ast.Select); ok {
			from = block.From
		}
	}
	if table, ok := from.(*ast.Table); ok && table.TriggerRow {
		return table
	}
	return nil
}

// firingRows gives the table that NEW and OLD are read from. The rows that an
// INSERT brings are the caller's own, as those of a temporary table are.
func (b *binder) firingRows(table *catalog.Table) *catalog.Table {
	if b.site.frame == nil || b.site.frame.syntax.Kind != ast.InsertTrigger {
		return table
	}
	own := *table
	own.Temporary, own.View = true, nil
	return &own
}

// setNewRow turns the call of a trigger's function into a write of the columns of NEW that the function assigns.
func (b *binder) setNewRow(st *ast.QueryStatement, w *rel.Write) {
	row := triggerRowOf(st)
	if row == nil {
		return
	}
	call, isCall := st.Query.Body.(*ast.Select).Items[0].Expr.(*ast.Call)
	if !isCall {
		return
	}
	found, _ := b.functionFor(call)
	var columns []string
	for _, def := range found.definitions {
		columns = append(columns, def.syntax.SetsNew...)
	}
	if len(columns) == 0 {
		return
	}
	table, returned := b.table(row.Name), w.Columns[0].Values[0]
	setsAll := slices.Contains(columns, catalog.Rest)
	if setsAll {
		columns = append(columns, table.ColumnNames()...)
	}
	w.Kind, w.Target, w.Columns = rel.WriteUpdate, table, nil
	a := b.newAssigner(w)
	for _, column := range slices.Compact(slices.Sorted(slices.Values(columns))) {
		switch {
		case !setsAll:
			a.add(column, b.field(returned, call.Span, ast.Ident{Span: call.Span, Name: column}, nil), "")
		case column != catalog.Rest || table.Open: // a row of another table fills the columns by position
			a.add(column, rel.NewCall(call.Span, function.Unknown, returned), "")
		}
	}
}

// keepReadsOnly drops the target of a step that sets the firing row, since the caller's own write covers that row.
func keepReadsOnly(step *rel.Statement) {
	if triggerRowOf(step.Syntax) == nil {
		return
	}
	for _, w := range step.Writes {
		w.Kind, w.Target, w.Also = rel.WriteQuery, nil, nil
	}
}
