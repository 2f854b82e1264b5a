package binder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// match is what a dotted name means in one scope: the columns that its first
// `used` parts may be. Any further parts are fields.
type match struct {
	cols []column
	used int
}

// columnRef resolves a name, or reports it and returns Unknown.
func (b *binder) columnRef(name *ast.ColumnRef, e *env) rel.Expr {
	if found := b.timeWindow(name, e); found != nil {
		return found
	}
	if b.site.routine != nil {
		if found := b.routineParameter(name, e); found != nil {
			return found
		}
	}
	if found := b.standardName(name, e); found != nil {
		return found
	}
	if found := b.laterAlias(name, e); found != nil {
		return found
	}
	if found := b.resolve(name, e); found != nil {
		return found
	}
	if def := b.site.dialect.Binding.HiddenColumns[nameOf(name)]; def != nil {
		call := rel.NewCall(name.Span, def)
		call.Name = nameOf(name)
		return b.noteCall(call)
	}
	if found := b.implicitName(name, e); found != nil {
		return found
	}
	return b.unknownColumn(name, e)
}

// filterEnv gives the environment of a WHERE or an ON.
func (b *binder) filterEnv(input *scope, outer *env) *env {
	e := outer.enter(input)
	e.laterItems = b.selected
	return e
}

// laterAlias binds a name in a filter that is the alias of a select item, unless a column is known to have it. It returns nil for any other.
func (b *binder) laterAlias(name *ast.ColumnRef, e *env) rel.Expr {
	if len(name.Parts) != 1 || e.laterItems == nil || len(e.scope.lookup(name.Parts, nil).cols) > 0 {
		return nil
	}
	at := slices.IndexFunc(e.laterItems, func(it ast.SelectItem) bool { return len(it.Aliases) == 1 && it.Aliases[0].Name == name.Parts[0].Name })
	if at < 0 {
		return nil
	}
	before, earlier := b.exprCount, *e
	earlier.laterItems = e.laterItems[:at]
	value := b.value(e.laterItems[at].Expr, &earlier)
	if b.exprCount-before > maxCallSize {
		b.fail(name.Span, source.CodeLimit, fmt.Sprintf("with its aliases written out, this name has more than %d parts", maxCallSize))
	}
	isAggregate := func(part rel.Expr) bool { c, ok := part.(*rel.Call); return ok && c.Aggregate }
	switch open := e.scope.open(); {
	case len(open) > 0 && (b.readsName(value, name.Parts[0].Name) || rel.Contains(value, isAggregate)):
		return nil
	case len(open) > 0:
		value = b.aliasOrColumn(name, value, open)
	}
	b.noteAliasUse(name.Span, e.laterItems[at].Span)
	return value
}

// aliasOrColumn is for a name that is an alias unless a table without DDL has such a column.
func (b *binder) aliasOrColumn(name *ast.ColumnRef, value rel.Expr, open []column) rel.Expr {
	first := name.Parts[0].Name
	guess := &rel.OneOf{Span: name.Span, Choices: []rel.Expr{value}}
	for _, c := range open {
		guess.Choices = append(guess.Choices, b.read(name.Span, c, first))
	}
	b.ambiguousColumn(name.Span, first, append([]column{{from: &qualifier{name: "the select list"}}}, open...))
	return guess
}

// resolve searches the scopes from the inside out. A known column beats the
// open tables beside it, since the engine would reject the name if both had it;
// it does not beat those of an inner query, which would hide it.
func (b *binder) resolve(name *ast.ColumnRef, e *env) rel.Expr {
	if special := b.pseudoColumn(name, e); special != nil {
		return special
	}
	var open []column
	var buffer [2]column
	for level := e; level != nil; level = level.parent {
		m := level.scope.lookup(name.Parts, buffer[:0])
		if alias := b.alias(name, level, m); alias != nil {
			return alias
		}
		for s := level.scope; len(m.cols) == 0 && len(s.open()) == 0 && s.under != nil && level.aliases == aliasFirst; {
			s = s.under
			m = s.lookup(name.Parts, buffer[:0])
		}
		if len(m.cols) > 0 && !b.namesOuterRelation(name, m, level) {
			if m.used == 1 {
				m.cols = append(m.cols, open...)
			}
			return b.choose(name, m, e)
		}
		if open == nil {
			open = slices.DeleteFunc(slices.Clone(level.scope.open()), func(c column) bool { return c.hidden })
			if len(open) == 0 {
				open = nil
			}
		}
	}
	if builtin := b.builtinValue(name); builtin != nil || open == nil || len(name.Parts) > 1 && e.knowsRelation(name.Parts[0]) {
		return builtin
	}
	// The engine would reject the name if a second table had it too.
	if sure := slices.IndexFunc(open, func(c column) bool { return c.from != nil && c.from.surelyHas[name.Parts[0].Name] }); sure >= 0 {
		open = open[sure : sure+1]
	}
	return b.choose(name, match{open, 1}, e)
}

