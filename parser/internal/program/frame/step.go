package frame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/program/interp"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// keepers are the methods that give a frame with the same rows and columns.
var keepers = strings.Fields(`cache persist unpersist checkpoint localCheckpoint coalesce repartition repartitionByRange repartitionById hint withWatermark
	withMetadata observe toDS resolveChoice unbox dropNulls asTable`)

// properties are what Python reads without parentheses.
var properties = strings.Fields("columns dtypes schema write writeStream na stat rdd sparkSession sql_ctx _jdf")

// methods are the others that Python has. Any other name is that of a column.
var methods = strings.Fields(`select selectExpr filter where drop join union unionAll unionByName withColumn withColumnRenamed transform distinct count show
	groupBy agg alias collect limit orderBy sort isStreaming storageLevel withColumns withColumnsRenamed dropDuplicates dropna fillna crossJoin
	exceptAll toDF repartition unpersist printSchema createOrReplaceTempView writeTo cache persist coalesce checkpoint localCheckpoint hint withWatermark
	groupby rollup cube intersect intersectAll subtract drop_duplicates sample replace unpivot melt sortWithinPartitions mapInPandas toPandas`)

// needArguments are those that Scala passes as functions where no arguments follow.
var needArguments = strings.Fields("col apply where filter drop withColumn withColumnRenamed transform union unionAll unionByName join crossJoin")

// indexable are the properties that are collections.
var indexable = strings.Fields("columns dtypes schema fields fieldNames names")

// indexed gives an item of one, which Scala reads as in df.schema("a") and df.columns(0).
func (s *Session) indexed(collection *value, c *call) *value {
	return s.in.Invoke(cmp.Or(collection, &value{}), c, c.Args...)
}

// Attribute implements pyeval.Object.
func (f *Frame) Attribute(read *call) *value {
	switch {
	case slices.Contains(properties, read.Method):
		return f.Method(read)
	case f.in.JVM && slices.Contains(needArguments, read.Method):
		return f.in.BoundMethod(read)
	case f.in.JVM:
		return f.Method(read)
	case slices.Contains(methods, read.Method):
		return f.in.BoundMethod(read)
	}
	return f.own(pyeval.NewString(text.Text{S: read.Method}), read)
}

// own is df["name"].
func (f *Frame) own(name *value, c *call) *value {
	b := f.build(c)
	expr := b.column(name)
	if _, isPattern := expr.(*ast.ColumnPattern); isPattern {
		return b.done(expr)
	}
	return pyeval.NewObject(&Column{Session: f.Session, needs: b.needs, expr: &ast.FrameColumn{Span: b.at, Frame: f.node, Name: expr}, of: f})
}

// Method implements pyeval.Object.
func (f *Frame) Method(c *call) *value {
	if c.Reflected {
		return nil
	}
	if len(c.Args) == 1 && slices.Contains(indexable, c.Method) {
		return f.indexed(f.Method(c.Send(f.value, c.Method)), c)
	}
	if slices.Contains(keepers, c.Method) || c.Method == "toDF" && len(c.Args) == 0 || c.Method == "as" && c.Arg(0) != nil && !c.Arg(0).Is(pyeval.String) {
		return f.value
	}
	for _, group := range []func(*builder) *Frame{f.projection, f.rowStep, f.combination, f.missingValues, f.dynamicStep, f.blindStep} {
		if next := group(f.build(c)); next != nil {
			return next.value
		}
	}
	result := cmp.Or(f.accessor(c), f.grouping(c), f.output(c), f.action(c), f.split(c))
	if patch := f.patches["DataFrame."+c.Method]; result == nil && patch != nil {
		return f.applyTo(patch, f.value, c.Args, c)
	}
	return result
}

// applyTo calls a function with a frame or a Column, some more arguments, and the keywords of a call.
func (s *Session) applyTo(function, first *value, rest []*value, c *call) *value {
	inner := c.Send(nil, "", append([]*value{first}, rest...)...)
	inner.Path, inner.Named = function.Name, c.Named
	return s.in.Apply(function, inner)
}

