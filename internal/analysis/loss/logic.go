package loss

import (
	"strings"

	"github.com/shopspring/decimal"
)

// formula is a two-valued statement about one row. A condition of SQL, which has
// three values, is a pair of them.
type formula struct {
	kind formulaKind
	args []*formula
	// size counts the formulas below it, repeats included, up to searchBudget.
	size int
	// An atom says how the variable of this name compares with a constant.
	variable string
	constant constant
	order    ordering
	// whole is true if the variable takes only integers.
	whole bool
}

type formulaKind uint8

const (
	allOf formulaKind = iota
	anyOf
	negation
	atom
)

// ordering is a set of outcomes of a comparison.
type ordering uint8

const (
	below ordering = 1 << iota
	equal
	above
)

func (o ordering) mirrored() ordering { return o&equal | o&below<<2 | o&above>>2 }

// constant is a number or a text. A variable meets only one of the two.
type constant struct {
	number decimal.Decimal
	text   string
}

func (c constant) compare(other constant) int {
	if order := c.number.Cmp(other.number); order != 0 {
		return order
	}
	return strings.Compare(c.text, other.text)
}

var (
	always = &formula{kind: allOf}
	never  = &formula{kind: anyOf}
)

func and(args ...*formula) *formula { return combine(allOf, args...) }
func or(args ...*formula) *formula  { return combine(anyOf, args...) }
func not(arg *formula) *formula     { return combine(negation, arg) }

func combine(kind formulaKind, args ...*formula) *formula {
	f := &formula{kind: kind, args: args}
	for _, arg := range args {
		f.size = min(f.size+arg.size+1, searchBudget)
	}
	return f
}

// fact is something about a row that may be true or false, whatever else is.
func fact(name string) *formula { return &formula{kind: atom, variable: "?" + name, order: equal} }

func (f *formula) eachAtom(visit func(*formula)) {
	if f.kind == atom {
		visit(f)
	}
	for _, arg := range f.args {
		arg.eachAtom(visit)
	}
}
