package origin

import (
	"cmp"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

func (w *Walker) call(c *rel.Call) {
	if c.Def == function.SetVariable {
		w.expr(c.Args[0])
		return
	}
	start := len(w.stack)
	if c.Def == function.Routine || c.Def == function.Branches {
		w.routine(c)
		return
	}
	walked := c.Rule == nil && !c.Aggregate && w.builtin(c)
	if !walked {
		w.arguments(c)
	}
	if c.Def == function.Max || c.Def == function.Min || c.Def == function.Greatest || c.Def == function.Least {
		w.compareFields(start)
	}
	w.computedFrom(c.Filter, facts.Conditional, c.Span)
	orderKind := facts.Window
	if c.Def.Has(function.OrdersValues) {
		orderKind = facts.Aggregation // WITHIN GROUP holds their values
	}
	for _, key := range c.OrderBy {
		w.computedFrom(key.Expr, orderKind, c.Span)
	}
	w.through(start, c.Name)
	if c.Over != nil {
		for _, key := range c.Over.PartitionBy {
			w.computedFrom(key, facts.Window, c.Span)
		}
		for _, key := range c.Over.OrderBy {
			w.computedFrom(key.Expr, facts.Window, c.Span)
		}
	}
}

// compareFields notes that the structs above start are compared as wholes, so that each field has a say in every
// field of the one that is picked. In max(struct(ts, url)).url, it is ts that decides the url.
func (w *Walker) compareFields(start int) {
	for _, field := range w.stack[start:] {
		if field.column >= 0 && field.into != 0 {
			field.kind, field.copy, field.into = field.kind.Then(facts.Conditional), false, 0
			w.stack = append(w.stack, field)
		}
	}
}

// routine walks a function with a body in SQL, whose result is as much a copy as the body makes it.
func (w *Walker) routine(c *rel.Call) {
	if c.Def == function.Branches {
		w.exprs(c.Args)
		return
	}
	start := len(w.stack)
	w.expr(c.Args[0])
	w.through(start, c.Name)
	w.computedFrom(c.Args[1], facts.Conditional, c.Span)
	for _, evaluated := range c.Args[2:] {
		w.computedFrom(evaluated, facts.Touch, c.Span)
	}
}

// through notes that the origins above start pass through a function.
func (w *Walker) through(start int, name string) {
	for i := start; w.Detailed && i < len(w.stack); i++ {
		if o := &w.stack[i]; o.column >= 0 {
			o.via = w.texts.through(o.via, name)
		}
	}
}

// arguments walks each argument in its role.
func (w *Walker) arguments(c *rel.Call) {
	kind := facts.Transformation
	if c.Aggregate {
		kind = facts.Aggregation
	}
	for i, arg := range c.Args {
		start := len(w.stack)
		w.expr(arg)
		if len(w.stack) == start {
			continue
		}
		switch c.Role(i) {
		case function.Computed:
			w.markComputed(start, kind, c.Span)
		case function.Passed:
			w.markPassed(start, kind, c.Span)
		case function.Collected:
			w.markPassed(start, kind, c.Span)
			w.nest(start, keypath.Any)
		case function.Tested:
			w.markComputed(start, facts.Conditional, c.Span)
		case function.Ignored:
			w.markComputed(start, facts.Touch, c.Span)
		}
	}
}

// builtin walks the functions that read or build keys, and IF. It returns false for any other call.
func (w *Walker) builtin(c *rel.Call) bool {
	if choice := c.AsCase(); choice != nil {
		w.choice(choice)
		return true
	}
	if w.urlParameter(c) {
		return true
	}
	start, count := len(w.stack), len(c.Args)
	switch c.Def.Key {
	case function.ReadText, function.ReadJSON, function.ReadVariant:
		return count >= 2 && w.readJSON(c)
	case function.Unquote, function.Parse:
		w.exprs(c.Args)
		if count != 1 || rel.CallOf(c.Args[0], function.JSONExtract) == nil { // ->> is still a plain key read
			w.markPassed(start, facts.Transformation, c.Span)
		}
	case function.BuildStruct, function.BuildMap:
		w.build(c, false)
	case function.ParseBySchema:
		if c.Schema == nil {
			return false
		}
		w.parseJSON(c)
	case function.Serialise:
		if count == 0 {
			return false
		}
		w.serialise(c.Args[0])
		w.markPassed(start, facts.Transformation, c.Span)
	case function.MapElements:
		return count == 2 && w.transform(c)
	default:
		return false
	}
	return true
}

func (w *Walker) readJSON(c *rel.Call) bool {
	written, ok := rel.ConstantText(c.Args[1])
	if !ok || c.Def.Key == function.ReadJSON && len(c.Args) > 2 {
		return false
	}
	start := len(w.stack)
	path, exact := keypath.Parse(written)
	w.expr(c.Args[0])
	w.readKey(start, path, c.Span)
	if !exact {
		w.markComputed(start, facts.Transformation, c.Span)
	}
	return true
}

// build walks a call of keys and values. A struct's fields are read in any
// letter case, so their names are folded unless they are about to become JSON.
func (w *Walker) build(c *rel.Call, asJSON bool) {
	for i := 0; i < len(c.Args); i += 2 {
		key := keypath.Any
		if literal, ok := c.Args[i].(*rel.Literal); ok && literal.Kind != ast.Null {
			key = keypath.Key(literal.Value)
			if c.Def.Key == function.BuildStruct && !asJSON {
				key = keypath.Key(strings.ToLower(literal.Value))
			}
		}
		w.computedFrom(c.Args[i], facts.Transformation, c.Span)
		if i+1 == len(c.Args) {
			break
		}
		start, value := len(w.stack), c.Args[i+1]
		if asJSON {
			w.serialise(value)
		} else {
			w.expr(value)
		}
		w.markPassed(start, facts.Identity, value.Range())
		if key == keypath.Any || w.Wary && c.Def.Key != function.BuildStruct {
			w.markComputed(start, facts.Transformation, c.Span)
		}
		w.nest(start, key)
	}
}

// serialise walks a value that becomes JSON. Only keys that are written right
// here can be followed: the letter case of any other struct's fields is not known.
func (w *Walker) serialise(e rel.Expr) {
	if c, ok := e.(*rel.Call); ok && (c.Def == function.NamedStruct || c.Def == function.Map) && c.Over == nil && !w.namedAfterColumns(c) {
		w.build(c, true)
		return
	}
	w.computedFrom(e, facts.Transformation, e.Range())
}

// namedAfterColumns reports whether the binder made up a struct's field names, and so has folded them.
func (w *Walker) namedAfterColumns(c *rel.Call) bool {
	return len(c.Args) > 0 && c.Args[0].Range() == c.Span
}

// parseJSON walks from_json, which moves each key that its schema names to a field.
func (w *Walker) parseJSON(c *rel.Call) {
	start := len(w.stack)
	w.expr(c.Args[0])
	document := w.remember(start)
	var leaves func(of *ast.Type, key, field keypath.Path)
	leaves = func(of *ast.Type, key, field keypath.Path) {
		switch {
		case of.Is("struct"):
			for _, f := range of.Fields {
				leaves(f.Type, key+keypath.Key(cmp.Or(f.Key, f.Name)), field+keypath.Key(f.Name))
			}
		case of.Complex() && holdsStruct(of):
			leaves(of.Element, key+keypath.Any, field+keypath.Any)
		default:
			from := len(w.stack)
			w.push(document)
			for rest := key; rest != ""; {
				var step keypath.Path
				step, rest = rest.Cut()
				w.readKey(from, step, c.Span)
			}
			w.nest(from, field)
		}
	}
	leaves(c.Schema, "", "")
}

func holdsStruct(t *ast.Type) bool {
	return t.Is("struct") || t.Complex() && holdsStruct(t.Element)
}

// transform walks transform(list, x -> body), whose elements are the body's values.
func (w *Walker) transform(c *rel.Call) bool {
	lambda, ok := c.Args[1].(*rel.Lambda)
	if !ok || len(lambda.Params) == 0 {
		return false
	}
	start := len(w.stack)
	w.expr(lambda)
	w.markPassed(start, facts.Transformation, c.Span)
	w.nest(start, keypath.Any)
	readsElement := rel.Contains(lambda.Body, func(e rel.Expr) bool {
		column, ok := e.(*rel.ColumnRef)
		return ok && column.ID == lambda.Params[0].ID
	})
	if !readsElement { // the list still decides the length
		w.computedFrom(c.Args[0], facts.Transformation, c.Span)
	}
	return true
}