// accessor has the methods that give a part or a description of a frame, or returns nil.
func (f *Frame) accessor(c *call) *value {
	b, first := f.build(c), c.Arg(0)
	switch c.Method {
	case pyeval.IsInstance:
		return pyeval.NewBool(first.Str() == "DataFrame" || first.Str() == "Dataset")
	case interp.HasAttribute:
		if has := f.in.Binary("in", first, f.names(c), pyeval.Site{}); has.Is(pyeval.Bool) && (has.Int != 0 || !slices.Contains(methods, first.Str())) {
			return has
		}
	case pyeval.Subscript, pyeval.Apply, "col", "apply":
		switch {
		case first == nil:
		case first.Is(pyeval.List):
			return f.Method(c.Send(f.value, "select", first))
		case isColumn(first):
			return f.Method(c.Send(f.value, "filter", first))
		case first.Is(pyeval.Int):
			return f.own(f.in.Send(c.Send(f.names(c), "get", first)), c)
		default:
			return f.own(first, c)
		}
	case "colRegex":
		name := ast.Ident{Span: b.at, Name: strings.Trim(b.spelled(c.Arg(0, "colName")), "`"), Quoted: true}
		return b.done(&ast.ColumnRef{Span: b.at, Parts: []ast.Ident{name}})
	case "columns":
		return f.names(c)
	case "dtypes":
		return f.fields(c, func(name *value, of *ast.Type) *value {
			return pyeval.NewList(name, f.in.Send(c.Send(f.typeValue(of, c), f.typeText())))
		})
	case "schema":
		return f.structOf(f.fields(c, func(name *value, of *ast.Type) *value { return f.newField(name, of, c) }))
	case "na", "stat", "_jdf":
		return f.value
	case "sparkSession", "sql_ctx", "sqlContext":
		return pyeval.NewObject(f.Session)
	case "transform", "pipe":
		if function := c.Arg(0, "func"); function != nil {
			return f.applyTo(function, f.value, c.Args[min(1, len(c.Args)):], c)
		}
	case "randomSplit":
		parts := pyeval.NewList()
		for _, weight := range f.in.Spread(cmp.Or(c.Arg(0, "weights"), &value{}), c.Span) {
			part := f.filtered(b, b.apply("random_split", &ast.Star{Span: b.at})) // Spark first sorts by all the columns
			parts.Items = append(parts.Items, part.value.WithTraits(weight.Traits&pyeval.Many))
		}
		return parts
	case "scalar":
		return f.subquery(b, ast.SubqueryScalar)
	case "exists":
		return f.subquery(b, ast.SubqueryExists)
	}
	return nil
}

// typeText is the method that writes a type as dtypes does.
func (f *Frame) typeText() string {
	if f.in.JVM {
		return "toString"
	}
	return "simpleString"
}

// pairs lists the names and values that a call takes as a dictionary, as two lists, or as one of each.
func (b *builder) pairs(nameKeyword, valueKeyword string) (names, values []*value) {
	first, second := b.call.Arg(0, nameKeyword, "colsMap"), b.call.Arg(1, valueKeyword)
	switch {
	case first.Is(pyeval.Dict):
		for i, item := range first.Items {
			names, values = append(names, b.in.Key(first, i, b.at)), append(values, item)
		}
		standsForOthers := func(name *value) bool { return name.Has(pyeval.Many) || !name.IsFixed() }
		if first.Name != "" && !slices.ContainsFunc(names, standsForOthers) && b.call.Method != "fill" && b.call.Method != "fillna" {
			return append(names, &value{Name: "name"}), append(values, &value{Name: "column", Rows: first.Rows})
		}
		if first.Rows != nil {
			return append(names, &value{Name: "name"}), append(values, &value{Name: "value", Rows: first.Rows})
		}
		if first.Name == "" || len(names) > 0 {
			return names, values
		}
	case first.IsCounted() && second.IsCounted() && len(first.Items) == len(second.Items):
		return first.Items, second.Items
	case second != nil && first != nil && !first.Is(pyeval.List):
		return []*value{first}, []*value{second}
	}
	return []*value{{Name: "name"}}, []*value{{Name: "column"}}
}

// sometimes gives a step that may or may not be taken, if any of its names stands for many.
func (f *Frame) sometimes(next *Frame, names []*value) *Frame {
	if slices.ContainsFunc(names, func(name *value) bool { return name.Has(pyeval.Many) && name.IsFixed() }) {
		return next.or(f)
	}
	return next
}

