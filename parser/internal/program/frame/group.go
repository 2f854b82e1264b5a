package frame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// groups is a frame that has been grouped, and waits for its aggregates.
type groups struct {
	input *Frame
	kind  ast.GroupKind
	keys  []*value
	// pivot is the column whose values become columns, or nil. values is nil if the data decides those.
	pivot, values *value
}

// grouping has the methods that group rows, or returns nil.
func (f *Frame) grouping(c *call) *value {
	g := &groups{input: f, keys: f.build(c).rest(0)}
	switch c.Method {
	case "groupBy", "groupby":
	case "rollup":
		g.kind = ast.GroupRollup
	case "cube":
		g.kind = ast.GroupCube
	case "groupingSets":
		g.kind, g.keys = ast.GroupCube, f.build(c).rest(1)
	case "groupByKey":
		f.dismiss(c.Arg(0))
		return pyeval.NewObject(&keyed{inputs: f.withCaptured(c)})
	case "agg":
		return (&groups{input: f}).Method(c)
	case "crosstab":
		if len(c.All()) != 2 {
			return nil
		}
		g.keys, g.pivot = c.All()[:1], c.All()[1]
		return g.Method(c.Send(nil, "count"))
	default:
		return nil
	}
	for i, key := range g.keys {
		if key.Is(pyeval.Int) { // a position, from 1
			g.keys[i] = f.in.Send(c.Send(f.names(c), "get", pyeval.NewInt(key.Int-1)))
		}
	}
	return pyeval.NewObject(g)
}

// Attribute implements pyeval.Object.
func (g *groups) Attribute(read *call) *value {
	if g.input.in.JVM {
		return g.Method(read)
	}
	return nil
}

// Method implements pyeval.Object.
func (g *groups) Method(c *call) *value {
	b := g.input.build(c)
	switch c.Method {
	case "pivot":
		pivoted := *g
		pivoted.pivot, pivoted.values = c.Arg(0, "pivot_col", "pivotColumn"), c.Arg(1, "values")
		return pyeval.NewObject(&pivoted)
	case "agg":
		return g.aggregate(b, g.aggregates(b))
	case "count":
		count := b.build(c).done(b.apply("count", &ast.Star{Span: b.at}))
		return g.aggregate(b, []*value{b.named(count, pyeval.NewString(text.Text{S: "count"}))})
	case "sum", "avg", "mean", "min", "max":
		names := b.rest(0)
		if names == nil {
			names = g.input.subset(b, nil, pyeval.NewInt(0))
		}
		var columns []*value
		for _, name := range names {
			columns = append(columns, b.aggregateOf(c.Method, name))
		}
		return g.aggregate(b, columns)
	case "applyInPandas", "applyInArrow", "apply", "applyInPandasWithState", "transformWithStateInPandas":
		g.input.dismiss(c.Arg(0, "func"))
		return b.step(&ast.Frame{Step: ast.FrameOpaque, Names: b.schemaNames(c.Arg(1, "schema", "outputStructType"))}, g.input.withCaptured(c)...).value
	case "cogroup":
		if other, ok := pyeval.As[*groups](c.Arg(0)); ok {
			return pyeval.NewObject(&groups{input: g.input.opaque([]*Frame{g.input, other.input}, nil, c)})
		}
	}
	return nil
}

func (b *builder) aggregateOf(function string, name *value) *value {
	own := b.build(b.call)
	function = strings.ToLower(function)
	return own.done(own.apply(cmp.Or(sqlNames[function], function), own.column(name)))
}

// aggregates reads the arguments of agg: Columns, or names with the names of functions.
func (g *groups) aggregates(b *builder) (columns []*value) {
	for _, arg := range b.call.All() {
		switch {
		case arg.Is(pyeval.Dict):
			for i, function := range arg.Items {
				columns = append(columns, b.aggregateOf(b.spelled(function), b.in.Key(arg, i, b.at)))
			}
		case b.in.JVM && len(arg.Items) == 2 && arg.Items[1].Is(pyeval.String):
			columns = append(columns, b.aggregateOf(arg.Items[1].Str(), arg.Items[0]))
		default:
			columns = append(columns, b.flat([]*value{arg})...)
		}
	}
	return columns
}

func (g *groups) aggregate(b *builder, columns []*value) *value {
	step := &ast.Frame{Step: ast.FrameAggregate, Grouping: g.kind, Items: b.items(columns)}
	for _, key := range g.keys {
		item := b.item(key)
		if applied, ok := item.Expr.(*ast.Call); ok && strings.HasSuffix(applied.Name, "window") && item.Aliases[0].Name == strings.ToLower(nameOf(applied)) {
			item.Aliases = []ast.Ident{b.ident(applied.Name)}
		}
		step.Keys = append(step.Keys, item)
	}
	if g.pivot != nil {
		step.Pivot = &ast.Pivot{Span: b.at, For: []ast.Expr{b.column(g.pivot)}}
	}
	if g.pivot != nil && g.values.Is(pyeval.List) {
		for _, v := range g.values.Items {
			item := ast.SelectItem{Span: b.at, Expr: b.value(v)}
			if _, isFixed := item.Expr.(*ast.Literal); isFixed {
				item.Aliases = []ast.Ident{b.newName(nameOf(item.Expr))}
			}
			step.Pivot.Values = append(step.Pivot.Values, item)
		}
	}
	return b.step(step, g.input).value
}

// keyed is a Dataset that a function of its rows has grouped. What is made of it may come from any of their columns.
type keyed struct{ inputs []*Frame }

// Attribute implements pyeval.Object.
func (k *keyed) Attribute(read *call) *value { return k.Method(read) }

// Method implements pyeval.Object.
func (k *keyed) Method(c *call) *value {
	first := k.inputs[0]
	inputs := slices.Concat(k.inputs, framesIn(first.in.RowsOf(c.All()...)))
	for _, arg := range c.All() {
		first.dismiss(arg)
		if other, isKeyed := pyeval.As[*keyed](arg); isKeyed {
			inputs = append(inputs, other.inputs...)
		}
	}
	isLastList := slices.ContainsFunc(c.All(), func(arg *value) bool { return arg.Is(pyeval.Function) })
	switch {
	case c.Method == "mapValues" || c.Method == "keyAs", slices.Contains(curriedSteps, c.Method) && !isLastList:
		return pyeval.NewObject(&keyed{inputs: inputs})
	case slices.Contains(keyedSteps, c.Method), slices.Contains(curriedSteps, c.Method):
		return first.opaque(inputs, nil, c).value
	}
	return nil
}

var (
	keyedSteps = strings.Fields("agg count keys mapGroups flatMapGroups reduceGroups transformWithState " + pyeval.Apply)
	// curriedSteps take their function in a second list of arguments, in Scala.
	curriedSteps = strings.Fields("cogroup cogroupSorted flatMapSortedGroups mapGroupsWithState flatMapGroupsWithState")
)
