package frame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Column is an expression over the columns of whatever frame it is given to.
type Column struct {
	*Session
	needs
	expr       ast.Expr
	aliases    []ast.Ident
	descending bool
	// of is the frame that it is a plain column of, as in df["a"], or nil.
	of *Frame
	// foreign names the function that is not followed and has made it, or is "".
	foreign string
}

// operators gives the operator of each method or sign that stands for one with two operands.
var operators = map[string]ast.Op{
	"+": ast.OpAdd, "-": ast.OpSub, "*": ast.OpMul, "/": ast.OpDiv, "%": ast.OpMod, "plus": ast.OpAdd, "minus": ast.OpSub, "multiply": ast.OpMul, "divide": ast.OpDiv,
	"mod": ast.OpMod, "&": ast.OpAnd, "|": ast.OpOr, "and": ast.OpAnd, "or": ast.OpOr, "__and__": ast.OpAnd, "__or__": ast.OpOr, "__add__": ast.OpAdd,
	"^": ast.OpBitXor, "bitwiseAND": ast.OpBitAnd, "bitwiseOR": ast.OpBitOr, "bitwiseXOR": ast.OpBitXor, "like": ast.OpLike, "ilike": ast.OpILike, "rlike": ast.OpRLike,
}

// comparisons is the same for those that compare.
var comparisons = map[string]ast.Op{
	"==": ast.OpEq, "===": ast.OpEq, "equalTo": ast.OpEq, "!=": ast.OpNe, "=!=": ast.OpNe, "!==": ast.OpNe, "notEqual": ast.OpNe, "<=>": ast.OpNullSafeEq, "eqNullSafe": ast.OpNullSafeEq,
	"<": ast.OpLt, "lt": ast.OpLt, "<=": ast.OpLe, "leq": ast.OpLe, ">": ast.OpGt, "gt": ast.OpGt, ">=": ast.OpGe, "geq": ast.OpGe,
}

// operatorNames turns the names by which Java calls Scala's operators, such as $greater$eq, back into those.
var operatorNames = strings.NewReplacer("$eq", "=", "$bang", "!", "$less", "<", "$greater", ">", "$plus", "+", "$minus", "-", "$times", "*", "$div", "/",
	"$percent", "%", "$amp$amp", "and", "$bar$bar", "or", "$", "")

// Attribute implements pyeval.Object.
func (x *Column) Attribute(read *call) *value {
	if x.in.JVM && slices.Contains([]string{"cast", "as", "alias", "getField", "getItem", "apply", "contains"}, read.Method) {
		return x.in.BoundMethod(read)
	}
	if x.in.JVM {
		return x.plain(read)
	}
	if strings.HasPrefix(read.Method, "_") {
		return nil
	}
	b := x.build(read)
	return b.done(&ast.Field{Span: b.at, Base: b.value(read.Receiver), Name: b.ident(read.Method)})
}

// Method implements pyeval.Object.
func (x *Column) Method(c *call) *value {
	switch c.Method {
	case pyeval.IsInstance:
		return pyeval.NewBool(c.Args[0].Str() == "Column")
	case pyeval.Exists:
		return x.exists()
	case "__bool__":
		return &value{}
	case "is", "is not", "equals", "in", "not in", pyeval.Iterate, pyeval.Store:
		return nil
	}
	if patch := x.patches["Column."+c.Method]; patch != nil {
		return x.applyTo(patch, pyeval.NewObject(x), c.Args, c)
	}
	if len(c.All()) == 0 {
		return x.plain(c)
	}
	if strings.HasPrefix(c.Method, "$") {
		return x.Method(c.Send(c.Receiver, operatorNames.Replace(c.Method), c.Args...))
	}
	b := x.build(c)
	self, first := pyeval.NewObject(x), c.All()[0]
	op, compares := comparisons[c.Method]
	if op = cmp.Or(op, operators[c.Method]); op != "" {
		operands := []ast.Expr{b.value(self), nil}
		if compares {
			operands[1] = b.compared(first)
		} else {
			operands[1] = b.value(first)
		}
		if c.Reflected {
			slices.Reverse(operands)
		}
		return b.done(b.operation(op, operands...))
	}
	switch c.Method {
	case "alias", "as", "name":
		if x.in.JVM { // a second argument is metadata
			return b.named(self, b.flat([]*value{first})...)
		}
		return b.named(self, b.rest(0)...)
	case "transform":
		return x.in.Invoke(first, c, self)
	case "cast", "astype", "try_cast": // a cast keeps the name of its operand
		cast := &ast.Cast{Span: b.at, Expr: b.value(self), Type: b.typeOf(first), Try: c.Method == "try_cast"}
		return pyeval.NewObject(&Column{Session: x.Session, needs: b.needs, expr: cast, aliases: x.aliases})
	}
	if expr := cmp.Or(x.test(b), x.derivation(b)); expr != nil {
		return b.done(expr)
	}
	return nil
}

