package binder

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file binds the expressions and clauses that PostgreSQL, Trino and their kin add.

// standardName binds a name that is no plain column: one of an upsert's new row, one that a pattern's variable qualifies, or a whole row.
// It returns nil for any other.
func (b *binder) standardName(name *ast.ColumnRef, e *env) rel.Expr {
	first := name.Parts[0]
	switch {
	case len(name.Parts) > 1 && e.isPatternVariable(first):
		return b.resolve(&ast.ColumnRef{Span: name.Span, Parts: name.Parts[1:]}, e)
	case e.isPatternVariable(first) && len(e.scope.lookup(name.Parts, nil).cols) == 0: // as in classifier(a)
		return b.resolveOr(name, e, null(name.Span))
	case b.newRow != "" && first.Name == b.newRow && !e.knowsRelation(first):
		if len(name.Parts) == 1 {
			return b.structOf(name.Span, []ast.Expr{&ast.Star{Span: name.Span, Qualifier: name.Parts}}, e)
		}
		column := &ast.ColumnRef{Span: name.Span, Parts: name.Parts[:2]}
		return b.fields(b.insertedValue(&ast.Call{Span: name.Span, Args: []ast.Expr{column}}), name.Span, name.Parts[2:], e)
	case len(name.Parts) == 1 && b.site.dialect.Binding.WholeRows:
		return b.wholeRow(name, e)
	case len(name.Parts) == 2 && b.site.dialect.Binding.WholeRows:
		if value := b.castAsColumn(name, e); value != nil {
			return value
		}
	case b.site.dialect.Binding.ValueTables:
		if value := b.relationValue(name, e); value != nil {
			return value
		}
	case b.site.dialect.Binding.NumberedColumns:
		return b.numberedColumn(name, e)
	}
	if b.site.dialect.Binding.VariablesInQueries {
		return b.scriptVariable(name, e)
	}
	return nil
}

// numberedColumn binds $2 or t.$2. It returns nil for any other name, and for the fields of files, which go by such names.
func (b *binder) numberedColumn(name *ast.ColumnRef, e *env) rel.Expr {
	last := len(name.Parts) - 1
	digits, numbered := strings.CutPrefix(name.Parts[last].Name, "$")
	if !numbered {
		return nil
	}
	n, err := strconv.Atoi(digits)
	if err != nil || n < 1 {
		return nil
	}
	list := b.star(&ast.Star{Span: name.Span, Qualifier: name.Parts[:last]}, e)
	switch first := slices.IndexFunc(list, isRest); {
	case first >= 0 && list[first].from != nil && list[first].from.table != nil && catalog.IsPath(list[first].from.table.Name):
		return nil
	case first >= 0 && first < n:
		return anyOf(name.Span, list[first:min(n, len(list))])
	case n <= len(list):
		return list[n-1].expr
	}
	return nil
}

// hierarchy binds CONNECT BY, which repeats a row for each path to it from a root. LEVEL is the length of that path.
func (b *binder) hierarchy(input *scope, sel *ast.Select, outer *env) *scope {
	at := sel.Hierarchy[0].Range()
	level := b.columnFor(b.newColumn("level", intType, false), nil)
	level.unlisted = true
	within := &scope{cols: slices.Clip(input.cols)}
	if len(input.named("level", nil)) == 0 {
		within.cols = append(within.cols, level)
	}
	depth := rel.NewCall(at, function.PatternMatch)
	depth.Aggregate, depth.Over = true, &rel.WindowSpec{Frame: "PATTERN"}
	// The conditions read LEVEL as a number that they do not give.
	counted := &rel.Project{Span: at, Input: input.node, Extends: true, Items: []rel.Projection{{Span: at, ID: level.id, Expr: rel.NewCall(at, function.HiddenColumn)}}}
	for _, condition := range b.exprs(sel.Hierarchy, outer.enter(within)) {
		depth.Over.OrderBy = append(depth.Over.OrderBy, rel.SortKey{Expr: condition})
	}
	reached := b.define("reached", depth)
	paths := &rel.Window{Span: at, Input: counted, Functions: []rel.Projection{reached}}
	return within.over(&rel.Filter{Span: at, Input: paths, Condition: ref(at, reached.ID), Clause: "qualify"})
}

func (b *binder) resolveOr(name *ast.ColumnRef, e *env, otherwise rel.Expr) rel.Expr {
	if found := b.resolve(name, e); found != nil {
		return found
	}
	return otherwise
}

