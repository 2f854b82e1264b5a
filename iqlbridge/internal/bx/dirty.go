package bx

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlpart"
)

// watchSource notes the keys that a row takes part in, before it changes and
// after. Before an insert or an update, that includes any row that it may replace.
func (v *viewCompiler) watchSource(table *Table) watch {
	var queries []func(row string) string
	rescan := false
	for _, w := range v.writes {
		if w.node.source == table {
			queries = append(queries, func(row string) string { return v.keysWritten(w, row) })
		}
	}
	for _, check := range v.checks {
		rescan = rescan || slices.Contains(check.rescans, table)
		for _, t := range where(check.tracked, func(t *tracker) bool { return t.reference.table == table }) {
			queries = append(queries, func(row string) string { return v.keysTracked(check, t, row) })
		}
	}
	note := func(rows []string) []string {
		return slices.Concat(each(rows, func(row string) []string {
			return each(queries, func(query func(string) string) string { return "INSERT INTO " + v.dirty + " " + query(row) })
		})...)
	}
	w := watch{
		name: shortName("bx", v.Name(), table.Name(), "source"), table: v.name(table), lock: v.lock(),
		before:    func(e event) []string { return note(e.rows) },
		after:     func(e event) []string { return note(where(e.rows, func(row string) bool { return row == "NEW" })) },
		finish:    []string{v.call(v.helper("settle"), settleParameters, "SELECT 1 WHERE "+v.idle(v.Name()))},
		truncated: v.differingKeys(),
	}
	if rescan {
		w.before, w.after, w.truncated, w.finish = nothing, nothing, nil, append(v.differingKeys(), w.finish...)
	}
	return w
}

// differingKeys compares the whole view with its query.
func (v *viewCompiler) differingKeys() []string {
	stored, derived := "SELECT "+columnList(v.Columns)+" FROM "+v.stored, v.allRows()
	key := columnList(v.Key)
	insert := "INSERT INTO " + v.dirty + " SELECT " + key + " FROM "
	return []string{
		insert + nested(stored+" EXCEPT "+derived, "bx_gone"),
		insert + nested(derived+" EXCEPT "+stored, "bx_new"),
		insert + nested(derived, "bx_all") + " GROUP BY " + key + " HAVING count(*) > 1",
	}
}

// isRow is the condition that a reference stands at the stored row which has the key of OLD or NEW.
func (v *viewCompiler) isRow(relation string, table *Table, row string) string {
	columns, equal := table.Key, v.sameKey
	if columns == nil {
		columns, equal = table.Columns, v.same
	}
	return joined(columns, " AND ", func(column *Column) string { return equal(field(relation, column), field(row, column)) })
}

func (v *viewCompiler) keyList(n *Node, value func(*Column) string) string {
	return joined(v.Key, ", ", func(column *Column) string {
		if !n.holds(column) {
			return n.fixed(column).sql()
		}
		return value(column)
	})
}

func (v *viewCompiler) keysWritten(w *write, row string) string {
	n := w.node
	return "SELECT " + v.keyList(n, func(column *Column) string { return field("bx_source", n.attribute[column]) }) +
		" FROM " + v.name(n.source) + " AS bx_source WHERE " + v.isRow("bx_source", n.source, row)
}

func (v *viewCompiler) keysTracked(check *Node, t *tracker, row string) string {
	bracketed := func(span source.Span) string { return "(" + v.sql(span) + ")" }
	reaches := v.isRow(sqlpart.Quote(t.reference.alias), t.reference.table, row)
	var rest string
	for _, b := range slices.Backward(t.blocks) {
		rest = " FROM " + v.sql(b.from) + whereClause(append(each(b.conditions, bracketed), reaches))
		reaches = exists("SELECT 1" + rest)
		if b.in != nil {
			reaches = bracketed(b.in.left) + " IN (SELECT " + v.sql(b.in.item) + rest + ")"
		}
	}
	return "SELECT " + v.keyList(check, func(column *Column) string {
		if out := t.keys[column]; out.expr == nil {
			return field(sqlpart.Quote(out.star.alias), out.column)
		}
		return v.sql(t.keys[column].expr.Range())
	}) + rest
}

// lookups lists the columns by which the tracker and its CHECK find rows.
func (t *tracker) lookups(key []*Column) []*Column {
	columns := slices.Concat(each(t.blocks, func(b block) []*Column { return b.joins })...)
	for _, keyColumn := range key {
		if ref, ok := t.keys[keyColumn].expr.(*ast.ColumnRef); ok && len(t.blocks) == 1 {
			if _, column := resolve(ref, []reference{t.reference}); column != nil {
				columns = append(columns, column)
			}
		}
	}
	return columns
}