// exists says whether a frame has a column or a field that is asked of it. It returns nil if that cannot be told.
func (x *Column) exists() *value {
	if x.of == nil {
		return nil
	}
	name, isName := x.expr.(*ast.FrameColumn).Name.(*ast.ColumnRef)
	if !isName {
		return nil
	}
	shape := x.of.columnsOf()
	for _, column := range shape.Columns {
		if column.Name == name.Parts[0].Name && !shape.Doubtful[column.Name] {
			return hasField(column.Type, name.Parts[1:])
		}
	}
	if shape.Open || shape.Doubtful[name.Parts[0].Name] || len(name.Parts) > 1 { // the first of several may be an alias
		return nil
	}
	return pyeval.NewBool(false)
}

// hasField says whether a type, which may be nil, has a path of fields. It returns nil if that cannot be told.
func hasField(of *ast.Type, path []ast.Ident) *value {
	switch {
	case len(path) == 0:
		return pyeval.NewBool(true)
	case of == nil || !of.Is("struct"):
		return nil
	}
	for _, field := range of.Fields {
		if field.Name == path[0].Name {
			return hasField(field.Type, path[1:])
		}
	}
	return pyeval.NewBool(false)
}

// plain has the methods without arguments.
func (x *Column) plain(c *call) *value {
	b := x.build(c)
	self := b.value(pyeval.NewObject(x))
	switch c.Method {
	case pyeval.Show, "toString", "name": // the last is a Symbol's
		if name, isName := self.(*ast.ColumnRef); isName && x.in.JVM && len(name.Parts) == 1 && x.aliases == nil {
			return pyeval.NewString(text.At(nameOf(name), c.Span))
		}
	case "isNull":
		return b.done(b.operation(ast.OpIsNull, self))
	case "isNotNull":
		return b.done(b.operation(ast.OpNot, b.operation(ast.OpIsNull, self)))
	case "isNaN":
		return b.done(b.apply("isnan", self))
	case "unary ~", "unary not", "unary_!":
		return b.done(b.operation(ast.OpNot, self))
	case "unary -":
		return b.done(b.operation(ast.OpNeg, self))
	case "unary abs":
		return b.done(b.apply("abs", self))
	case "outer":
		return b.outerColumn(self)
	case "asc", "asc_nulls_first", "asc_nulls_last", "isin":
		return b.done(self)
	case "desc", "desc_nulls_first", "desc_nulls_last":
		return pyeval.NewObject(&Column{Session: x.Session, needs: x.needs, expr: x.expr, descending: true})
	case "over":
		return b.done(over(self, &ast.Window{Span: b.at}))
	}
	return nil
}

