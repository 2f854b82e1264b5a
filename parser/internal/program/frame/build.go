package frame

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/grammar"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// maxSize caps the nodes of one expression, which double with each c = c + c.
const maxSize = 200_000

// needs are what an expression brings to the step that takes it.
type needs struct {
	// refers are the frames of its subqueries, and tables the names in its SQL.
	refers []*Frame
	tables []ast.TableName
	// outers are the columns that it takes from an outer frame.
	outers []ast.Expr
	// pattern is the first column in it whose name is not known, or nil.
	pattern *ast.ColumnPattern
	size    int
	isVague bool
}

// builder turns the arguments of one call into syntax.
type builder struct {
	*Session
	needs
	call *call
	at   source.Span
}

func (s *Session) build(c *call) *builder {
	return &builder{Session: s, call: c, at: s.in.Place(c.Span)}
}

func (b *builder) take(more needs) {
	b.refers, b.tables = append(b.refers, more.refers...), append(b.tables, more.tables...)
	b.outers = union(b.outers, more.outers)
	b.pattern, b.size, b.isVague = cmp.Or(b.pattern, more.pattern), b.size+more.size+1, b.isVague || more.isVague
	if b.size > maxSize {
		panic(vars.Exceeded("an expression over columns has more than " + strconv.Itoa(maxSize) + " parts"))
	}
}

// done makes the Column of an expression.
func (b *builder) done(expr ast.Expr) *value {
	return pyeval.NewObject(&Column{Session: b.Session, expr: expr, needs: b.needs})
}

// step makes the frame of a step.
func (b *builder) step(node *ast.Frame, inputs ...*Frame) *Frame {
	node.Span = b.at
	for _, f := range b.refers {
		node.Refers = append(node.Refers, f.node)
	}
	f := b.newFrame(node, slices.Concat(inputs, b.refers)...)
	f.tables, f.isVague = b.tables, f.isVague || b.isVague
	f.correlate(b.outers)
	return f
}

// flat lists some arguments, with the items of any lists among them.
func (b *builder) flat(args []*value) (all []*value) {
	for _, arg := range args {
		if !arg.Is(pyeval.List) {
			all = append(all, arg)
			continue
		}
		b.in.Enter()
		for _, item := range b.flat(arg.Items) {
			all = append(all, item.WithTraits(arg.Traits&pyeval.Many))
		}
		b.in.Leave()
	}
	return all
}

// rest lists the arguments from a position on, or else those under some keywords.
func (b *builder) rest(from int, keywords ...string) []*value {
	if from < len(b.call.Args) {
		return b.flat(b.call.Args[from:])
	}
	if named := b.call.Arg(-1, keywords...); named != nil && !named.Is(pyeval.None) {
		return b.flat([]*value{named})
	}
	return nil
}

// spelled gives the text of a name, with ${x} for what is not known. A default stands in for that, with a note.
func (b *builder) spelled(v *value) string {
	if v == nil {
		v = &value{}
	}
	v = b.in.Converted(v, b.call, func(converted *value) bool { return converted.Is(pyeval.String) })
	if symbol, ok := pyeval.As[*Column](v); ok && b.in.JVM { // as 'name
		return nameOf(symbol.expr)
	}
	env, written := b.found.Env, b.in.Render(v, b.at).S
	if written == "" && !v.Is(pyeval.String) {
		written = env.Unknown("name")
	}
	for _, part := range env.Split(written) {
		if part.Variable != "" && part.Text != "" {
			b.noteUnbound(part)
		}
	}
	return env.Show(env.Guess(written))
}

func (b *builder) noteUnbound(part ast.TemplatePart) {
	if !b.found.Inheriting() && b.Reach != Uncalled {
		b.found.Unbound = append(b.found.Unbound, ast.Unbound{Span: b.at, Name: part.Variable, Example: part.Text})
	}
}

func (b *builder) ident(name string) ast.Ident {
	return ast.Ident{Span: b.at, Name: grammar.Fold(name)}
}

func (b *builder) idents(names []string) (list []ast.Ident) {
	for _, name := range names {
		list = append(list, b.newName(name))
	}
	return list
}