// namesOuterRelation reports whether dept.id, which seems to be a field of a
// column dept that has no fields, is a column of an outer query's table dept.
func (b *binder) namesOuterRelation(name *ast.ColumnRef, m match, level *env) bool {
	if m.used > 1 || len(name.Parts) == 1 || !level.parent.knowsRelation(name.Parts[0]) {
		return false
	}
	return !b.typeOf(ref(name.Span, m.cols[0].id)).Complex()
}

// lookup finds the known columns that a name may be, or the open relations that its qualifier names.
func (s *scope) lookup(parts []ast.Ident, found []column) match {
	var positions [4]int32
	for used := min(len(parts), 4); used >= 1; used-- {
		for _, i := range s.named(parts[used-1].Name, positions[:0]) {
			c := &s.cols[i]
			reachable := used == 1 && !c.hidden || used > 1 && c.from.matches(parts[:used-1])
			if reachable && !c.rest && (len(found) == 0 || found[0].copies != c.copies) {
				found = append(found, *c)
			}
		}
		if len(found) == 0 && used > 1 {
			for _, c := range s.open() {
				if c.from.matches(parts[:used-1]) {
					found = append(found, c)
				}
			}
		}
		if len(found) > 0 {
			return match{found, used}
		}
	}
	return match{}
}

// knowsRelation reports whether any scope in reach has a relation of that name.
func (e *env) knowsRelation(name ast.Ident) bool {
	for ; e != nil; e = e.parent {
		if slices.ContainsFunc(e.scope.cols, func(c column) bool { return c.from != nil && c.from.name == name.Name }) {
			return true
		}
	}
	return false
}

// hasColumns reports whether any scope in reach has a column.
func (e *env) hasColumns() bool {
	for ; e != nil; e = e.parent {
		if len(e.scope.cols) > 0 {
			return true
		}
	}
	return false
}

// choose makes the expression for a match, with a warning if it has several columns.
func (b *binder) choose(name *ast.ColumnRef, m match, e *env) rel.Expr {
	at := name.Span
	if m.used < len(name.Parts) {
		at.End = max(at.Start, name.Parts[m.used-1].End)
	}
	wanted, fields := name.Parts[m.used-1].Name, name.Parts[m.used:]
	b.noteQualifier(name.Parts[:m.used-1], m.cols[0].from)
	if len(m.cols) == 1 {
		if c := m.cols[0]; c.rest && c.from != nil && (m.used > 1 || !e.parent.hasColumns() && e.block == nil && e.laterItems == nil) {
			put(&c.from.surelyHas, wanted, true)
		}
		return b.fields(b.read(at, m.cols[0], wanted), name.Span, fields, e)
	}
	guess := &rel.OneOf{Span: at}
	for _, c := range m.cols {
		guess.Choices = append(guess.Choices, b.read(at, c, wanted))
	}
	b.ambiguousColumn(name.Span, wanted, slices.Clone(m.cols))
	return b.fields(guess, name.Span, fields, e)
}

// read refers to a column or, if c stands for unknown columns, to the one called name.
func (b *binder) read(at rel.Span, c column, name string) rel.Expr {
	if !c.rest {
		return b.refs.Put(rel.ColumnRef{Span: at, ID: c.id})
	}
	if c.from != nil && c.from.isValue {
		return &rel.Get{Span: at, Base: ref(at, c.from.value), Path: keypath.Key(name)}
	}
	if c.from == nil || c.from.scan == nil {
		return &rel.Member{Span: at, Rest: c.id, Name: name}
	}
	id, ok := c.from.inferred[name]
	if !ok {
		id = b.newColumn(name, nil, false)
		put(&c.from.inferred, name, id)
		c.from.scan.Cols = append(c.from.scan.Cols, id)
	}
	return ref(at, id)
}

func (b *binder) fields(base rel.Expr, at rel.Span, names []ast.Ident, e *env) rel.Expr {
	for _, name := range names {
		base = b.field(base, at, name, e)
	}
	return base
}

// field reads base.name: a struct's field, that field of each struct in an array, or a map's key.
func (b *binder) field(base rel.Expr, at rel.Span, name ast.Ident, e *env) rel.Expr {
	get := &rel.Get{Span: at, Base: base, Path: keypath.Key(name.Name)}
	of := b.typeOf(base)
	if of.Is("json") || b.site.dialect.Binding.KeysKeepCase && !of.Is("struct") {
		get.Path, get.Type = keypath.Key(b.asWritten(name)), of
		return get
	}
	if of.Is("map") {
		get.Path, get.Type = keypath.Key(b.asWritten(name)), of.Element
		return get
	}
	holder := of
	if of.Is("array") {
		holder = of.Element
	}
	fieldType, found := holder.Field(name.Name)
	if !found && holder.Is("struct") && len(holder.Fields) > 0 || isColumnOrKey(base) && hasNoFields(holder) {
		return b.unknownField(base, name, holder, e)
	}
	get.Type = fieldType
	if of.Is("array") {
		get.Path, get.Type = keypath.Any+get.Path, arrayOf(fieldType)
	}
	return get
}