// test has the methods that give a truth value, or returns nil.
func (x *Column) test(b *builder) ast.Expr {
	c := b.call
	switch c.Method {
	case "isin", "isInCollection":
		operands := []ast.Expr{b.value(pyeval.NewObject(x))}
		for _, item := range b.flat(c.All()) {
			operands = append(operands, b.constant(item))
		}
		if len(operands) == 1 {
			operands = append(operands, b.value(nil))
		}
		return b.operation(ast.OpIn, operands...)
	case "between":
		return b.operation(ast.OpBetween, b.value(pyeval.NewObject(x)), b.compared(c.Arg(0, "lowerBound")), b.compared(c.Arg(1, "upperBound")))
	case "contains", "startswith", "startsWith", "endswith", "endsWith":
		return b.apply(strings.ToLower(c.Method), b.value(pyeval.NewObject(x)), b.value(c.All()[0]))
	}
	return nil
}

// derivation has the other methods, or returns nil.
func (x *Column) derivation(b *builder) ast.Expr {
	c, first := b.call, b.call.All()[0]
	self := b.value(pyeval.NewObject(x))
	switch c.Method {
	case "substr", "__getslice__":
		return b.apply("substring", append([]ast.Expr{self}, b.values(c.All())...)...)
	case "**":
		return b.apply("power", self, b.value(first))
	case "getField":
		if first.IsFixed() {
			return &ast.Field{Span: b.at, Base: self, Name: b.ident(first.Str())}
		}
		return &ast.Index{Span: b.at, Base: self, Key: b.value(first)}
	case "getItem", pyeval.Subscript, pyeval.Apply, "apply":
		return &ast.Index{Span: b.at, Base: self, Key: b.value(first)}
	case "withField", "dropFields":
		return b.apply("update_fields", append([]ast.Expr{self}, b.values(b.flat(c.All()))...)...)
	case "when", "otherwise":
		return x.otherBranch(b)
	case "over":
		spec := &ast.Window{Span: b.at}
		if w, ok := pyeval.As[*window](first); ok {
			b.take(w.needs)
			spec.PartitionBy, spec.OrderBy, spec.Frame = w.partition, w.order, w.frame
		} else {
			spec.PartitionBy = []ast.Expr{b.column(first)}
		}
		return over(self, spec)
	}
	return nil
}

func (x *Column) otherBranch(b *builder) ast.Expr {
	c := b.call
	earlier, ok := x.expr.(*ast.Case)
	if !ok {
		return b.apply("coalesce", append([]ast.Expr{x.expr}, b.values(c.All())...)...)
	}
	longer := &ast.Case{Span: b.at, Whens: slices.Clip(earlier.Whens)}
	if c.Method == "otherwise" {
		longer.Else = b.value(c.All()[0])
	} else {
		longer.Whens = append(longer.Whens, ast.When{Condition: b.column(c.Arg(0, "condition")), Result: b.value(c.Arg(1, "value"))})
	}
	b.found.Env.Spend(len(longer.Whens))
	return longer
}

// over gives a function its window.
func over(expr ast.Expr, spec *ast.Window) ast.Expr {
	if declared, ok := expr.(*ast.Cast); ok { // a UDF
		return &ast.Cast{Span: declared.Span, Expr: over(declared.Expr, spec), Type: declared.Type}
	}
	applied, ok := expr.(*ast.Call)
	if !ok {
		return &ast.Call{Span: spec.Span, Name: "first_value", Args: []ast.Expr{expr}, Over: spec}
	}
	windowed := *applied
	windowed.Over = spec
	return &windowed
}

// window is a WindowSpec.
type window struct {
	*Session
	needs
	partition []ast.Expr
	order     []ast.OrderItem
	frame     string
}

// Attribute implements pyeval.Object.
func (*window) Attribute(*call) *value { return nil }

// Method implements pyeval.Object.
func (w *window) Method(c *call) *value {
	b, next := w.build(c), *w
	b.take(w.needs)
	switch c.Method {
	case "partitionBy":
		next.partition = b.columns(b.rest(0))
	case "orderBy":
		next.order = b.order(b.rest(0))
	case "rowsBetween", "rangeBetween":
		unit := strings.ToUpper(strings.TrimSuffix(c.Method, "Between"))
		next.frame = unit + " BETWEEN " + frameBound(c.Arg(0, "start"), "PRECEDING") + " AND " + frameBound(c.Arg(1, "end"), "FOLLOWING")
	case "Window", "spec":
	default:
		return nil
	}
	next.needs = b.needs
	return pyeval.NewObject(&next)
}

