package iql

import (
	"errors"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// precedence lists the infix operators, loosest first. `not` binds just looser than comparisons.
var precedence = [][]Operator{
	{Or},
	{And},
	{Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual},
	{Append, Monus},
	{Add, Subtract},
	{Multiply, Divide, Remainder},
}

const comparisonLevel = 2

var constants = map[string]Value{
	"true": Bool(true), "True": Bool(true), "false": Bool(false), "False": Bool(false),
	"null": Null{}, "Null": Null{}, "NULL": Null{},
}

// Query reads one query and binds its variables.
func (p *Parser) Query() *Query {
	start := p.Token.Start
	query := &Query{File: p.file, Root: p.expression(0)}
	query.Span = p.Since(start)
	resolve(p, query)
	return query
}

func (p *Parser) nodeSince(start int32) node { return node{Span: p.Since(start)} }

func (p *Parser) expression(level int) Expr {
	if level == len(precedence) {
		return p.application()
	}
	start := p.Token.Start
	if level == comparisonLevel && p.Accept(string(Not)) {
		p.descend()
		defer p.ascend()
		argument := p.expression(level)
		return &Apply{node: p.nodeSince(start), Function: Not, Argument: argument}
	}
	first := p.expression(level + 1)
	if !p.atOperator(level) {
		return first
	}
	chain := &Chain{Operands: []Expr{first}}
	for p.atOperator(level) {
		if level == comparisonLevel && len(chain.Operators) > 0 {
			p.Failf(p.Token.Span, `comparisons do not chain; join them with "and"`)
		}
		chain.Operators = append(chain.Operators, Operator(p.Next().Text))
		chain.Operands = append(chain.Operands, p.expression(level+1))
	}
	chain.node = p.nodeSince(start)
	return chain
}

func (p *Parser) atOperator(level int) bool {
	return p.Token.Kind != Quoted && slices.Contains(precedence[level], Operator(p.Token.Text))
}

// application reads a function and its arguments. Functions apply from right to
// left, so `count sortDistinct D` needs no parentheses.
func (p *Parser) application() Expr {
	p.descend()
	defer p.ascend()
	start := p.Token.Start
	if p.Accept("member") {
		bag, item := p.application(), p.application()
		return &Member{node: p.nodeSince(start), Bag: bag, Item: item}
	}
	perKey := p.Accept("gc")
	function := Function(p.Token.Text)
	switch {
	case perKey && (p.Token.Kind != Word || !function.Aggregates()):
		p.Unexpected("max, min, count, sum or avg after gc")
	case p.Token.Kind == Quoted,
		!function.Aggregates() && !slices.Contains([]Function{Negate, Not, Group, Sort, SortDistinct}, function):
		return p.atom()
	}
	p.Next()
	if function == Negate && p.Token.Kind == Number {
		return p.number(start, "-")
	}
	argument := p.application()
	return &Apply{node: p.nodeSince(start), Function: function, PerKey: perKey, Argument: argument}
}

func (p *Parser) number(start int32, sign string) Expr {
	value, err := ParseNumber(sign + p.Next().Text)
	if err != nil {
		p.limit(p.Since(start), "%v", errTooManyDigits)
	}
	return &Literal{node: p.nodeSince(start), Value: value}
}

func (p *Parser) atom() Expr {
	token := p.Token
	switch {
	case token.Kind == Number:
		return p.number(token.Start, "")
	case token.Kind == Quoted:
		return &Literal{node: node{Span: p.Next().Span}, Value: String(token.Text)}
	case token.Kind == Word && constants[token.Text] != nil:
		return &Literal{node: node{Span: p.Next().Span}, Value: constants[token.Text]}
	case token.Kind == Word && !p.At(string(And)) && !p.At(string(Or)):
		return &Variable{node: node{Span: p.Next().Span}, Name: token.Text}
	case p.At("<<"):
		scheme := p.Scheme()
		return &Ref{node: node{Span: scheme.Span}, Scheme: scheme}
	case p.Accept("("):
		return p.tuple(token.Start, ")")
	case p.Accept("{"):
		return p.tuple(token.Start, "}")
	case p.Accept("["):
		return p.bag(token.Start)
	}
	p.Unexpected("a value")
	return nil
}

// tuple reads up to the closing bracket. One component is that component itself.
func (p *Parser) tuple(start int32, closer string) Expr {
	components := []Expr{p.expression(0)}
	for p.Accept(",") {
		components = append(components, p.expression(0))
	}
	p.Expect(closer)
	if len(components) == 1 {
		return components[0]
	}
	return &TupleOf{node: p.nodeSince(start), Components: components}
}

func (p *Parser) bag(start int32) Expr {
	var items []Expr
	for !p.At("]") {
		items = append(items, p.expression(0))
		if len(items) == 1 && p.Accept("|") {
			return p.comprehension(start, items[0])
		}
		if !p.Accept(",") {
			break
		}
	}
	p.Expect("]")
	return &BagOf{node: p.nodeSince(start), Items: items}
}

func (p *Parser) comprehension(start int32, head Expr) Expr {
	var qualifiers []Qualifier
	for more := true; more; more = (p.Accept(";") || p.Accept(",")) && !p.At("]") {
		qualifier := Qualifier{Expr: p.expression(0)}
		if p.Accept("<-") {
			qualifier = Qualifier{Pattern: qualifier.Expr, Expr: p.expression(0)}
		}
		qualifiers = append(qualifiers, qualifier)
	}
	p.Expect("]")
	return &Comprehension{node: p.nodeSince(start), Head: head, Qualifiers: qualifiers}
}

// Diagnostic returns the diagnostic that err carries, if it is a fault in a file.
func Diagnostic(err error) (source.Diagnostic, bool) {
	var fault *Error
	if errors.As(err, &fault) {
		return fault.Diagnostic, true
	}
	return source.Diagnostic{}, false
}
