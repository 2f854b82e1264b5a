package binder

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// affectedRows binds the part of an UPDATE or DELETE that picks the rows.
func (b *binder) affectedRows(from ast.Relation, where ast.Expr, order *ast.Ordering, e *env) *scope {
	b.rowsFrom, b.rowsWhere = from, where
	return b.ordered(b.where(b.from(from, from.Range(), e), where, e), order, e)
}

// tablesOf lists the tables and views of a scope, in order.
func tablesOf(s *scope) []*qualifier {
	var tables []*qualifier
	for _, c := range s.cols {
		if c.from != nil && c.from.table != nil && !slices.Contains(tables, c.from) {
			tables = append(tables, c.from)
		}
	}
	return tables
}

func (b *binder) writeTo(target *qualifier, at rel.Span, kind rel.WriteKind, input rel.Node) *rel.Write {
	return &rel.Write{Span: at, Kind: kind, Target: target.table, Guessed: target.scan != nil && target.scan.Guessed, Input: input}
}

func (b *binder) update(st *ast.Update, outer *env) {
	rows := b.affectedRows(st.From, st.Where, &st.Ordering, outer)
	tables := tablesOf(rows)
	if len(tables) == 0 {
		b.fail(st.Span, source.CodeUnsupported, "this UPDATE names no table to change")
	}
	if st.OnlyFirst {
		tables = tables[:1]
	}
	k, e := b.newBlock(rows, outer)
	if b.site.dialect.Binding.AssignmentsInOrder && len(tables) == 1 {
		e.aliases = aliasFirst
	}
	assigners := map[*qualifier]*assigner{}
	for _, set := range st.Set {
		before := b.exprCount
		value := b.value(set.Value, e)
		for _, target := range b.assignmentTargets(set.Column, rows, tables) {
			if assigners[target.table] == nil {
				assigners[target.table] = b.newAssigner(b.writeTo(target.table, st.Span, rel.WriteUpdate, nil))
			}
			assigners[target.table].setPath(target.path, value)
			if len(target.path) == 1 && b.exprCount-before <= maxSharedSize {
				b.addItem(k, set.Span, output{name: target.path[0].Name, expr: value}, b.exprCount-before)
			}
		}
	}
	input := b.operators(k, st.Span)
	for _, table := range tables {
		if a := assigners[table]; a != nil {
			a.write.Input = input
			a.finish()
		}
	}
}

// assignmentTarget is a column, and any fields within it, of one table of an UPDATE.
type assignmentTarget struct {
	table *qualifier
	path  []ast.Ident
}

// assignmentTargets finds the table that an assignment writes, or each that it may.
func (b *binder) assignmentTargets(name *ast.ColumnRef, rows *scope, tables []*qualifier) []assignmentTarget {
	for n := min(len(name.Parts)-1, 3); n >= 1; n-- {
		for _, table := range tables {
			if table.matches(name.Parts[:n]) {
				return []assignmentTarget{{table, name.Parts[n:]}}
			}
		}
	}
	var known, open []assignmentTarget
	var candidates []column
	for _, table := range tables {
		if table.table.Column(name.Parts[0].Name) >= 0 {
			known = append(known, assignmentTarget{table, name.Parts})
		} else if table.table.Open {
			open, candidates = append(open, assignmentTarget{table, name.Parts}), append(candidates, column{from: table, rest: true})
		}
	}
	switch {
	case len(known) > 0:
		return known
	case len(open) == 0:
		return []assignmentTarget{{tablesOf(rows)[0], name.Parts}}
	case len(open) > 1:
		b.ambiguousColumn(name.Span, name.Parts[0].Name, candidates)
	}
	return open
}

// setPath assigns a column, or a field within one.
func (a *assigner) setPath(path []ast.Ident, value rel.Expr) {
	a.check(path[0].Span, path[0].Name)
	if len(path) == 1 {
		a.set(path[0].Name, value, "")
		return
	}
	for _, field := range slices.Backward(path[1:]) {
		value = rel.NewCall(value.Range(), function.NamedStruct, text(field.Span, field.Name), value)
	}
	a.add(path[0].Name, value, "")
}

