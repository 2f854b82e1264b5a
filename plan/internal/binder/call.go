package binder

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

func fold(name string) string { return strings.ToLower(name) }

// call binds a call and leaves it in place; see hoist.
func (b *binder) call(x *ast.Call, e *env) rel.Expr {
	if bound := b.windowMeasure(x, e); bound != nil {
		return bound
	}
	if bound := b.routineCall(x, e); bound != nil {
		return bound
	}
	if bound := b.columnAsCall(x, e); bound != nil {
		return bound
	}
	bound := b.builtinCall(x, e)
	if c, ok := bound.(*rel.Call); ok {
		b.noteUndefined(c, false)
	}
	return bound
}

// builtinCall binds the call of a function that has no body in SQL.
func (b *binder) builtinCall(x *ast.Call, e *env) rel.Expr {
	c := b.resolveCall(x)
	switch {
	case x.Name == "struct" && x.Over == nil:
		return b.structOf(x.Span, x.Args, e)
	case c.Def.Key == function.BuildFromColumns:
		return b.objectOf(x, e)
	case c.Def.Has(function.Bare) && int(x.End-x.Start) == len(x.Name) && b.site.dialect.Binding.ColumnsHideKeywords:
		// Without parentheses, Spark prefers a column of that name.
		name := &ast.ColumnRef{Span: x.Span, Parts: []ast.Ident{{Span: x.Span, Name: x.Name}}}
		if len(e.scope.lookup(name.Parts, nil).cols) > 0 {
			return b.columnRef(name, e)
		}
	case x.Name == "values" && len(x.Args) == 1:
		if inserted := b.insertedValue(x); inserted != nil {
			return inserted
		}
	}
	c.Distinct, c.IgnoreNulls = x.Distinct, x.IgnoreNulls
	writtenAsAggregate := x.Over != nil || x.Distinct || x.Filter != nil || len(x.OrderBy) > 0
	c.Aggregate = writtenAsAggregate || c.Def.Class == function.Aggregate || c.Rule != nil && c.Rule.Aggregate
	inner := e
	if c.Aggregate && x.Over == nil {
		copied := *e
		copied.inAggregate, inner = true, &copied
	}
	if c.Def != function.Count || !isBareStar(x) {
		b.bindArguments(c, x, inner)
	}
	b.uniteArguments(c)
	c.Filter, c.OrderBy = b.expr(x.Filter, inner), b.sortKeys(x.OrderBy, inner)
	if x.Over != nil {
		c.Over = b.window(x.Over, e)
	}
	switch {
	case c.Def.Key == function.ReadElement && len(c.Args) == 2:
		return b.elementAt(c)
	case c.Def.Key == function.ReadSubscript && len(c.Args) == 2:
		return b.index(c.Span, c.Args[0], c.Args[1])
	case c.Def.Key == function.ReadSteps, c.Def.Key == function.ReadStepsAsText:
		return readSteps(c)
	case c.Def.Key == function.ParseBySchema && len(c.Args) >= 2:
		c.Schema = schemaOf(c.Args[1])
	}
	return c
}

// meaning finds what a call stands for in the dialect of the text around it.
func (b *binder) meaning(x *ast.Call) function.Meaning {
	return b.site.dialect.Functions.Resolve(x.Name, len(x.Args))
}

// resolveCall starts on a call by finding its function, which no later stage looks up again.
func (b *binder) resolveCall(x *ast.Call) *rel.Call {
	meaning := b.meaning(x)
	return b.noteCall(b.calls.Put(rel.Call{Span: x.Span, Name: x.Name, Def: meaning.Is, Order: meaning.Order, Rule: b.Functions.Find(x.Name)}))
}

// noteCall lists a call in its statement if it is notable, and returns it.
func (b *binder) noteCall(c *rel.Call) *rel.Call {
	if c.Def.Has(function.Notable) {
		if b.site.frame != nil {
			c.Span = b.site.frame.at
		}
		b.out.Calls = append(b.out.Calls, rel.NotableCall{Call: c, InView: b.site.inView})
	}
	return c
}