// projection has the steps that make, name and drop columns, or returns nil.
func (f *Frame) projection(b *builder) *Frame {
	c := b.call
	switch c.Method {
	case "select":
		return b.step(&ast.Frame{Step: ast.FrameSelect, Items: b.items(b.withUnnamed(b.rest(0)))}, f)
	case "selectExpr":
		var columns []*value
		for _, sql := range b.rest(0) {
			columns = append(columns, pyeval.NewObject(f.build(c).computed(sql)))
		}
		return b.step(&ast.Frame{Step: ast.FrameSelect, Items: b.items(columns)}, f)
	case "withColumn", "withColumns":
		names, values := b.pairs("colName", "col")
		return f.sometimes(f.set(b, names, values), names)
	case "withColumnRenamed", "withColumnsRenamed":
		olds, news := b.pairs("existing", "new")
		step := &ast.Frame{Step: ast.FrameRename}
		for i, old := range olds {
			item := ast.SelectItem{Span: b.at, Expr: b.wholeName(old), Aliases: []ast.Ident{b.newName(b.spelled(news[i]))}}
			step.Items = append(step.Items, ast.FrameItem{SelectItem: item})
		}
		return f.sometimes(b.step(step, f), olds)
	case "toDF":
		if schema := f.onlySchema(c); isType(schema) { // of an RDD
			return f.opaque([]*Frame{f}, b.schemaNames(schema), c)
		}
		return f.renamed(b, b.rest(0))
	case "drop":
		if strings.HasSuffix(strings.Join(strings.Fields(strings.ReplaceAll(c.Path, "\\", "")), ""), "na.drop") || strings.HasSuffix(c.Path, "na().drop") {
			return nil
		}
		return f.without(b, b.rest(0))
	case "alias", "as":
		return b.step(&ast.Frame{Step: ast.FrameAlias, Names: []ast.Ident{b.ident(b.spelled(c.Arg(0, "alias")))}}, f)
	case "to":
		var columns []*value
		for _, name := range b.schemaNames(c.Arg(0, "schema")) {
			columns = append(columns, pyeval.NewString(text.Text{S: quoted(name.Name)}))
		}
		if columns == nil {
			return f
		}
		return b.step(&ast.Frame{Step: ast.FrameSelect, Items: b.items(columns)}, f)
	case "unpivot", "melt":
		return f.unpivot(b)
	}
	return nil
}

// withUnnamed allows for the columns that come in a list from code which is not followed. They may have any names, and any sources.
func (b *builder) withUnnamed(columns []*value) []*value {
	at := slices.IndexFunc(columns, func(v *value) bool { return v.Is(pyeval.Unknown) && v.Has(pyeval.Many) && v.Name == "" && !isColumn(v) })
	if at < 0 {
		return columns
	}
	own := b.build(b.call)
	anything := &Column{Session: b.Session, expr: own.apply("function", &ast.Star{Span: b.at}), aliases: []ast.Ident{b.ident("${name}")}}
	return append(columns, pyeval.NewObject(anything))
}

// wholeName reads a name in which a dot is no separator.
func (b *builder) wholeName(v *value) ast.Expr {
	name := b.spelled(v)
	if strings.Contains(name, "${") {
		return b.reference(name)
	}
	return &ast.ColumnRef{Span: b.at, Parts: []ast.Ident{b.ident(name)}}
}

func (f *Frame) set(b *builder, names, values []*value) *Frame {
	columns := make([]*value, len(names))
	for i, name := range names {
		if values[i].Is(pyeval.Unknown) && values[i].Rows != nil && values[i].Object == nil {
			own := f.build(b.call)
			values[i] = own.done(own.value(values[i]))
		}
		columns[i] = b.named(values[i], name)
	}
	return b.step(&ast.Frame{Step: ast.FrameSet, Items: b.items(columns)}, f)
}

