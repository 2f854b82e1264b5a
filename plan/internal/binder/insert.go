package binder

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// resultValues lists the columns of a query, each at the place of its select item.
func (b *binder) resultValues(at rel.Span, result *scope) []output {
	cols := result.visible()
	values := b.outputsOf(at, cols)
	for i, c := range cols {
		if column, ok := values[i].expr.(*rel.ColumnRef); ok && c.span.End > c.span.Start {
			column.Span = c.span
		}
	}
	return values
}

// resultWrite writes a query's columns under their own names.
func (b *binder) resultWrite(at rel.Span, kind rel.WriteKind, result *scope) *rel.Write {
	values := b.resultValues(at, result)
	w := &rel.Write{Span: at, Kind: kind, Input: result.node, Columns: b.written.Take(len(values))}
	exprs := b.lists.Take(len(values))
	for i, out := range values {
		exprs[i] = out.expr
		w.Columns[i] = rel.WriteColumn{Span: out.expr.Range(), Name: out.name, From: out.name, Values: exprs[i : i+1 : i+1]}
	}
	return w
}

// assigner fills the columns of a write, each once, in the order of the target's DDL.
type assigner struct {
	binder *binder
	write  *rel.Write
	// declared and assigned give the position of a name in the DDL and in write.Columns.
	declared, assigned map[string]int
}

func (b *binder) newAssigner(w *rel.Write) *assigner {
	count := len(w.Target.Columns)
	a := &assigner{b, w, make(map[string]int, count), make(map[string]int, count)}
	for i, c := range w.Target.Columns {
		a.declared[c.Name] = i
	}
	w.Columns = append(b.written.Take(len(w.Columns) + count)[:0], w.Columns...)
	return a
}

// set adds a value to a column, and returns the column until the next call.
func (a *assigner) set(name string, value rel.Expr, from string) *rel.WriteColumn {
	if i, ok := a.declared[name]; ok {
		value = a.binder.convert(value, a.write.Target.Columns[i].Type)
	}
	return a.add(name, value, from)
}

// add is like set, but does not convert the value to the column's type.
func (a *assigner) add(name string, value rel.Expr, from string) *rel.WriteColumn {
	i, ok := a.assigned[name]
	if !ok {
		i = len(a.write.Columns)
		a.assigned[name] = i
		a.write.Columns = append(a.write.Columns, rel.WriteColumn{Span: value.Range(), Name: name, From: from})
	}
	column := &a.write.Columns[i]
	column.Values = a.binder.lists.Append(column.Values, value)
	return column
}

// check reports a name that the target is known not to have.
func (a *assigner) check(at rel.Span, name string) {
	if _, ok := a.declared[name]; !ok && !a.write.Target.Open && name != catalog.Rest {
		a.binder.missingInTarget(at, name, a.write.Target)
	}
}

func (a *assigner) finish() {
	position := func(c rel.WriteColumn) int {
		if i, ok := a.declared[c.Name]; ok && !a.write.Target.Open {
			return i
		}
		return len(a.declared)
	}
	slices.SortStableFunc(a.write.Columns, func(x, y rel.WriteColumn) int { return position(x) - position(y) })
	a.binder.write(a.write)
}

func (b *binder) insert(st *ast.Insert, e *env) {
	b.inserting = true
	for _, arm := range st.Arms {
		at := arm.Span
		if len(st.Arms) == 1 {
			at = st.Span
		}
		result := b.query(arm.Query, e)
		if arm.Table == nil {
			w := b.resultWrite(at, rel.WriteDirectory, result)
			w.Overwrite = arm.Overwrite
			b.writeFiles(w, arm.Directory, arm.Layout)
			continue
		}
		a := b.newAssigner(&rel.Write{
			Span: at, Kind: rel.WriteInsert, Target: b.table(*arm.Table), Guessed: arm.Table.Guessed,
			Overwrite: arm.Overwrite, Input: result.node,
			Upserts: arm.Replaces || arm.ReplaceWhere != nil || len(arm.OnDuplicate) > 0,
		})
		a.insert(arm, b.resultValues(at, result), e)
		if arm.ReplaceWhere != nil || len(arm.OnDuplicate) > 0 {
			a.upsert(arm, result, e)
		}
		if b.replacesAll(arm, a.write.Target) {
			b.empties(a.write.Target)
		}
		a.finish()
	}
}

