package binder

import (
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file follows a change of rows along ties: to partitions and their parents, to a table's other names, and through foreign keys.

// rowChange is what happens to the rows of one table.
type rowChange struct {
	table string
	event ast.RoutineKind
	// columns are those that an update sets. From is the written column whose value one takes, or "".
	columns []rel.AlsoColumn
	// along is the kind of tie that it has come by, if tied is true. cascaded is true if a foreign key lies anywhere on its way.
	along          catalog.TieKind
	tied, cascaded bool
	// moves is true for one half of a row's move between partitions.
	moves bool
}

// changeWalk follows the changes of one write.
type changeWalk struct {
	*binder
	write *rel.Write
	// truncate is nil unless the statement is a TRUNCATE.
	truncate *ast.Delete
	seen     map[string]bool
	triggers []string
}

// followChanges notes the cascades of a write, and lists the names of all the triggers that it may set off.
func (b *binder) followChanges(statement ast.Statement, w *rel.Write) []string {
	walk := &changeWalk{binder: b, write: w, seen: map[string]bool{}}
	if st, ok := statement.(*ast.Delete); ok && st.Truncate {
		walk.truncate = st
	}
	updated := updatedColumns(statement, w)
	own := rel.Also{Table: w.Target.Name}
	for _, name := range updated {
		own.Columns = append(own.Columns, rel.AlsoColumn{From: name, To: name})
	}
	for _, target := range append([]rel.Also{own}, w.Also...) {
		columns := slices.DeleteFunc(slices.Clone(target.Columns), func(c rel.AlsoColumn) bool { return !slices.Contains(updated, c.From) })
		for _, event := range eventsOf(statement, w) {
			walk.visit(rowChange{table: target.Table, event: event, columns: columns})
		}
	}
	return walk.triggers
}

func eventsOf(statement ast.Statement, w *rel.Write) (events []ast.RoutineKind) {
	insert, _ := statement.(*ast.Insert)
	merge, _ := statement.(*ast.Merge)
	switch {
	case w.Kind == rel.WriteUpdate:
		return []ast.RoutineKind{ast.UpdateTrigger}
	case w.Kind == rel.WriteDelete:
		return []ast.RoutineKind{ast.DeleteTrigger}
	case w.Kind != rel.WriteInsert && w.Kind != rel.WriteLoad && w.Kind != rel.WriteMerge:
		return nil
	case insert != nil && len(insert.Arms[0].OnDuplicate) > 0:
		return []ast.RoutineKind{ast.InsertTrigger, ast.UpdateTrigger}
	case merge != nil:
		for _, clause := range merge.Clauses {
			events = append(events, mergeEvents[clause.Action])
		}
		return events
	case w.Upserts, w.Overwrite:
		return []ast.RoutineKind{ast.InsertTrigger, ast.UpdateTrigger, ast.DeleteTrigger}
	default:
		return []ast.RoutineKind{ast.InsertTrigger}
	}
}

var mergeEvents = map[ast.MergeAction]ast.RoutineKind{
	ast.MergeInsert: ast.InsertTrigger,
	ast.MergeUpdate: ast.UpdateTrigger,
	ast.MergeDelete: ast.DeleteTrigger,
}

// updatedColumns lists the columns that a write sets in rows which are there already.
func updatedColumns(statement ast.Statement, w *rel.Write) (names []string) {
	var set []ast.Assignment
	switch st := statement.(type) {
	case *ast.Insert:
		set = st.Arms[0].OnDuplicate
	case *ast.Merge:
		for _, clause := range st.Clauses {
			set = append(set, clause.Set...)
		}
	}
	for _, column := range w.Columns {
		assigns := func(a ast.Assignment) bool {
			return slices.ContainsFunc(a.Column.Parts, func(part ast.Ident) bool { return part.Name == column.Name })
		}
		if w.Kind == rel.WriteUpdate || slices.ContainsFunc(set, assigns) {
			names = append(names, column.Name)
		}
	}
	return names
}

func (w *changeWalk) visit(change rowChange) {
	key := fmt.Sprint(change)
	if w.seen[key] {
		return
	}
	w.seen[key] = true
	if change.cameBy(catalog.ReferredToBy) || change.cascaded && !change.moves && change.cameBy(catalog.RenamedTo) {
		w.noteCascade(change)
	}
	w.noteTrigger(change)
	for _, tie := range w.tiesOf(change.table) {
		next, goesOn := change, change.follows(tie.Kind)
		if tie.Kind == catalog.PartitionedInto && goesOn && change.event == ast.UpdateTrigger {
			w.noteMove(change)
		}
		if tie.Kind == catalog.ReferredToBy {
			next, goesOn = w.throughKey(change, tie.Key)
		}
		if goesOn {
			next.table, next.along, next.tied = tie.Table, tie.Kind, true
			w.visit(next)
		}
	}
}

func (c rowChange) cameBy(kind catalog.TieKind) bool { return c.tied && c.along == kind }

// follows reports whether the same change holds for the table at the other end of a tie.
func (c rowChange) follows(kind catalog.TieKind) bool {
	switch kind {
	case catalog.PartitionedInto: // a change of one partition leaves its siblings alone
		return !c.cameBy(catalog.PartitionOf)
	case catalog.InheritedBy:
		return c.event != ast.InsertTrigger
	case catalog.HeirOf:
		return false
	case catalog.RenamedTo: // a tie may know a table by an old name, but a statement cannot
		return c.tied && !c.cameBy(catalog.RenamedFrom)
	}
	return true
}

// throughKey gives the change that a foreign key makes of its parent's, and false if it makes none.
func (w *changeWalk) throughKey(parent rowChange, key ast.ForeignKey) (rowChange, bool) {
	child := rowChange{event: parent.event, cascaded: true}
	action := key.OnDelete
	switch {
	case w.truncate != nil:
		return child, w.truncate.Cascade
	case parent.event == ast.InsertTrigger, parent.moves:
		return child, false
	case parent.event == ast.UpdateTrigger:
		action = key.OnUpdate
		child.columns = w.referringColumns(parent, key)
		if child.columns == nil {
			return child, false
		}
	}
	if action == ast.SetConstant {
		child.event, child.columns = ast.UpdateTrigger, nil
		for _, column := range key.Columns {
			child.columns = append(child.columns, rel.AlsoColumn{To: column})
		}
	}
	return child, action != ast.Restrict
}

// referringColumns lists the columns of a foreign key that refer to those which an update sets.
func (w *changeWalk) referringColumns(parent rowChange, key ast.ForeignKey) (columns []rel.AlsoColumn) {
	table := w.lookup(parent.table)
	keys := key.ParentColumns
	if len(keys) == 0 && table != nil && len(table.Keys) > 0 {
		keys = table.Keys[0]
	}
	// If the key is not known, or a column of it has since been renamed, it may be any.
	known := len(keys) == len(key.Columns) && (table == nil || table.Open || !slices.ContainsFunc(keys, func(name string) bool { return table.Column(name) < 0 }))
	for i, column := range key.Columns {
		for _, set := range parent.columns {
			if pair := (rel.AlsoColumn{From: set.From, To: column}); (!known || set.To == keys[i]) && !slices.Contains(columns, pair) {
				columns = append(columns, pair)
			}
		}
	}
	return columns
}

// noteMove notes the triggers of a row that an update moves from one partition of a table to another.
// That is no DELETE to foreign keys.
func (w *changeWalk) noteMove(update rowChange) {
	for _, event := range []ast.RoutineKind{ast.DeleteTrigger, ast.InsertTrigger} {
		w.visit(rowChange{table: update.table, event: event, along: catalog.PartitionedInto, tied: true, cascaded: update.cascaded, moves: true})
	}
}

func (w *changeWalk) noteTrigger(change rowChange) {
	name := catalog.RoutineName(change.table, change.event)
	if !w.seen[name] && (!change.cascaded || w.site.dialect.Routines.CascadesFire) {
		w.seen[name], w.triggers = true, append(w.triggers, name)
	}
}

// noteCascade records what a foreign key changes, and sends the values of a new key on to the columns that refer to it.
func (w *changeWalk) noteCascade(change rowChange) {
	cascade, values := rel.Cascade{Table: change.table}, rel.Also{Table: change.table}
	for _, column := range change.columns {
		cascade.Columns = append(cascade.Columns, column.To)
		if column.From != "" {
			values.Columns = append(values.Columns, column)
		}
	}
	w.out.Cascades = append(w.out.Cascades, cascade)
	if values.Columns != nil {
		w.write.Also = append(w.write.Also, values)
	}
}