// renamed is toDF. Where the names are not all known, those that are made from the old ones are guessed to be those.
func (f *Frame) renamed(b *builder, names []*value) *Frame {
	known := slices.DeleteFunc(slices.Clone(names), func(name *value) bool { return name.Has(pyeval.Many) && !name.IsFixed() })
	idents := b.schemaNames(pyeval.NewList(slices.Clone(known)...))
	if len(known) == len(names) && idents != nil && !slices.ContainsFunc(idents, func(name ast.Ident) bool { return strings.Contains(name.Name, "${") }) {
		return b.step(&ast.Frame{Step: ast.FrameNames, Names: idents}, f)
	}
	old := f.names(b.call).Items
	if len(old) != len(names) {
		b.warn("the new names of these columns are not known, so each may come from any")
		return b.step(&ast.Frame{Step: ast.FrameOpaque}, f)
	}
	columns := make([]*value, len(names))
	for i, name := range names {
		columns[i] = b.named(pyeval.NewString(text.Text{S: "`" + old[i].Str() + "`"}), name)
	}
	return b.step(&ast.Frame{Step: ast.FrameSelect, Items: b.items(columns)}, f)
}

// without is drop. A column that may or may not be dropped stays.
func (f *Frame) without(b *builder, names []*value) *Frame {
	step := &ast.Frame{Step: ast.FrameDrop}
	for _, name := range names {
		if name.Has(pyeval.Many) {
			continue
		}
		item := ast.SelectItem{Span: b.at}
		if isColumn(name) {
			item.Expr = b.column(name)
		} else {
			item.Expr = b.wholeName(name)
		}
		step.Items = append(step.Items, ast.FrameItem{SelectItem: item})
	}
	return b.step(step, f)
}

func (f *Frame) unpivot(b *builder) *Frame {
	c := b.call
	keys, values := b.flat([]*value{cmp.Or(c.Arg(0, "ids"), pyeval.NewList())}), c.Arg(1, "values")
	name, result := c.Arg(2, "variableColumnName"), c.Arg(3, "valueColumnName")
	if f.in.JVM && len(c.Args) == 3 {
		values, name, result = nil, c.Args[1], c.Args[2]
	}
	if values == nil || values.Is(pyeval.None) {
		values = f.without(f.build(c), keys).names(c)
	}
	unpivot := &ast.Unpivot{Span: b.at, Input: &ast.PipeInput{Span: b.at}, IncludeNulls: true, Name: b.newName(b.spelled(name)), Values: []ast.Ident{b.newName(b.spelled(result))}}
	columns := slices.Clone(keys)
	for i, column := range b.flat([]*value{values}) {
		own := "unpivoted " + decimal(i)
		columns = append(columns, b.named(column, pyeval.NewString(text.Text{S: own})))
		unpivot.Groups = append(unpivot.Groups, ast.UnpivotGroup{Columns: []ast.Expr{b.reference(own)}})
	}
	chosen := b.step(&ast.Frame{Step: ast.FrameSelect, Items: b.items(columns)}, f)
	return f.build(c).step(&ast.Frame{Step: ast.FrameRelation, Relation: unpivot}, chosen)
}

// rowStep has the steps that choose and order rows, or returns nil.
func (f *Frame) rowStep(b *builder) *Frame {
	c := b.call
	switch c.Method {
	case "filter", "where":
		return f.filtered(b, b.condition(cmp.Or(c.Arg(0, "condition", "conditionExpr", "f"), &value{})))
	case "distinct", "dropDuplicates", "drop_duplicates", "dropDuplicatesWithinWatermark":
		keys := slices.DeleteFunc(b.rest(0, "subset", "colNames"), func(v *value) bool { return v.Is(pyeval.None) })
		return b.step(&ast.Frame{Step: ast.FrameDistinct, Keys: b.items(keys)}, f)
	case "orderBy", "sort", "sortWithinPartitions":
		return b.step(&ast.Frame{Step: ast.FrameOrder, Ordering: ast.Ordering{OrderBy: b.sortKeys()}}, f)
	case "limit":
		return b.step(&ast.Frame{Step: ast.FrameOrder, Ordering: ast.Ordering{Limit: b.value(c.Arg(0, "num", "n"))}}, f)
	case "offset":
		return b.step(&ast.Frame{Step: ast.FrameOrder, Ordering: ast.Ordering{Offset: b.value(c.Arg(0, "num", "n"))}}, f)
	case "sample":
		return b.step(&ast.Frame{Step: ast.FrameRelation, Relation: &ast.Sample{Span: b.at, Input: &ast.PipeInput{Span: b.at}}}, f)
	case "sampleBy":
		return f.filtered(b, b.apply("sample_by", b.column(c.Arg(0, "col"))))
	}
	return nil
}