// replacesAll reports whether an INSERT surely leaves none of a table's rows, as it may not in a partitioned table or a branch.
func (b *binder) replacesAll(arm *ast.InsertArm, target *catalog.Table) bool {
	partitioned := slices.ContainsFunc(target.Columns, func(c catalog.Column) bool { return c.Partition })
	return arm.Overwrite && arm.ReplaceWhere == nil && arm.Partition == nil && !partitioned &&
		(target.Kind != catalog.Undeclared || b.site.dialect.Binding.NamesPartitions) && catalog.ParseName(target.Name).Table == arm.Table.Name
}

func (a *assigner) insert(arm *ast.InsertArm, values []output, e *env) {
	var dynamic []ast.Ident
	static := map[string]bool{}
	unnamed := false // as in PARTITION (${spec})
	for _, p := range arm.Partition {
		if p.Value == nil && strings.HasPrefix(p.Column.Name, "${") {
			unnamed = true
			continue
		}
		a.check(p.Column.Span, p.Column.Name)
		if p.Value == nil {
			dynamic = append(dynamic, p.Column)
		} else {
			static[p.Column.Name] = true
		}
	}
	switch target := a.write.Target; {
	case len(values) == 0: // VALUES ()
	case arm.ByName:
		for _, out := range values {
			if !arm.Evolves {
				a.check(out.expr.Range(), out.name)
			}
			a.set(out.name, out.expr, out.name)
		}
	case slices.ContainsFunc(arm.Columns, isSpliced):
		a.inAnyOrder(arm.Table.Span, withDynamic(writable(target, static), dynamic), values)
	case len(arm.Columns) > 0:
		for _, name := range arm.Columns {
			a.check(name.Span, name.Name)
		}
		targets := slices.DeleteFunc(namedTargets(arm.Columns), func(o output) bool { return static[o.name] })
		a.byPosition(arm.Table.Span, withDynamic(targets, dynamic), values)
	case target.Open:
		a.byGuess(dynamic, values)
	default:
		a.write.Positional = true
		targetsIn := func(shape *catalog.Table) []output {
			return withDynamic(a.positions(shape, static, unnamed, arm.Evolves, values), dynamic)
		}
		if len(target.Others) == 0 {
			a.byPosition(arm.Table.Span, targetsIn(target), values)
			break
		}
		var lists [][]output
		for _, shape := range target.Shapes() {
			lists = append(lists, targetsIn(shape))
		}
		a.byAnyShape(arm.Table.Span, lists, values)
	}
	a.staticPartitions(arm.Partition, e)
}

// positions lists the columns that an INSERT without a column list fills. unnamed is true if a variable hides its partitions' names.
func (a *assigner) positions(target *catalog.Table, static map[string]bool, unnamed, evolves bool, values []output) []output {
	targets := a.binder.outputLists.Take(len(target.Columns))[:0]
	unfilled := len(target.Columns) - len(static) - len(values)
	for _, c := range target.Columns {
		switch {
		case static[c.Name], c.Virtual:
		case unfilled > 0 && strings.HasPrefix(c.Name, "_hoodie_"): // Hudi fills its own
			unfilled--
		case unfilled > 0 && c.Evolved:
			unfilled--
		case unnamed && c.Partition && unfilled > 0: // static partitions come before dynamic ones
			unfilled--
		default:
			targets = append(targets, output{name: c.Name})
		}
	}
	if a.binder.site.dialect.Binding.ShortLists && unfilled > 0 && !slices.ContainsFunc(values, isRest) {
		targets = targets[:len(values)]
	}
	for _, out := range values[min(len(targets), len(values)):] {
		if evolves && !out.rest {
			targets = append(targets, output{name: out.name})
		}
	}
	return targets
}

func (a *assigner) staticPartitions(partition []ast.PartitionValue, e *env) {
	for _, p := range partition {
		a.write.Partitions = append(a.write.Partitions, p.Column.Name)
		if p.Value != nil {
			a.add(p.Column.Name, a.binder.expr(p.Value, e.enter(&scope{})), "").Static = true
		}
	}
}