var namePart = dialect.NewPattern("`((?:[^`]|``)*)`|((?:\\$\\{[^}]*\\}|[^.`])+)")

// reference reads a name such as a, t.a, `a.b`, s.field or t.*.
func (b *builder) reference(name string) ast.Expr {
	var parts []ast.Ident
	written := name
	if !strings.ContainsAny(name, ".`") {
		parts = []ast.Ident{b.ident(name)}
	} else {
		for _, m := range namePart().FindAllStringSubmatch(name, -1) {
			written = strings.ReplaceAll(m[1], "``", "`") + m[2]
			parts = append(parts, b.ident(written))
		}
	}
	last := len(parts) - 1
	switch {
	case last < 0:
		return &ast.ColumnRef{Span: b.at, Parts: []ast.Ident{b.ident(name)}}
	case parts[last].Name == "*":
		return &ast.Star{Span: b.at, Qualifier: slices.Clip(parts[:last])}
	case strings.Contains(name, "${"):
		return b.anyColumn(parts[last].Name, name)
	}
	ref := &ast.ColumnRef{Span: b.at, Parts: parts}
	b.written[ref] = written
	return ref
}

// anyColumn is one whose name is not known. Where only its qualifier is not, it may be a field of any column.
func (b *builder) anyColumn(name, whole string) *ast.ColumnPattern {
	if !strings.Contains(name, "${") {
		name = grammar.Fold(whole[strings.Index(whole, "${") : strings.LastIndexByte(whole, '}')+1])
	}
	pattern := &ast.ColumnPattern{Span: b.at, Name: name}
	b.pattern = cmp.Or(b.pattern, pattern)
	return pattern
}

// column reads an argument in which a string is the name of a column.
func (b *builder) column(v *value) ast.Expr {
	v = b.in.Converted(v, b.call, isColumn)
	if v.Is(pyeval.String) && !v.Has(pyeval.Numeric) || (v.Is(pyeval.Unknown) || v.Is(pyeval.Hosted)) && !isColumn(v) {
		return b.reference(b.spelled(v))
	}
	return b.value(v)
}

func isColumn(v *value) bool {
	_, is := pyeval.As[*Column](v)
	return is
}

func (b *builder) columns(args []*value) (list []ast.Expr) {
	for _, arg := range args {
		list = append(list, b.column(arg))
	}
	return list
}

func (b *builder) text(s string) *ast.Literal {
	return &ast.Literal{Span: b.at, Kind: ast.String, Value: s}
}

// value reads an argument in which a string is a constant.
func (b *builder) value(v *value) ast.Expr { return b.orColumn(v, b.plainValue(v)) }

// orColumn gives the expression for a value, with any column beside it if that may be a Column which is not followed.
func (b *builder) orColumn(v *value, expr ast.Expr) ast.Expr {
	if !b.isForeignResult(v) || isColumn(v) {
		return expr
	}
	b.warn(shortened(cmp.Or(v.Origin, v.Name)) + " is not followed, so it is taken to use any column")
	return b.apply("function", expr, &ast.ColumnPattern{Span: b.at, Name: "${" + ast.AnyColumn + "}"})
}

// plainValue is value for one that is a constant unless it is known to be a Column.
func (b *builder) plainValue(v *value) ast.Expr {
	v = b.in.Converted(v, b.call, isColumn)
	if column, ok := pyeval.As[*Column](v); ok {
		if column.foreign != "" {
			b.warn(column.foreign + " is not followed, so the column that it gives is taken to come from those that it is given")
		}
		b.take(column.needs)
		return column.expr
	}
	switch {
	case v == nil || v.Is(pyeval.None) || v.Is(pyeval.Never):
		return &ast.Literal{Span: b.at, Kind: ast.Null}
	case v.Is(pyeval.Bool):
		return &ast.Literal{Span: b.at, Kind: ast.Bool, Value: strconv.FormatBool(v.Int != 0)}
	case v.Is(pyeval.Int):
		return &ast.Literal{Span: b.at, Kind: ast.Int, Value: strconv.Itoa(v.Int)}
	case v.Has(pyeval.Numeric):
		return &ast.Literal{Span: b.at, Kind: ast.Decimal, Value: v.Str()}
	case v.Is(pyeval.List) || v.Is(pyeval.Dict):
		items := b.values(b.flat(v.Items))
		if v.Rows != nil {
			items = append(items, b.fromDriver(v.Rows))
		}
		return b.apply("array", items...)
	}
	if of, isType := pyeval.As[*dataType](v); isType {
		return b.text(of.String())
	}
	if rows := b.in.RowsOf(v); rows != nil {
		return b.fromDriver(rows)
	}
	written := b.found.Env.Restrict(b.in.Render(v, b.at)).S
	if !vars.HasMark(written) {
		return b.text(written)
	}
	b.isVague = b.isVague || !b.found.Env.IsKnown(written)
	return &ast.Template{Span: b.at, Parts: b.found.Env.Split(written), Quoted: true}
}