// isBareStar reports whether the only argument is *, as in count(*).
func isBareStar(x *ast.Call) bool {
	if len(x.Args) != 1 || x.Distinct {
		return false
	}
	star, ok := x.Args[0].(*ast.Star)
	return ok && len(star.Qualifier) == 0 && star.Of == nil
}

// bindArguments gives a call its arguments, in the catalogue's order.
func (b *binder) bindArguments(c *rel.Call, x *ast.Call, e *env) {
	args := make([]rel.Expr, 0, len(x.Args))
	for i, arg := range x.Args {
		switch arg := arg.(type) {
		case *ast.Star:
			if b.site.dialect.Binding.WholeRows && len(arg.Qualifier) > 0 { // f(t.*) is f(t)
				args = append(args, b.value(arg, e))
			} else {
				args = append(args, b.exprs(x.Args[i:i+1], e)...)
			}
		case *ast.Lambda:
			args = append(args, b.lambda(arg, b.lambdaInputs(c.Def.Lambda, arg, args), e))
		default:
			args = append(args, b.value(arg, e))
		}
	}
	c.Args = args
	if c.Order == nil {
		return
	}
	if len(args) != len(c.Order) { // a star stood for several
		c.Def, c.Order = function.Unknown, nil
		return
	}
	c.Args = make([]rel.Expr, len(args))
	for i, place := range c.Order {
		c.Args[i] = args[place]
	}
}

// elementAt turns element_at, which counts from 1, into a subscript.
func (b *binder) elementAt(c *rel.Call) rel.Expr {
	key := c.Args[1]
	if literal, ok := key.(*rel.Literal); ok && literal.Kind == ast.Int {
		of := b.typeOf(c.Args[0])
		n, err := strconv.Atoi(literal.Value)
		if !of.Complex() || err != nil || n < 1 && of.Is("array") {
			key = rel.NewCall(c.Span, function.ElementPosition, key) // not known to be a map's key or an index from the front
		} else if of.Is("array") {
			key = &rel.Literal{Span: literal.Span, Kind: ast.Int, Value: strconv.Itoa(n - 1)}
		}
	} else if !ok && !b.typeOf(c.Args[0]).Is("map") {
		key = rel.NewCall(c.Span, function.ElementPosition, key)
	}
	return b.index(c.Span, c.Args[0], key)
}

// hoist moves an aggregate or a window function to its SELECT's own operator,
// and returns a reference to the result.
func (b *binder) hoist(bound rel.Expr, e *env) rel.Expr {
	c, ok := bound.(*rel.Call)
	if !ok || !c.Aggregate || e.block == nil || e.inAggregate {
		return bound
	}
	item := b.define(c.Name, c)
	if c.Over != nil {
		e.block.windows = append(e.block.windows, item)
	} else {
		e.block.aggregates = append(e.block.aggregates, item)
	}
	put(&e.block.computed, item.ID, c.Over == nil)
	if len(e.scope.open()) > 0 {
		b.noteArgumentNames(item)
	}
	return ref(c.Span, item.ID)
}

func (b *binder) noteArgumentNames(item rel.Projection) {
	var names []string
	rel.Contains(item.Expr, func(part rel.Expr) bool {
		switch part := part.(type) {
		case *rel.ColumnRef:
			names = append(names, b.out.Columns[part.ID].Name)
		case *rel.Member:
			names = append(names, part.Name)
		}
		return false
	})
	put(&b.argumentNames, item.ID, names)
}

func (b *binder) window(w *ast.Window, e *env) *rel.WindowSpec {
	spec := &rel.WindowSpec{}
	var named []ast.NamedWindow
	var framing []rel.SortKey // what else decides the rows of a frame
	if e.block != nil {
		named = e.block.namedWindows
	}
	for hops := 0; ; hops++ {
		spec.PartitionBy = append(b.exprs(w.PartitionBy, e), spec.PartitionBy...)
		if w.Pattern != nil {
			spec.Frame = "PATTERN"
		}
		if len(spec.OrderBy) == 0 {
			spec.OrderBy = b.sortKeys(w.OrderBy, e)
		}
		for _, bound := range b.frameInputs(w, e) {
			framing = append(framing, rel.SortKey{Expr: bound})
		}
		spec.Frame = cmp.Or(spec.Frame, w.Frame)
		if w.Base == "" {
			spec.OrderBy = append(spec.OrderBy, framing...)
			return spec
		}
		i := slices.IndexFunc(named, func(n ast.NamedWindow) bool { return n.Name.Name == w.Base })
		if i < 0 || hops > len(named) {
			b.fail(w.Span, source.CodeSyntax, fmt.Sprintf("the window %q is not defined", w.Base))
		}
		w = named[i].Window
	}
}