func (b *builder) sortKeys() []ast.OrderItem {
	keys := b.order(b.rest(0))
	ascending := b.flat([]*value{cmp.Or(b.call.Named.Get("ascending"), pyeval.NewBool(true))})
	for i := range keys {
		if len(ascending) > 0 {
			truth, known := b.in.Truth(ascending[min(i, len(ascending)-1)])
			keys[i].Descending = keys[i].Descending || known && !truth
		}
	}
	return keys
}

func (f *Frame) filtered(b *builder, condition ast.Expr) *Frame {
	return b.step(&ast.Frame{Step: ast.FrameFilter, Condition: condition}, f)
}

var joinKinds = map[string]ast.JoinKind{
	"": ast.Inner, "inner": ast.Inner, "cross": ast.Cross, "left": ast.Left, "leftouter": ast.Left, "right": ast.Right, "rightouter": ast.Right,
	"outer": ast.Full, "full": ast.Full, "fullouter": ast.Full, "semi": ast.Semi, "leftsemi": ast.Semi, "anti": ast.Anti, "leftanti": ast.Anti,
}

var setOps = map[string]ast.SetOp{
	"union": {Kind: ast.Union, All: true}, "unionAll": {Kind: ast.Union, All: true}, "intersect": {Kind: ast.Intersect}, "intersectAll": {Kind: ast.Intersect, All: true},
	"subtract": {Kind: ast.Except}, "except": {Kind: ast.Except}, "exceptAll": {Kind: ast.Except, All: true},
}

// combination has the steps that take another frame, or returns nil.
func (f *Frame) combination(b *builder) *Frame {
	c := b.call
	other := func() *Frame { return f.frameOf(c.Arg(0, "other", "right"), c) }
	if op, ok := setOps[c.Method]; ok {
		return b.step(&ast.Frame{Step: ast.FrameSetOp, SetOp: &op}, f, other())
	}
	switch c.Method {
	case "unionByName":
		return b.step(&ast.Frame{Step: ast.FrameByName}, f, other())
	case "crossJoin":
		return b.step(&ast.Frame{Step: ast.FrameJoin, Join: ast.Cross}, f, other())
	case "lateralJoin":
		return f.lateralJoin(b, other(), c.Arg(1, "on", "joinExprs"), c.Arg(2, "how", "joinType"))
	case "join":
		if _, isDynamic := pyeval.As[*Frame](c.Arg(2, "frame2")); isDynamic {
			return nil
		}
		return f.join(b, other(), c.Arg(1, "on", "usingColumns", "usingColumn", "joinExprs"), c.Arg(2, "how", "joinType"))
	case "joinWith":
		return f.joinWith(b, other())
	}
	return nil
}

// joinWith gives each side's row as a struct.
func (f *Frame) joinWith(b *builder, right *Frame) *Frame {
	c := b.call
	joined := f.join(b, right, c.Arg(1, "condition"), c.Arg(2, "joinType"))
	var sides []*value
	for i, side := range []*Frame{f, right} {
		names := side.names(c)
		if !names.IsCounted() {
			return f.opaque([]*Frame{joined}, b.idents([]string{"_1", "_2"}), c)
		}
		fields := make([]*value, len(names.Items))
		for j, name := range names.Items {
			fields[j] = side.own(name, c)
		}
		row := f.build(c.Send(nil, "struct", fields...))
		sides = append(sides, b.named(row.done(row.sqlFunction()), pyeval.NewString(text.Text{S: "_" + decimal(i+1)})))
	}
	return joined.projection(f.build(c.Send(joined.value, "select", sides...)))
}

func (f *Frame) join(b *builder, right *Frame, on, how *value) *Frame {
	step := &ast.Frame{Step: ast.FrameJoin, Join: ast.Inner}
	if how != nil && !how.Is(pyeval.None) { // one that is not known may keep the rows of either side
		step.Join = cmp.Or(joinKinds[strings.ReplaceAll(strings.ToLower(b.spelled(how)), "_", "")], ast.Full)
	}
	var conditions []ast.Expr
	for _, key := range b.flat([]*value{cmp.Or(on, none)}) {
		switch {
		case key.Is(pyeval.None):
		case isColumn(key) || strings.Contains(b.spelled(key), "${"):
			conditions = append(conditions, b.column(key))
		default:
			step.Names = append(step.Names, b.ident(strings.Trim(b.spelled(key), "`")))
		}
	}
	if len(conditions) == 1 {
		step.Condition = conditions[0]
	} else if conditions != nil {
		step.Condition = b.operation(ast.OpAnd, conditions...)
	}
	if step.Names != nil && step.Condition != nil {
		condition := step.Condition
		step.Condition = nil
		return b.step(step, f, right).filtered(f.build(b.call), condition)
	}
	return b.step(step, f, right)
}