func (b *builder) values(args []*value) (list []ast.Expr) {
	for _, arg := range args {
		list = append(list, b.value(arg))
	}
	return list
}

// compared is value for what a column is compared with.
func (b *builder) compared(v *value) ast.Expr { return b.orColumn(v, b.constant(v)) }

// constant is plainValue, and tells the user of the variables in it, since ttl needs them.
func (b *builder) constant(v *value) ast.Expr {
	expr := b.plainValue(v)
	if template, ok := expr.(*ast.Template); ok {
		for _, part := range template.Parts {
			if part.Variable != "" && part.RunDate == nil {
				b.noteUnbound(part)
			}
		}
	}
	return expr
}

// fromDriver is a value that the program has taken out of some frames, and so may come from any of their columns.
func (b *builder) fromDriver(rows []pyeval.Data) ast.Expr {
	f := b.opaque(framesIn(rows), b.idents([]string{"value"}), b.call)
	b.refers = append(b.refers, f)
	return &ast.Subquery{Span: b.at, Kind: ast.SubqueryScalar, Query: &ast.Query{Span: b.at, Body: f.node}}
}

func framesIn(rows []pyeval.Data) (frames []*Frame) {
	for _, data := range rows {
		if f, ok := data.(*Frame); ok {
			frames = append(frames, f)
		}
	}
	return frames
}

func (b *builder) apply(name string, args ...ast.Expr) *ast.Call {
	b.size += len(args)
	return &ast.Call{Span: b.at, Name: name, Args: args}
}

func (b *builder) operation(op ast.Op, args ...ast.Expr) ast.Expr {
	var flat []ast.Expr
	for _, arg := range args {
		if inner, ok := arg.(*ast.Operation); ok && inner.Op == op && (op == ast.OpAnd || op == ast.OpOr) {
			flat = append(flat, inner.Args...)
		} else {
			flat = append(flat, arg)
		}
	}
	b.found.Env.Spend(len(flat))
	return &ast.Operation{Span: b.at, Op: op, Args: flat}
}

// parse reads some SQL by itself. It returns nil, with a warning, if that is not one query.
func (b *builder) parse(head string, v *value) *ast.Select {
	sql := b.found.Env.Restrict(b.in.Render(v, b.at))
	if b.at != b.call.Span {
		sql = text.At(sql.S, b.at)
	}
	sql = text.Join(text.At(head, sql.Span(0, 0)), sql)
	spec, session := dialect.Of(b.spark.Dialect), b.found.Env.NewSession()
	session.Passed = b.spark.Values
	expansion := session.Verbatim(&sql)
	expansion.Expand(spec.Lexing, false)
	b.found.Env.Spend(len(sql.S) + 16*vars.StepCost)
	out := grammar.Parse(grammar.Input{Text: expansion.Text, Holes: session.Holes, Dialect: spec, Parameter: expansion.Parameter})
	for _, use := range expansion.Unbound {
		if use.Name != ast.OtherColumns {
			b.noteUnbound(ast.TemplatePart{Variable: use.Name, Text: use.Example})
		}
	}
	b.isVague = b.isVague || expansion.Unbound != nil
	if len(out.Statements) == 1 {
		if read, ok := out.Statements[0].(*ast.QueryStatement); ok {
			if sel, isSelect := read.Query.Body.(*ast.Select); isSelect && len(sel.Items) == 1 && sel.From == nil {
				b.tables = append(b.tables, read.Tables...)
				return sel
			}
		}
	}
	b.warn("this expression cannot be read, so it is taken to use any column")
	return nil
}

