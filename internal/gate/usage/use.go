package usage

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Role is what a statement does with a value. It names no place, so that it can be matched across a change.
type Role struct {
	// Target is the table that the statement writes, or "".
	Target string
	// Value is a column or a key, and How is, say, "passes it to size".
	Value, How string
}

// Use is one place that depends on a value's type.
type Use struct {
	Role
	facts.Place
	// Type is the value's. Either it or Other may be nil, for a type that is not known.
	Type *ast.Type
	// Other is the type that the value must agree with, for the demands Stored and Matched.
	Other  *ast.Type
	Demand Demand
}

// Demand is what a use asks of a type.
type Demand uint8

// The demands.
const (
	// Loose uses, such as a user's function, may accept any type.
	Loose Demand = iota
	// Strict uses take simple values or else complex ones, and never both.
	Strict
	// Stored values go into a column of the type Other.
	Stored
	// Matched values are compared or united with one of the type Other.
	Matched
)

type collector struct {
	file      *source.File
	statement *rel.Statement
	target    string
	uses      []Use
}

// describe gives the name and type of a column or a key. The name is "" for any other expression.
func (c *collector) describe(e rel.Expr) (string, *ast.Type) {
	switch e := e.(type) {
	case *rel.ColumnRef:
		return c.statement.Columns[e.ID].Name, c.statement.Columns[e.ID].Type
	case *rel.Get:
		if base, _ := c.describe(e.Base); base != "" {
			return base + string(e.Path), e.Type
		}
		return "", e.Type
	case *rel.Cast:
		return "", e.Type
	}
	return "", nil
}

func (c *collector) add(e rel.Expr, how string, demand Demand, other *ast.Type) {
	if name, of := c.describe(e); name != "" {
		role := Role{Target: c.target, Value: name, How: how}
		c.uses = append(c.uses, Use{Role: role, Place: facts.PlaceIn(c.file, e.Range()), Type: kept(of), Other: kept(other), Demand: demand})
	}
}

func (c *collector) node(n rel.Node) {
	switch n := n.(type) {
	case *rel.Filter:
		c.add(n.Condition, "tests it", Strict, nil)
	case *rel.SetOp:
		for arm, inputs := range n.Inputs {
			beside := n.Inputs[(arm+1)%len(n.Inputs)]
			for i, id := range inputs[:min(len(inputs), len(beside))] {
				c.add(&rel.ColumnRef{Span: n.Arms[arm].Range(), ID: id}, "unites it with another query's", Matched, c.statement.Columns[beside[i]].Type)
			}
		}
	}
}

func (c *collector) expr(e rel.Expr) {
	switch e := e.(type) {
	case *rel.Get:
		if e.Key != nil { // the binder reports a field that is gone
			c.add(e.Base, "takes an element of it", Strict, nil)
		}
	case *rel.Cast:
		c.add(e.Expr, "casts it", Loose, nil)
	case *rel.Case:
		c.add(e.Operand, "tests it", Strict, nil)
		for _, when := range e.Whens {
			c.add(when.Condition, "tests it", Strict, nil)
			c.add(when.Result, "picks it in a CASE", Loose, nil)
		}
		c.add(e.Else, "picks it in a CASE", Loose, nil)
	case *rel.Subquery:
		if e.Left != nil && len(e.Cols) == 1 {
			c.match(e.Left, &rel.ColumnRef{Span: e.Span, ID: e.Cols[0]}, "compares it with a subquery")
		}
	case *rel.Operation:
		c.operation(e)
	case *rel.Call:
		c.call(e)
	}
}

func (c *collector) match(a, b rel.Expr, how string) {
	_, typeOfA := c.describe(a)
	_, typeOfB := c.describe(b)
	c.add(a, how, Matched, typeOfB)
	c.add(b, how, Matched, typeOfA)
}

func (c *collector) operation(e *rel.Operation) {
	how := "uses it with " + strings.ToUpper(strings.TrimPrefix(string(e.Op), string(ast.OtherOp(""))))
	isLiteral := func(arg rel.Expr) bool { _, ok := arg.(*rel.Literal); return ok }
	switch {
	case e.Op == ast.OpIsNull:
	case (e.Op == ast.OpEq || e.Op == ast.OpNe || e.Op == ast.OpNullSafeEq) && !slices.ContainsFunc(e.Args, isLiteral):
		c.match(e.Args[0], e.Args[1], how)
	case e.Op == ast.OpConcat: // it joins lists too
		for _, arg := range e.Args {
			c.add(arg, how, Loose, nil)
		}
	default:
		for _, arg := range e.Args {
			c.add(arg, how, Strict, nil)
		}
	}
}

func (c *collector) call(e *rel.Call) {
	def := e.Def
	isImplied := def.Has(function.Internal) && def.Class != function.Generator && def.Class != function.Table
	takesAnything := def == function.IsNull || def == function.NotNull || def.Has(function.ComparesOnly) || isImplied ||
		def.Key == function.BuildStruct || def.Key == function.BuildMap
	if takesAnything {
		return
	}
	how := "passes it to " + e.Name
	for i, arg := range e.Args {
		role, demand := e.Role(i), Strict
		if role == function.Ignored || len(e.Args) == 1 && (role == function.Passed || role == function.Collected) {
			continue
		}
		if def == function.Unknown || def.Has(function.AnyShape) || role == function.Passed || role == function.Collected {
			demand = Loose
		}
		c.add(arg, how, demand, nil)
	}
}

// stores lists the values that go into columns whose types are declared.
func (c *collector) stores(write *rel.Write) {
	if write.Target == nil || write.Kind != rel.WriteInsert && write.Kind != rel.WriteMerge && write.Kind != rel.WriteUpdate {
		return
	}
	declared, next := write.Target.Columns, 0
	for _, column := range write.Columns {
		// The written columns are in the order of the DDL, unless the table is open.
		at := next + slices.IndexFunc(declared[next:], func(c catalog.Column) bool { return c.Name == column.Name })
		if at < next {
			at = write.Target.Column(column.Name)
		}
		next = at + 1
		if at < 0 || declared[at].Type == nil || column.Static {
			continue
		}
		for _, value := range column.Values {
			if converted := rel.CallOf(value, function.RenamedFields); converted != nil {
				value = converted.Args[0]
			}
			_, of := c.describe(value)
			role := Role{Target: c.target, Value: column.Name, How: "stores it"}
			c.uses = append(c.uses, Use{Role: role, Place: facts.PlaceIn(c.file, column.Span), Type: kept(of), Other: kept(declared[at].Type), Demand: Stored})
		}
	}
}
