package iql

import (
	"context"
	"errors"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// Caps on evaluation.
const (
	maxBagSize = 20_000_000
	// DefaultBudget is how many steps an Evaluator takes before it gives up.
	DefaultBudget = 2_000_000_000
	// cancelInterval is how many steps pass between looks at the context.
	cancelInterval = 1 << 16
)

// Evaluator evaluates and traces queries.
type Evaluator struct {
	// Extent gives the items of a construct.
	Extent func(construct int) Bag
	// Set asks for set semantics: no result holds an item twice.
	Set bool
	// Budget is how many steps are left.
	Budget int
}

// run is the evaluation of one query.
type run struct {
	*Evaluator
	ctx   context.Context
	query *Query
	// values holds each slot's variable, and boundAt the tick of clock at which it was bound.
	values  []Value
	boundAt []uint64
	clock   uint64
	memos   map[Expr]*memo
}

// memo keeps a node's result, and what was built on it, for as long as its free
// variables stay the same. So a subquery inside a loop is evaluated and hashed once.
type memo struct {
	boundAt uint64
	value   Value
	members Set
	index   *index
	// scanned is set once a generator has gone through the value.
	scanned bool
}

func (ev *Evaluator) start(ctx context.Context, query *Query) *run {
	return &run{
		Evaluator: ev, ctx: ctx, query: query, memos: map[Expr]*memo{},
		values: make([]Value, query.Slots), boundAt: make([]uint64, query.Slots),
	}
}

// Eval returns the value of a query.
func (ev *Evaluator) Eval(ctx context.Context, query *Query) (value Value, err error) {
	err = catch(func() { value = ev.start(ctx, query).eval(query.Root) })
	return value, err
}

func (r *run) failf(at Expr, code, format string, args ...any) {
	panic(failure{Errorf(r.query.File, at.Range(), code, format, args...)})
}

// attempt runs f and reports whether it got by without a fault in the values it met.
func attempt(f func()) bool {
	err := catch(f)
	if fault, ok := Diagnostic(err); err != nil && (!ok || fault.Code == source.CodeLimit) {
		panic(failure{err})
	}
	return err == nil
}

func (r *run) spend(at Expr, steps int) {
	before := r.Budget
	r.Budget -= steps
	if r.Budget < 0 {
		r.failf(at, source.CodeLimit, "this takes too many steps; does a join lack its condition?")
	}
	if before/cancelInterval != r.Budget/cancelInterval && r.ctx.Err() != nil {
		panic(failure{r.ctx.Err()})
	}
}

func (r *run) checkSize(at Expr, size int) {
	if size > maxBagSize {
		r.failf(at, source.CodeLimit, "this gives more than %d values; does a join lack its condition?", maxBagSize)
	}
}

// built pays for a value that holds others, which nesting can double at each step.
func (r *run) built(at Expr, v Value) Value {
	size := weight(v)
	r.checkSize(at, size)
	r.spend(at, size)
	return v
}

func (r *run) eval(e Expr) Value {
	r.spend(e, 1)
	switch e := e.(type) {
	case *Literal:
		return e.Value
	case *Variable:
		return r.values[e.Slot]
	case *TupleOf:
		return r.built(e, Tuple(r.evalAll(e.Components)))
	case *Member:
		return Bool(r.members(e.Bag).Has(r.eval(e.Item)))
	case *Chain:
		if !e.OnBags() {
			return r.scalarChain(e)
		}
	case *Apply:
		switch e.Function {
		case Not:
			return Bool(!r.holds(e.Argument))
		case Negate:
			return r.arithmetic(e, Subtract, Int(0), r.eval(e.Argument))
		}
	}
	return r.memo(e).value
}

func (r *run) evalAll(exprs []Expr) []Value {
	values := make([]Value, len(exprs))
	for i, e := range exprs {
		values[i] = r.eval(e)
	}
	return values
}

func (r *run) memo(e Expr) *memo {
	var boundAt uint64
	for _, slot := range e.info().free {
		boundAt = max(boundAt, r.boundAt[slot])
	}
	m := r.memos[e]
	if m == nil || m.boundAt != boundAt {
		m = &memo{boundAt: boundAt, value: r.compute(e)}
		r.memos[e] = m
	}
	return m
}

func (r *run) compute(e Expr) Value {
	switch e := e.(type) {
	case *Ref:
		return r.Extent(e.Construct)
	case *BagOf:
		return r.collected(r.built(e, Bag(r.evalAll(e.Items))).(Bag))
	case *Comprehension:
		return r.collected(r.comprehension(e))
	case *Chain:
		if e.OnBags() {
			return r.bagChain(e)
		}
	case *Apply:
		if e.Function != Not && e.Function != Negate {
			return r.apply(e)
		}
	}
	return r.eval(e)
}

func (r *run) collected(items Bag) Bag {
	if r.Set {
		return items.Distinct()
	}
	return items
}

// bag evaluates something that must be a bag. An aggregate counts as a bag of
// one item, as it does when it defines a construct.
func (r *run) bag(e Expr) Bag {
	value := r.memo(e).value
	if apply, ok := e.(*Apply); ok && apply.Function.Aggregates() {
		return AsBag(value)
	}
	bag, ok := value.(Bag)
	if !ok {
		r.failf(e, CodeType, "expected a bag, found %s", Brief(value))
	}
	return bag
}

func (r *run) members(e Expr) Set {
	m := r.memo(e)
	if m.members == nil {
		bag := r.bag(e)
		r.spend(e, len(bag))
		m.members = SetOf(bag)
	}
	return m.members
}

// holds evaluates a condition. As in SQL's WHERE, null does not hold.
func (r *run) holds(e Expr) bool {
	value := r.eval(e)
	truth, ok := value.(Bool)
	if !ok && !isNull(value) {
		r.failf(e, CodeType, "expected true or false, found %s", Brief(value))
	}
	return bool(truth)
}

func (r *run) bagChain(c *Chain) Bag {
	result := append(Bag{}, r.bag(c.Operands[0])...)
	for i, op := range c.Operators {
		operand := r.bag(c.Operands[i+1])
		r.spend(c, len(operand))
		if op == Append {
			r.checkSize(c, len(result)+len(operand))
			result = append(result, operand...)
		} else {
			r.spend(c, len(result))
			result = r.collected(result).Minus(operand)
		}
	}
	return r.collected(result)
}

func (r *run) scalarChain(c *Chain) Value {
	switch op := c.Operators[0]; op {
	case And, Or:
		for _, operand := range c.Operands {
			if r.holds(operand) == (op == Or) {
				return Bool(op == Or)
			}
		}
		return Bool(op == And)
	case Add, Subtract, Multiply, Divide, Remainder:
		result := r.eval(c.Operands[0])
		for i, op := range c.Operators {
			result = r.arithmetic(c, op, result, r.eval(c.Operands[i+1]))
		}
		return result
	}
	return Bool(r.comparison(c, r.eval(c.Operands[0]), r.eval(c.Operands[1])))
}

func (r *run) comparison(c *Chain, a, b Value) bool {
	op := c.Operators[0]
	switch {
	case op == Equal || op == NotEqual:
		return (Compare(a, b) == 0) == (op == Equal)
	case isNull(a) || isNull(b):
		return false
	case a.rank() != b.rank():
		r.failf(c, CodeType, "cannot compare %s with %s", Brief(a), Brief(b))
	}
	switch order := Compare(a, b); {
	case order < 0:
		return op == Less || op == LessOrEqual
	case order > 0:
		return op == Greater || op == GreaterOrEqual
	}
	return op == LessOrEqual || op == GreaterOrEqual
}

func (r *run) arithmetic(at Expr, op Operator, a, b Value) Value {
	if isNull(a) || isNull(b) {
		return Null{}
	}
	for _, operand := range []Value{a, b} {
		if !isNumber(operand) {
			r.failf(at, CodeType, "expected a number, found %s", Brief(operand))
		}
	}
	result, err := calculate(op, a, b)
	if errors.Is(err, errTooManyDigits) {
		r.failf(at, source.CodeLimit, "%v", err)
	} else if err != nil {
		r.failf(at, CodeArithmetic, "%v", err)
	}
	return result
}