// structOf builds named_struct from the arguments of struct(...), which Spark
// names after their columns and Hive after their positions.
func (b *binder) structOf(at rel.Span, args []ast.Expr, e *env) rel.Expr {
	return structFrom(at, b.namedValues(args, e))
}

// objectOf builds a JSON object of columns. Unlike a struct's fields, its keys have the case in which the engine keeps names.
func (b *binder) objectOf(x *ast.Call, e *env) rel.Expr {
	built := rel.NewCall(x.Span, function.JSONObject)
	for _, field := range b.namedValues(x.Args, e) {
		var key rel.Expr = text(x.Span, strings.ToUpper(field.name))
		if field.rest {
			key = null(x.Span) // the columns' names are not known
		}
		built.Args = append(built.Args, key, field.expr)
	}
	return built
}

func (b *binder) namedValues(args []ast.Expr, e *env) (fields []output) {
	for _, arg := range args {
		if star, ok := arg.(*ast.Star); ok {
			fields = append(fields, b.star(star, e)...)
			continue
		}
		name := nameOf(arg)
		if _, aliased := arg.(*ast.Aliased); !aliased && !b.site.dialect.Binding.StructKeepsNames {
			name = ""
		}
		fields = append(fields, output{name: name, expr: b.value(arg, e)})
	}
	return fields
}

func structFrom(at rel.Span, fields []output) rel.Expr {
	built := rel.NewCall(at, function.NamedStruct)
	for i, f := range fields {
		var key rel.Expr = text(at, cmp.Or(f.name, "col"+strconv.Itoa(i+1)))
		if f.rest {
			key = null(at) // the fields' names are not known
		}
		built.Args = append(built.Args, key, f.expr)
	}
	return built
}

func (b *binder) lambda(x *ast.Lambda, inputs []rel.Expr, e *env) rel.Expr {
	bound := &rel.Lambda{Span: x.Span}
	params := &scope{}
	for i, param := range x.Params {
		var input rel.Expr = null(x.Span)
		if i < len(inputs) {
			input = inputs[i]
		}
		bound.Params = append(bound.Params, b.define(param.Name, input))
		params.cols = append(params.cols, b.columnFor(bound.Params[i].ID, nil))
	}
	inner := e.enter(params)
	inner.block, inner.inAggregate = e.block, e.inAggregate
	bound.Body = b.value(x.Body, inner)
	return bound
}

// lambdaInputs describes what a higher-order function passes to each parameter,
// given the arguments before the lambda.
func (b *binder) lambdaInputs(passes function.Lambda, x *ast.Lambda, before []rel.Expr) []rel.Expr {
	switch {
	case len(before) == 0:
		return nil
	case passes == function.EachElement:
		return []rel.Expr{b.element(before[0])}
	case passes == function.TwoElements:
		return []rel.Expr{b.element(before[0]), b.element(before[0])}
	case passes == function.ZippedElements && len(before) == 2:
		return []rel.Expr{b.element(before[0]), b.element(before[1])}
	case passes == function.EachEntry:
		return []rel.Expr{rel.NewCall(x.Span, function.MapKey, before[0]), b.element(before[0])}
	}
	values := slices.DeleteFunc(slices.Clone(before), func(e rel.Expr) bool { _, is := e.(*rel.Lambda); return is })
	return slices.Repeat([]rel.Expr{operation(x.Span, ast.OpRow, values...)}, len(x.Params))
}

// element describes any element of an array, or any value of a map.
func (b *binder) element(of rel.Expr) rel.Expr {
	get := &rel.Get{Span: of.Range(), Base: of, Path: keypath.Any}
	if t := b.typeOf(of); t != nil {
		get.Type = t.Element
	}
	return get
}