// missingValues has the steps of df.na, or returns nil.
func (f *Frame) missingValues(b *builder) *Frame {
	c := b.call
	switch c.Method {
	case "drop", "dropna":
		subset := c.Arg(2, "subset", "cols")
		if last := c.Arg(len(c.Args) - 1); f.in.JVM && last.Is(pyeval.List) {
			subset = last
		}
		tested := []ast.Expr{&ast.Star{Span: b.at}}
		if subset != nil && !subset.Is(pyeval.None) {
			tested = b.columns(b.flat([]*value{subset}))
		}
		return f.filtered(b, b.apply("atleastnnonnulls", tested...))
	case "fill", "fillna":
		filler := cmp.Or(c.Arg(0, "value"), none)
		if filler.Is(pyeval.Dict) {
			names, fillers := b.pairs("value", "")
			return f.eachSet(b, names, func(own *builder, i int, column ast.Expr) ast.Expr {
				return own.apply("coalesce", column, own.value(fillers[i]))
			})
		}
		names := f.subset(b, c.Arg(1, "subset", "cols"), filler)
		return f.eachSet(b, names, func(own *builder, _ int, column ast.Expr) ast.Expr {
			return own.apply("coalesce", column, own.value(filler))
		})
	case "replace":
		subset, sought := c.Arg(2, "subset"), c.Arg(0, "to_replace")
		fetched := f.in.RowsOf(c.All()...)
		if f.in.JVM {
			subset, sought = c.Arg(0), c.Arg(1)
		}
		switch {
		case sought.Is(pyeval.Dict) && sought.Name != "": // its keys may be of any type
			sought = &value{}
		case sought.Is(pyeval.Dict) && len(sought.Keys) > 0:
			sought = f.in.Key(sought, 0, b.at)
		case sought.Is(pyeval.List) && len(sought.Items) > 0:
			sought = sought.Items[0]
		}
		return f.eachSet(b, f.subset(b, subset, cmp.Or(sought, none)), func(own *builder, _ int, column ast.Expr) ast.Expr {
			if fetched != nil {
				return own.apply("replace_value", column, own.fromDriver(fetched))
			}
			return own.apply("replace_value", column)
		})
	}
	return nil
}

// subset lists the columns that are named, or else those of the type of a value.
func (f *Frame) subset(b *builder, named, like *value) []*value {
	if named != nil && !named.Is(pyeval.None) && named.Str() != "*" {
		return b.flat([]*value{named})
	}
	names := f.fields(b.call, func(name *value, of *ast.Type) *value {
		isNumber := of != nil && strings.Contains(typeGroups["NumericType"], " "+cmp.Or(synonyms[of.Name], of.Name)+" ")
		switch {
		case !name.IsFixed():
			return name
		case of == nil || like.Is(pyeval.Unknown), like.Is(pyeval.Bool) && of.Is("boolean"), isNumber && (like.Is(pyeval.Int) || like.Has(pyeval.Numeric)),
			like.Is(pyeval.String) && !like.Has(pyeval.Numeric) && cmp.Or(synonyms[of.Name], of.Name) == "string":
			return pyeval.NewString(text.Text{S: "`" + name.Str() + "`"})
		}
		return none
	})
	return slices.DeleteFunc(names.Items, func(name *value) bool { return name.Is(pyeval.None) })
}

// eachSet puts a function of each of some columns in its place.
func (f *Frame) eachSet(b *builder, names []*value, change func(own *builder, i int, column ast.Expr) ast.Expr) *Frame {
	var changed, values []*value
	for i, name := range names {
		own := f.build(b.call)
		column := own.column(name)
		if ref, isName := column.(*ast.ColumnRef); isName && len(ref.Parts) > 1 {
			continue // a field, which stays what it was but for its nulls
		}
		changed, values = append(changed, name), append(values, own.done(change(own, i, column)))
	}
	return f.set(b, changed, values)
}