func (b *builder) warn(message string) {
	if !b.found.Inheriting() && b.Reach != Uncalled {
		b.found.Remarks = append(b.found.Remarks, source.Diagnostic{Severity: source.Warning, Code: source.CodeDynamicSQL, Span: b.at, Message: message})
	}
}

// expression reads the SQL of expr and selectExpr.
func (b *builder) expression(v *value) *Column {
	column := &Column{Session: b.Session}
	if v == nil || b.in.IsUnknown(v) && b.found.Env.Guess(v.Str()) == v.Str() {
		column.expr = b.column(cmp.Or(v, &value{}))
	} else if sel := b.parse("SELECT ", v); sel == nil {
		column.expr = b.anyColumn("${expression}", "")
	} else {
		column.expr, column.aliases = sel.Items[0].Expr, sel.Items[0].Aliases
		b.noteSpellings(v.Str(), column.aliases)
		if strings.Contains(b.found.Env.Show(v.Str()), "${"+ast.OtherColumns+"}") {
			column.expr = b.apply("expression", b.anyColumn("${"+ast.OtherColumns+"}", ""))
		}
	}
	column.needs = b.needs
	return column
}

// condition reads an argument in which a string is SQL.
func (b *builder) condition(v *value) ast.Expr {
	if v.Is(pyeval.String) {
		return b.withPastedRows(b.expression(v).expr, v)
	}
	if v.Is(pyeval.Function) { // it is given each row
		b.dismiss(v)
		operands := []ast.Expr{&ast.Star{Span: b.at}}
		if rows := b.in.RowsOf(v); rows != nil {
			operands = append(operands, b.fromDriver(rows))
		}
		return b.apply("function_of_row", operands...)
	}
	return b.column(v)
}

// item reads a column that a step is to give.
func (b *builder) item(v *value) ast.FrameItem {
	v = b.confirmedAlias(v)
	own := b.build(b.call)
	item := ast.FrameItem{SelectItem: ast.SelectItem{Span: b.at, Expr: own.column(v)}}
	if column, ok := pyeval.As[*Column](v); ok {
		item.Aliases = column.aliases
		if at := column.expr.Range(); at.End > at.Start {
			item.Span = at
		}
	}
	if own.pattern != nil && (item.Aliases == nil || strings.Contains(item.Aliases[0].Name, "${")) {
		item.Each = own.pattern
	}
	if item.Aliases == nil && item.Each == nil && !namesItself(item.Expr) {
		item.Aliases = []ast.Ident{b.ident(nameOf(item.Expr))}
	}
	own.pattern, own.size = nil, 0
	b.take(own.needs)
	return item
}

func (b *builder) items(args []*value) (list []ast.FrameItem) {
	for _, arg := range args {
		if !arg.Is(pyeval.Never) {
			list = append(list, b.item(arg))
		}
	}
	return list
}

// named gives a column under a name.
func (b *builder) named(v *value, names ...*value) *value {
	own := b.build(b.call)
	column := &Column{Session: b.Session, expr: own.column(v)}
	for _, name := range names {
		spelled := strings.Trim(b.spelled(name), "`")
		if strings.Contains(spelled, "${") && !strings.Contains(spelled, ast.OtherColumns) && own.pattern == nil {
			b.warn("the name of the column " + spelled + " is not known")
		}
		column.aliases = append(column.aliases, b.newName(spelled))
	}
	column.needs = own.needs
	return pyeval.NewObject(column)
}

func (b *builder) order(args []*value) (keys []ast.OrderItem) {
	for _, arg := range args {
		key := ast.OrderItem{Expr: b.column(arg)}
		if column, ok := pyeval.As[*Column](arg); ok {
			key.Descending = column.descending
		}
		keys = append(keys, key)
	}
	return keys
}
