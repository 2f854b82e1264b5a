package rel

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

// MapOperands returns a copy of an expression with each direct operand
// replaced by f's result. A leaf is returned as it is.
func MapOperands(e Expr, f func(Expr) Expr) Expr {
	one := func(operand Expr) Expr {
		if operand == nil {
			return nil
		}
		return f(operand)
	}
	switch e := e.(type) {
	case *OneOf:
		return &OneOf{Span: e.Span, Choices: mapList(e.Choices, f), ByPosition: e.ByPosition}
	case *Operation:
		return &Operation{Span: e.Span, Op: e.Op, Args: mapList(e.Args, f)}
	case *Call:
		c := *e
		c.Args, c.Filter, c.OrderBy = mapList(e.Args, f), one(e.Filter), MapKeys(e.OrderBy, f)
		if e.Over != nil {
			c.Over = &WindowSpec{PartitionBy: mapList(e.Over.PartitionBy, f), OrderBy: MapKeys(e.Over.OrderBy, f), Frame: e.Over.Frame}
		}
		return &c
	case *Case:
		c := &Case{Span: e.Span, Operand: one(e.Operand), Whens: make([]When, len(e.Whens))}
		for i, when := range e.Whens {
			c.Whens[i] = When{Condition: f(when.Condition), Result: f(when.Result)}
		}
		c.Else = one(e.Else)
		return c
	case *Cast:
		return &Cast{Span: e.Span, Expr: f(e.Expr), Type: e.Type, Try: e.Try}
	case *Get:
		return &Get{
			Span: e.Span,
			Base: f(e.Base),
			Path: e.Path,
			Key:  one(e.Key),
			Type: e.Type,
		}
	case *Lambda:
		return &Lambda{Span: e.Span, Params: e.Params, Body: f(e.Body)}
	case *Interval:
		return &Interval{Span: e.Span, Value: f(e.Value), Unit: e.Unit}
	case *Subquery:
		s := *e
		s.Left = one(e.Left)
		return &s
	}
	return e
}

func mapList(list []Expr, f func(Expr) Expr) []Expr {
	mapped := make([]Expr, len(list))
	for i, e := range list {
		mapped[i] = f(e)
	}
	return mapped
}

// MapKeys returns a copy of sort keys with each expression replaced by f's result.
func MapKeys(keys []SortKey, f func(Expr) Expr) []SortKey {
	mapped := slices.Clone(keys)
	for i := range mapped {
		mapped[i].Expr = f(mapped[i].Expr)
	}
	return mapped
}

// Equal reports whether two expressions are written alike over the same
// columns. A subquery or a lambda equals only itself.
func Equal(a, b Expr) bool {
	if a == b {
		return true
	}
	switch a := a.(type) {
	case *ColumnRef:
		b, ok := b.(*ColumnRef)
		return ok && a.ID == b.ID
	case *Member:
		b, ok := b.(*Member)
		return ok && a.Rest == b.Rest && a.Name == b.Name
	case *Literal:
		b, ok := b.(*Literal)
		return ok && a.Kind == b.Kind && a.Value == b.Value
	case *Parameter:
		b, ok := b.(*Parameter)
		return ok && a.Name == b.Name
	case *Template:
		b, ok := b.(*Template)
		return ok && equalTemplates(a, b)
	case *Cast:
		b, ok := b.(*Cast)
		return ok && a.Try == b.Try && a.Type.String() == b.Type.String() && Equal(a.Expr, b.Expr)
	case *Get:
		b, ok := b.(*Get)
		return ok && a.Path == b.Path && Equal(a.Base, b.Base) && Equal(a.Key, b.Key)
	case *Interval:
		b, ok := b.(*Interval)
		return ok && a.Unit == b.Unit && Equal(a.Value, b.Value)
	}
	return equalCompounds(a, b)
}

func equalCompounds(a, b Expr) bool {
	switch a := a.(type) {
	case *OneOf:
		b, ok := b.(*OneOf)
		return ok && slices.EqualFunc(a.Choices, b.Choices, Equal)
	case *Operation:
		b, ok := b.(*Operation)
		return ok && a.Op == b.Op && slices.EqualFunc(a.Args, b.Args, Equal)
	case *Call:
		b, ok := b.(*Call)
		if ok && a.Def == function.Routine && b.Def == function.Routine {
			return a.Name == b.Name && slices.EqualFunc(a.Args[routineParts:], b.Args[routineParts:], Equal)
		}
		return ok && sameFunction(a, b) && a.Distinct == b.Distinct && a.IgnoreNulls == b.IgnoreNulls && a.Over == b.Over &&
			len(a.OrderBy)+len(b.OrderBy) == 0 && Equal(a.Filter, b.Filter) && slices.EqualFunc(a.Args, b.Args, Equal)
	case *Case:
		b, ok := b.(*Case)
		return ok && Equal(a.Operand, b.Operand) && Equal(a.Else, b.Else) &&
			slices.EqualFunc(a.Whens, b.Whens, func(x, y When) bool {
				return Equal(x.Condition, y.Condition) && Equal(x.Result, y.Result)
			})
	}
	return false
}

func sameFunction(a, b *Call) bool {
	return a.Def == b.Def && a.Rule == b.Rule && (a.Def != function.Unknown || a.Name == b.Name)
}

func equalTemplates(a, b *Template) bool {
	if a.Quoted != b.Quoted || len(a.Parts) != len(b.Parts) {
		return false
	}
	for i, x := range a.Parts {
		y := b.Parts[i]
		if x.Text != y.Text || x.Variable != y.Variable || (x.RunDate == nil) != (y.RunDate == nil) || x.RunDate != nil && *x.RunDate != *y.RunDate {
			return false
		}
	}
	return true
}