func (b *binder) delete(st *ast.Delete, outer *env) {
	if table, ok := st.From.(*ast.Table); ok && (st.Truncate || st.Where == nil && st.Limit == nil) {
		target := b.table(table.Name)
		if !st.Partial && catalog.ParseName(target.Name).Table == table.Name.Name {
			b.empties(target)
		}
		b.write(&rel.Write{Span: st.Span, Kind: rel.WriteDelete, Target: target, Guessed: table.Name.Guessed})
		return
	}
	rows := b.affectedRows(st.From, st.Where, &st.Ordering, outer)
	before := len(b.out.Writes)
	for i, table := range tablesOf(rows) {
		named := slices.ContainsFunc(st.Targets, func(name ast.TableName) bool { return name.Name == table.name })
		if named || i == 0 && len(st.Targets) == 0 {
			b.write(b.writeTo(table, st.Span, rel.WriteDelete, rows.node))
		}
	}
	if len(b.out.Writes) == before {
		b.fail(st.Span, source.CodeSyntax, "the table to delete from is not in the FROM clause")
	}
}

func (b *binder) merge(st *ast.Merge, outer *env) {
	target, incoming := b.tableRef(st.Target, outer), b.from(st.Source, st.Span, outer)
	tables := tablesOf(target)
	if len(tables) == 0 {
		b.fail(st.Target.Span, source.CodeUnsupported, "the target of this MERGE is not a table")
	}
	join := &rel.Join{Span: st.On.Range(), Kind: mergeJoinKind(st.Clauses), Left: target.node, Right: incoming.node}
	both := &scope{node: join, cols: slices.Concat(target.cols, incoming.cols)}
	join.On = b.expr(st.On, outer.enter(both))

	a := b.newAssigner(b.writeTo(tables[0], st.Span, rel.WriteMerge, join))
	for _, clause := range st.Clauses {
		e := outer.enter(both)
		switch clause.Match {
		case ast.NotMatched:
			e = e.enter(incoming)
		case ast.NotMatchedBySource:
			e = e.enter(target)
		}
		if clause.Condition != nil {
			a.write.Conditions = append(a.write.Conditions, b.expr(clause.Condition, e))
		}
		switch {
		case clause.Star:
			a.mergeAll(clause, incoming, st.Evolves)
		case clause.Row:
			a.insert(&ast.InsertArm{Table: &ast.TableName{Span: clause.Span}, Columns: clause.Columns}, b.outputsOf(clause.Span, incoming.visible()), e)
		case clause.Action == ast.MergeInsert:
			a.mergeInsert(clause, e)
		}
		for _, set := range clause.Set {
			a.setPath(b.assignmentTargets(set.Column, target, tables)[0].path, b.value(set.Value, e))
		}
	}
	a.finish()
}

func mergeJoinKind(clauses []ast.MergeClause) ast.JoinKind {
	has := func(match ast.MergeMatch) bool {
		return slices.ContainsFunc(clauses, func(c ast.MergeClause) bool { return c.Match == match })
	}
	switch {
	case has(ast.NotMatched) && has(ast.NotMatchedBySource):
		return ast.Full
	case has(ast.NotMatched):
		return ast.Right
	case has(ast.NotMatchedBySource):
		return ast.Left
	}
	return ast.Inner
}

// mergeAll binds UPDATE SET * or INSERT *, which go by name.
func (a *assigner) mergeAll(clause ast.MergeClause, incoming *scope, evolves bool) {
	at := clause.Span
	isLeftOut := func(name string) bool {
		return slices.ContainsFunc(clause.Except, func(c *ast.ColumnRef) bool { return nameOf(c) == name })
	}
	if a.write.Target.Open || evolves {
		for _, out := range a.binder.outputsOf(at, incoming.visible()) {
			if !isLeftOut(out.name) {
				a.set(out.name, out.expr, out.name)
			}
		}
		return
	}
	for _, c := range a.write.Target.Columns {
		name := &ast.ColumnRef{Span: at, Parts: []ast.Ident{{Span: at, Name: c.Name}}}
		isHudis := a.binder.site.dialect.Binding.HiddenColumns[c.Name] != nil
		if !isLeftOut(c.Name) && !isHudis {
			a.set(c.Name, a.binder.columnRef(name, &env{scope: incoming}), c.Name)
		}
	}
}

func (a *assigner) mergeInsert(clause ast.MergeClause, e *env) {
	values := make([]output, len(clause.Values))
	for i, x := range clause.Values {
		values[i] = output{name: a.binder.itemName(ast.SelectItem{Span: x.Range(), Expr: x}, i), expr: a.binder.value(x, e)}
	}
	name := ast.TableName{Span: clause.Span}
	a.insert(&ast.InsertArm{Table: &name, Columns: clause.Columns}, values, e)
}