// frameBound writes one end of a window's frame. One that is not known may be as far as can be.
func frameBound(v *value, side string) string {
	switch n, known := v.AsInt(); {
	case known && n == 0, v != nil && strings.HasSuffix(v.Name, "currentRow"):
		return "CURRENT ROW"
	case known && n < 0:
		return decimal(-n) + " PRECEDING"
	case known:
		return decimal(n) + " FOLLOWING"
	}
	return "UNBOUNDED " + side
}

// namesItself is true of what the binder can name: a column, a star or a generator.
func namesItself(expr ast.Expr) bool {
	switch x := expr.(type) {
	case *ast.ColumnRef, *ast.Star:
		return true
	case *ast.FrameColumn:
		return isStar(x.Name)
	case *ast.Call:
		return function.Named(x.Name).Class == function.Generator
	}
	return false
}

func isStar(expr ast.Expr) bool {
	_, is := expr.(*ast.Star)
	return is
}

// longestName caps the name that an expression gives to its column.
const longestName = 200

// nameOf gives the name that Spark gives to a column without an alias.
func nameOf(expr ast.Expr) string {
	switch x := expr.(type) {
	case *ast.Cast:
		if inner := nameOf(x.Expr); !strings.Contains(inner, "(") || x.Span == x.Expr.Range() {
			return inner
		}
	case *ast.FrameColumn:
		return nameOf(x.Name)
	case *ast.ColumnRef:
		return x.Parts[len(x.Parts)-1].Name
	case *ast.Parameter:
		return x.Name
	}
	n := &namer{}
	n.write(expr)
	return n.String()
}

type namer struct{ strings.Builder }

func (n *namer) list(open, separator, end string, list ...ast.Expr) {
	n.WriteString(open)
	for i, expr := range list {
		if i > 0 {
			n.WriteString(separator)
		}
		n.write(expr)
	}
	n.WriteString(end)
}

func (n *namer) write(expr ast.Expr) {
	if n.Len() > longestName {
		return
	}
	switch x := expr.(type) {
	case *ast.ColumnRef, *ast.FrameColumn, *ast.Parameter:
		n.WriteString(nameOf(x))
	case *ast.Literal:
		n.WriteString(cmp.Or(x.Value, "NULL"))
	case *ast.Star:
		n.WriteString("1")
	case *ast.Aliased:
		n.write(x.Expr)
	case *ast.Field:
		n.list("", "", "."+x.Name.Name, x.Base)
	case *ast.Index:
		n.list("", "[", "]", x.Base, x.Key)
	case *ast.Cast:
		n.list("CAST(", "", " AS "+x.Type.String()+")", x.Expr)
	case *ast.Operation:
		switch {
		case len(x.Args) == 1 && x.Op == ast.OpNot:
			n.list("(NOT ", "", ")", x.Args...)
		case len(x.Args) == 1:
			n.list("(", "", " "+string(x.Op)+")", x.Args...)
		default:
			n.list("(", " "+string(x.Op)+" ", ")", x.Args...)
		}
	case *ast.Call:
		if x.Distinct {
			n.list(x.Name+"(DISTINCT ", ", ", ")", x.Args...)
		} else {
			n.list(x.Name+"(", ", ", ")", x.Args...)
		}
	case *ast.Case:
		n.WriteString("CASE")
		for _, when := range x.Whens {
			n.list(" WHEN ", " THEN ", "", when.Condition, when.Result)
		}
		if x.Else != nil {
			n.list(" ELSE ", "", "", x.Else)
		}
		n.WriteString(" END")
	default:
		n.WriteString("?")
	}
}