// wholeRow binds the name of a relation as a struct of its columns. It returns nil if a column or a select item has the name.
func (b *binder) wholeRow(name *ast.ColumnRef, e *env) rel.Expr {
	mayBeColumn := false
	for level := e; level != nil; level = level.parent {
		isAlias := level.block != nil && level.aliases > aliasLateral && level.block.find(name.Parts[0].Name) != nil
		if isAlias || len(level.scope.lookup(name.Parts, nil).cols) > 0 {
			return nil
		}
		mayBeColumn = mayBeColumn || len(level.scope.open()) > 0
	}
	if !e.knowsRelation(name.Parts[0]) {
		return nil
	}
	star := &ast.Star{Span: name.Span, Qualifier: name.Parts}
	if cols := b.star(star, e); len(cols) == 1 && cols[0].from.scalar {
		return cols[0].expr
	}
	row := b.structOf(name.Span, []ast.Expr{star}, e)
	if mayBeColumn {
		return &rel.OneOf{Span: name.Span, Choices: []rel.Expr{row, b.resolveOr(name, e, null(name.Span))}}
	}
	return row
}

// castNames are the types whose names are also those of the functions that convert to them.
var castNames = strings.Fields("json jsonb text int4 int8 numeric uuid date")

// castAsColumn binds v.jsonb, which is PostgreSQL's other way to write jsonb(v), where v is the one
// value of a function in FROM and has no such column. It returns nil for any other name.
func (b *binder) castAsColumn(name *ast.ColumnRef, e *env) rel.Expr {
	called := name.Parts[1].Name
	if !slices.Contains(castNames, called) {
		return nil
	}
	for level := e; level != nil; level = level.parent {
		for _, c := range level.scope.cols {
			if c.from.matches(name.Parts[:1]) && c.from.scalar && len(level.scope.lookup(name.Parts, nil).cols) == 0 {
				return &rel.Cast{Span: name.Span, Expr: ref(name.Span, c.id), Type: &ast.Type{Name: called}}
			}
		}
	}
	return nil
}

// columnAsCall binds c(t), which is PostgreSQL's other way to write t.c. It returns nil for any other call.
func (b *binder) columnAsCall(x *ast.Call, e *env) rel.Expr {
	if !b.site.dialect.Binding.WholeRows || len(x.Args) != 1 || x.Over != nil || b.site.dialect.Routines.IsBuiltin(x.Name) {
		return nil
	}
	row, ok := x.Args[0].(*ast.ColumnRef)
	if !ok || len(row.Parts) != 1 || len(e.scope.lookup(row.Parts, nil).cols) > 0 {
		return nil
	}
	column := &ast.ColumnRef{Span: x.Span, Parts: []ast.Ident{row.Parts[0], {Span: x.Span, Name: x.Name}}}
	if m := e.scope.lookup(column.Parts, nil); m.used != 2 || m.cols[0].rest {
		return nil
	}
	return b.columnRef(column, e)
}

// starItem expands a star in a select list, whose columns a list of aliases may rename.
func (b *binder) starItem(star *ast.Star, aliases []ast.Ident, e *env) []output {
	list := b.star(star, e)
	if len(aliases) == 0 || !b.site.dialect.Grammar.Standard || b.site.dialect.Binding.ShortLists { // PostgreSQL ignores an alias here
		return list
	}
	named := namedTargets(aliases)
	fitted, _ := align(named, list)
	for i := range named {
		named[i].expr = cmp.Or[rel.Expr](fitted[i], null(star.Span))
	}
	return named
}

// subscript binds base[key].
func (b *binder) subscript(x *ast.Index, e *env) rel.Expr {
	if b.site.dialect.Binding.ValueTables {
		return b.elementOrField(x, e)
	}
	if !b.site.dialect.Binding.SubscriptsFromOne {
		return b.index(x.Span, b.expr(x.Base, e), b.expr(x.Key, e))
	}
	base, key := b.value(x.Base, e), b.expr(x.Key, e)
	if literal, ok := key.(*rel.Literal); ok && literal.Kind == ast.Int && b.typeOf(base).Is("struct") {
		fields := b.fieldsOf(x.Span, base)
		if n, err := strconv.Atoi(literal.Value); err == nil && 1 <= n && n <= len(fields) {
			return fields[n-1].expr
		}
	}
	return b.elementAt(&rel.Call{Span: x.Span, Args: []rel.Expr{base, key}})
}