// isColumnOrKey reports whether an expression's type comes from a declaration, and not from a rule for a function.
func isColumnOrKey(e rel.Expr) bool {
	if get, ok := e.(*rel.Get); ok {
		return isColumnOrKey(get.Base)
	}
	_, ok := e.(*rel.ColumnRef)
	return ok
}

func hasNoFields(t *ast.Type) bool {
	return slices.ContainsFunc([]string{"string", "varchar", "int", "bigint", "double", "decimal", "boolean", "binary", "date", "timestamp"}, t.Is)
}

// asWritten gives a name in the letter case that the file has.
func (b *binder) asWritten(name ast.Ident) string {
	written := strings.Trim(b.site.file.Slice(name.Span), "`\"")
	if strings.EqualFold(written, name.Name) {
		return written
	}
	return name.Name
}

// maxSharedSize is the largest alias whose expression is shared with the places that name it.
const maxSharedSize = 2_000

// alias returns the select item that a name means, if the clause's rule prefers it to the match.
func (b *binder) alias(name *ast.ColumnRef, e *env, m match) rel.Expr {
	if e.block == nil || e.aliases == aliasNever || m.used > 1 {
		return nil
	}
	isColumn := len(m.cols) > 0
	if isColumn && (e.inAggregate || e.aliases < aliasUngrouped || e.aliases == aliasUngrouped && e.block.grouped[m.cols[0].id]) {
		return nil
	}
	first := name.Parts[0].Name
	item := e.block.find(first)
	if item == nil {
		return nil
	}
	open := e.scope.open()
	if len(open) > 0 && (e.inAggregate || e.aliases <= aliasLast) && b.readsName(item.Expr, first) {
		return nil // in "SELECT trim(a) AS a, length(a)" the table must have an a
	}
	if len(open) > 0 && e.aliases == aliasLast && b.readsAsColumn(e.block, open, item) {
		return nil
	}
	value := item.Expr
	b.exprCount += min(item.size, maxSharedSize)
	if item.size > maxSharedSize {
		value = ref(name.Span, item.ID)
	}
	if len(open) > 0 && e.aliases == aliasLateral {
		if !b.site.dialect.Binding.LateralAliases {
			return nil
		}
		value = b.aliasOrColumn(name, value, open)
	}
	b.noteAliasUse(name.Parts[0].Span, item.Span)
	return b.fields(value, name.Span, name.Parts[1:], e)
}

// readsAsColumn reports whether a query shows that a table without DDL has a column with an alias's name,
// by using the name where no alias is in reach, as in "SELECT month(dt), 'x' AS dt ... GROUP BY month(dt)".
func (b *binder) readsAsColumn(k *block, open []column, alias *item) bool {
	if slices.ContainsFunc(open, func(c column) bool { return c.from != nil && c.from.surelyHas[alias.name] }) {
		return true
	}
	for i := range k.items {
		if &k.items[i] == alias && b.site.dialect.Binding.LateralAliases {
			break
		}
		if b.readsName(k.items[i].Expr, alias.name) {
			return true
		}
	}
	return false
}

func (b *binder) readsName(in rel.Expr, name string) bool {
	return rel.Contains(in, func(e rel.Expr) bool {
		switch e := e.(type) {
		case *rel.ColumnRef:
			if arguments, isResult := b.argumentNames[e.ID]; isResult { // its own name is only its function's
				return slices.Contains(arguments, name)
			}
			return b.out.Columns[e.ID].Name == name
		case *rel.Member:
			return e.Name == name
		}
		return false
	})
}

// pseudoColumn resolves Hive's GROUPING__ID, which no table can hide.
func (b *binder) pseudoColumn(name *ast.ColumnRef, e *env) rel.Expr {
	if len(name.Parts) != 1 || name.Parts[0].Name != "grouping__id" || e.block == nil || len(e.scope.named("grouping__id", nil)) > 0 {
		return nil
	}
	id := rel.NewCall(name.Span, function.GroupingID)
	id.Aggregate = true
	return b.hoist(id, e)
}

// builtinValue resolves the names that engines supply when no column has them.
func (b *binder) builtinValue(name *ast.ColumnRef) rel.Expr {
	for _, part := range name.Parts {
		def := function.Named(part.Name)
		isBare := def.Has(function.Bare) && def.Name == part.Name && len(name.Parts) == 1 && !part.Quoted
		if isBare || def.Class == function.VirtualColumn {
			return b.noteCall(rel.NewCall(name.Span, def))
		}
	}
	return nil
}

// relationName describes where a column is from, for a message.
func relationName(c column) string {
	if c.from == nil {
		return "a subquery"
	}
	if c.from.table != nil && c.from.database != "" {
		return c.from.table.Name
	}
	return cmp.Or(c.from.name, "a subquery")
}