// withDynamic appends the dynamic partition columns that are not among the targets yet.
func withDynamic(targets []output, dynamic []ast.Ident) []output {
	for _, name := range dynamic {
		if !slices.ContainsFunc(targets, func(o output) bool { return o.name == name.Name }) {
			targets = append(targets, output{name: name.Name})
		}
	}
	return targets
}

func (a *assigner) byPosition(at rel.Span, targets, values []output) {
	fitted, ok := align(targets, values)
	if a.binder.splicedItems && len(values) < len(targets) { // the variable stands for several values
		a.inAnyOrder(at, targets, values)
		return
	}
	exact := !slices.ContainsFunc(values, isRest)
	for i, value := range fitted {
		if value != nil && exact {
			a.set(targets[i].name, value, values[i].name)
		} else if value != nil {
			a.set(targets[i].name, value, "")
		}
	}
	if ok {
		return
	}
	a.binder.wrongCount(at, a.write.Target.Name, len(targets), len(values))
	// The DDL may be out of date, so the values left over must not vanish.
	for _, out := range values[min(len(targets), len(values)):] {
		a.set(out.name, anyOf(out.expr.Range(), []output{out}), out.name).Guessed = true
	}
}

// writable lists the columns that an INSERT may give a value.
func writable(target *catalog.Table, static map[string]bool) (columns []output) {
	for _, c := range target.Columns {
		if !static[c.Name] && !c.Virtual {
			columns = append(columns, output{name: c.Name})
		}
	}
	if target.Open {
		columns = append(columns, output{name: catalog.Rest, rest: true})
	}
	return columns
}

// inAnyOrder is for an INSERT in which a variable hides the positions, so that each target may take any value.
func (a *assigner) inAnyOrder(at rel.Span, targets, values []output) {
	guess := anyOf(at, values)
	for _, target := range targets {
		a.set(target.name, guess, "")
	}
}

// byGuess writes to a table without DDL: the last values are its dynamic
// partitions, and the others keep the names that the query gave them.
func (a *assigner) byGuess(dynamic []ast.Ident, values []output) {
	fitted, _ := align(withDynamic([]output{{rest: true}}, dynamic), values)
	for range dynamic {
		if last := len(values) - 1; last >= 0 && !values[last].rest {
			values = values[:last]
		}
	}
	for _, out := range values {
		a.set(out.name, out.expr, out.name).Guessed = true
		a.write.Order = append(a.write.Order, out.name)
	}
	for i, name := range dynamic {
		if i+1 < len(fitted) && fitted[i+1] != nil {
			a.set(name.Name, fitted[i+1], "")
		}
	}
}

// upsert binds the parts of an INSERT that read the target's present rows.
func (a *assigner) upsert(arm *ast.InsertArm, result *scope, e *env) {
	b, w := a.binder, a.write
	present := b.impliedRead(arm.Table.Span, w.Target)
	w.Input = &rel.Join{Span: arm.Table.Span, Kind: ast.Left, Left: w.Input, Right: present.node}
	if arm.Alias != "" && len(present.cols) > 0 {
		present.cols[0].from.name = arm.Alias
	}
	if result.under != nil && arm.NewRow == "" {
		e = e.enter(result.under)
	}
	e = e.enter(present)
	b.inserted, b.newRow = map[string]rel.Expr{}, arm.NewRow
	for _, column := range w.Columns {
		b.inserted[column.Name] = column.Values[0]
	}
	if arm.ReplaceWhere != nil {
		w.Conditions = append(w.Conditions, b.expr(arm.ReplaceWhere, e))
	}
	for _, assignment := range arm.OnDuplicate {
		if arm.NewRow != "" {
			a.setPath(assignment.Column.Parts, b.value(assignment.Value, e))
			continue
		}
		name := assignment.Column.Parts[len(assignment.Column.Parts)-1]
		a.check(name.Span, name.Name)
		a.set(name.Name, b.value(assignment.Value, e), "")
	}
	b.inserted, b.newRow = nil, ""
}

// insertedValue binds MySQL's VALUES(column). It returns nil outside an upsert.
func (b *binder) insertedValue(x *ast.Call) rel.Expr {
	if b.inserted == nil {
		return nil
	}
	if value, ok := b.inserted[nameOf(x.Args[0])]; ok {
		return value
	}
	if rest, ok := b.inserted[catalog.Rest]; ok {
		return anyOf(x.Span, []output{{expr: rest}})
	}
	return null(x.Span)
}