// elementOrField binds base[key] where a struct's fields are counted from 0.
func (b *binder) elementOrField(x *ast.Index, e *env) rel.Expr {
	base, key := b.value(x.Base, e), b.expr(x.Key, e)
	if literal, ok := key.(*rel.Literal); ok && b.typeOf(base).Is("struct") {
		fields := b.fieldsOf(x.Span, base)
		if n, err := strconv.Atoi(literal.Value); err == nil && 0 <= n && n < len(fields) {
			return fields[n].expr
		}
	}
	return b.index(x.Span, base, key)
}

// readSteps turns doc -> 'a' or json_extract_path(doc, 'a', 'b') into the read of a JSON path, if its steps are constants.
func readSteps(c *rel.Call) rel.Expr {
	if len(c.Args) < 2 {
		return c
	}
	var path keypath.Path
	for _, arg := range c.Args[1:] {
		step, ok := arg.(*rel.Literal)
		if !ok {
			return c
		}
		switch n, err := strconv.Atoi(step.Value); {
		case step.Kind == ast.Bool: // Redshift's choice of what to do with bad JSON
		case err != nil, step.Kind == ast.String && strings.HasPrefix(c.Name, "->"):
			path += keypath.Key(step.Value)
		case n < 0:
			return c
		default:
			path += keypath.Index(n)
		}
	}
	read := function.JSONExtract
	if c.Def.Key == function.ReadStepsAsText {
		read = function.GetJSONObject
	}
	return rel.NewCall(c.Span, read, c.Args[0], text(c.Span, "$"+string(path)))
}

// firstOfEach binds DISTINCT ON, which keeps the first row in the query's order for each value of its keys.
func (b *binder) firstOfEach(k *block, input rel.Node) rel.Node {
	at := k.distinctOn[0].Range()
	number := rel.NewCall(at, function.RowNumber)
	number.Aggregate, number.Over = true, &rel.WindowSpec{PartitionBy: k.distinctOn}
	if k.sort != nil {
		number.Over.OrderBy = k.sort.Keys
	}
	item := b.define("row_number", number)
	isFirst := operation(at, ast.OpEq, ref(at, item.ID), &rel.Literal{Span: at, Kind: ast.Int, Value: "1"})
	return &rel.Filter{Span: at, Input: &rel.Window{Span: at, Input: input, Functions: []rel.Projection{item}}, Condition: isFirst, Clause: "qualify"}
}

// nameByFunction gives the name that PostgreSQL makes up for an expression, or "" if it has none.
func nameByFunction(x ast.Expr) string {
	switch x := x.(type) {
	case *ast.Call:
		if !strings.ContainsAny(x.Name, "-#") { // which are operators
			return catalog.ParseName(x.Name).Table
		}
	case *ast.Cast:
		return cmp.Or(nameByFunction(x.Expr), x.Type.Name)
	case *ast.Index:
		return nameByFunction(x.Base)
	case *ast.Case:
		return cmp.Or(nameByFunction(x.Else), "case")
	case *ast.Operation:
		if x.Op == ast.OpRow {
			return "row"
		} else if x.Op == ast.OpCollate || x.Op == ast.OtherOp("slice") {
			return nameByFunction(x.Args[0])
		}
	case *ast.Subquery:
		block, isSelect := x.Query.Body.(*ast.Select)
		switch {
		case x.Kind == ast.SubqueryExists:
			return "exists"
		case x.Kind != ast.SubqueryScalar || !isSelect || len(block.Items) == 0:
		case len(block.Items[0].Aliases) > 0:
			return block.Items[0].Aliases[0].Name
		default:
			return nameByFunction(block.Items[0].Expr)
		}
	}
	return nameOf(x)
}

// checkQuotedName warns of "text" that is taken for a string, though a column has that name and the dialect is only assumed.
func (b *binder) checkQuotedName(x *ast.Literal, e *env) {
	if b.site.depth > 0 || e == nil || !strings.HasPrefix(b.site.file.Slice(x.Span), `"`) || len(e.scope.named(fold(x.Value), nil)) == 0 {
		return
	}
	b.remark(source.Warning, x.Span, "quoted-name",
		fmt.Sprintf("%q is read as a string, as %s does, but other dialects would read the column of that name", x.Value, b.site.dialect.Title),
		"name the dialect with --dialect, or in bloodline.yaml")
}
