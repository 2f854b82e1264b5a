package pyeval

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
)

// This file reads the tokens of a Jinja tag into the tree that programs have.

// Span is the place of the code in the file.
func (c Code) Span() source.Span {
	start, end := c.bounds()
	return c.Source.Span(int32(start), int32(end))
}

// in runs work on the tree of some code.
func (e *Evaluator) in(c Code, work func(*syntax.Node)) {
	outer := e.Source
	e.Source = c.Source
	defer func() { e.Source = outer }()
	work(e.tree(c))
}

// Eval works out an expression. What it cannot read is Unknown.
func (e *Evaluator) Eval(c Code) (value *Value) {
	e.in(c, func(n *syntax.Node) { value = e.Evaluate(n) })
	return e.Settled(value)
}

// Assign gives a value to a name, a dotted name, an entry of a dictionary or a list of names.
func (e *Evaluator) Assign(target Code, value *Value) {
	e.in(target, func(n *syntax.Node) { e.AssignTo(n, false, value) })
}

// Loop runs body for "targets in items [if condition]", with the number of the item and their count.
// If the items are not known, it runs once.
func (e *Evaluator) Loop(header Code, body func(i, count int)) {
	in := header.Find("in")
	if in < 0 {
		body(0, 1)
		return
	}
	targets, from, condition := header.Cut(0, in), header.From(in+1), Code{}
	if at := from.Find("if"); at > 0 && from.Find("else") < 0 {
		from, condition = from.Cut(0, at), from.From(at+1)
	}
	items := e.Spread(e.Eval(from), from.Span())
	if condition.Tokens != nil {
		items = slices.DeleteFunc(slices.Clone(items), func(item *Value) bool {
			e.Assign(targets, item.One())
			truth, known := e.Truth(e.Eval(condition))
			return known && !truth
		})
	}
	for i := range items {
		e.Each(items[i:i+1], true, func(item *Value, _ bool) bool {
			e.Assign(targets, item)
			body(i, len(items))
			return true
		})
	}
}

// Bind gives the parameters of a macro their arguments.
func (e *Evaluator) Bind(parameters []Code, call *Call) {
	for i, parameter := range parameters {
		name, value := parameter.At(0), &Value{Outside: true}
		switch equals := parameter.Find("="); {
		case call.Arg(i, name) != nil:
			value = call.Arg(i, name).One()
		case equals > 0 && call.Named.Name == "":
			value = e.Eval(parameter.From(equals + 1))
		case e.Builtin(name, parameter.Span()) != nil:
			value = e.Builtin(name, parameter.Span())
		}
		e.Set(name, value)
	}
}

func (c Code) node(kind syntax.Kind, name string, kids ...*syntax.Node) *syntax.Node {
	start, end := c.bounds()
	return &syntax.Node{Kind: kind, Name: name, Start: int32(start), End: int32(end), Text: c.String(), Kids: kids}
}

func (e *Evaluator) tree(c Code) *syntax.Node {
	e.Enter()
	defer e.Leave()
	e.Env.Spend(vars.StepCost * len(c.Tokens))
	switch loop, test := c.Find("for"), c.Find("if"); {
	case len(c.Tokens) == 0:
		return &syntax.Node{Kind: syntax.Name, Name: "None"}
	case loop > 0:
		return e.comprehensionTree(c, loop)
	case c.Find(",") >= 0:
		return c.node(syntax.List, "", e.trees(c)...)
	case test > 0:
		choice, condition := c.node(syntax.Choice, "", nil, e.tree(c.Cut(0, test))), c.From(test+1)
		if end := condition.Find("else"); end >= 0 {
			choice.Kids, condition = append(choice.Kids, e.tree(condition.From(end+1))), condition.Cut(0, end)
		}
		choice.Kids[0] = e.tree(condition)
		return choice
	}
	return e.operators(c, 0)
}

// trees reads the items of a list or a dictionary, or the arguments of a call.
func (e *Evaluator) trees(c Code) (items []*syntax.Node) {
	if c.Find("for") > 0 {
		return []*syntax.Node{c.node(syntax.Spread, "", e.tree(c))}
	}
	for _, item := range c.Split(",") {
		var n *syntax.Node
		switch colon := item.Find(":"); {
		case item.At(1) == "=":
			n = item.node(syntax.Keyword, item.At(0), e.tree(item.From(2)))
		case item.At(0) == "*":
			n = item.node(syntax.Spread, "", e.tree(item.From(1)))
		case item.At(0) == "**":
			n = item.node(syntax.Spread, "", e.tree(item.From(1)))
			n.Flags = syntax.Keywords
		case colon > 0:
			n = item.node(syntax.Pair, "", e.tree(item.Cut(0, colon)), e.tree(item.From(colon+1)))
		default:
			n = e.tree(item)
		}
		items = append(items, n)
	}
	return items
}

func (e *Evaluator) comprehensionTree(c Code, loop int) *syntax.Node {
	header := c.From(loop + 1)
	in := header.Find("in")
	if in < 0 {
		return c.node(syntax.Other, "")
	}
	from, clauses := header.From(in+1), []*syntax.Node{e.tree(c.Cut(0, loop)), nil}
	if at := from.Find("if"); at > 0 && from.Find("else") < 0 {
		from, clauses = from.Cut(0, at), append(clauses, from.node(syntax.If, "", e.tree(from.From(at+1))))
	}
	clauses[1] = header.node(syntax.For, "", e.tree(header.Cut(0, in)), e.tree(from))
	return c.node(syntax.Collect, "", clauses...)
}

// levels are the infix operators, from the loosest to the tightest.
var levels = [...][]string{
	{"or"}, {"and"}, {"==", "!=", "<", "<=", ">", ">=", "in", "is"}, {"~"}, {"+", "-"}, {"*", "/", "//", "%"},
}

const comparisonLevel = 2

// operators reads a chain of the operators of one level, from left to right.
func (e *Evaluator) operators(c Code, level int) *syntax.Node {
	switch first := c.At(0); {
	case first == "":
		return c.node(syntax.Other, "")
	case level == comparisonLevel && first == "not", level == len(levels) && (first == "-" || first == "+"):
		return c.node(syntax.Unary, first, e.tree(c.From(1)))
	case level == len(levels):
		return e.postfix(c)
	}
	at := infix(c, 0, levels[level])
	if level == comparisonLevel && at < len(c.Tokens) {
		return e.comparison(c, at)
	}
	left := e.operators(c.Cut(0, at), level+1)
	for at < len(c.Tokens) {
		next := infix(c, at+1, levels[level])
		left, at = c.Cut(0, next).node(syntax.Binary, c.At(at), left, e.operators(c.Cut(at+1, next), level+1)), next
	}
	return left
}

// infix finds the next of some operators that has an operand before it, or the end.
func infix(c Code, from int, operators []string) int {
	for i := from; i < len(c.Tokens); i += 1 + c.Tokens[i].Inside {
		if i > from && slices.Contains(operators, c.Tokens[i].Text) && (c.Tokens[i-1].Kind != Symbol || strings.ContainsAny(c.At(i-1), ")]}")) {
			return i
		}
	}
	return len(c.Tokens)
}

func (e *Evaluator) comparison(c Code, at int) *syntax.Node {
	op, left, right := c.At(at), c.Cut(0, at), c.From(at+1)
	if c.At(at-1) == "not" {
		op, left = "not "+op, c.Cut(0, at-1)
	} else if op == "is" && c.At(at+1) == "not" {
		op, right = "is not", c.From(at+2)
	}
	next := infix(right, 0, levels[comparisonLevel])
	first := c.node(syntax.Binary, op, e.tree(left), e.tree(right.Cut(0, next)))
	if next < len(right.Tokens) { // a <= b < c
		return c.node(syntax.Binary, "and", first, e.tree(right))
	}
	return first
}

// postfix reads an atom with the attributes, subscripts, calls and filters after it.
func (e *Evaluator) postfix(c Code) *syntax.Node {
	n, i := e.atom(c)
	for i < len(c.Tokens) {
		named, end := i+1 < len(c.Tokens) && c.Tokens[i+1].Kind == Name, i+c.Tokens[i].Inside+1
		switch {
		case c.At(i) == "(" && c.Tokens[i].Inside > 0 && n.Is(syntax.Filter) && c.Tokens[i-1].Kind == Name:
			n, i = c.Cut(0, end).node(syntax.Filter, n.Name, append(n.Kids, e.trees(c.Group(i))...)...), end
		case c.At(i) == "(" && c.Tokens[i].Inside > 0:
			n, i = c.Cut(0, end).node(syntax.Call, "", append([]*syntax.Node{n}, e.trees(c.Group(i))...)...), end
		case c.At(i) == "[" && c.Tokens[i].Inside > 0:
			n, i = c.Cut(0, end).node(syntax.Index, "", n, e.keyTree(c.Group(i))), end
		case c.At(i) == "." && named:
			n, i = c.Cut(0, i+2).node(syntax.Attribute, c.At(i+1), n), i+2
		case c.At(i) == "|" && named && e.Jinja:
			n, i = c.Cut(0, i+2).node(syntax.Filter, c.At(i+1), n), i+2
		default:
			return c.node(syntax.Other, "")
		}
	}
	return n
}

func (e *Evaluator) keyTree(c Code) *syntax.Node {
	if c.Find(":") < 0 {
		return e.tree(c)
	}
	slice := c.node(syntax.Slice, "")
	for _, bound := range c.Split(":") {
		slice.Kids = append(slice.Kids, e.tree(bound))
	}
	return slice
}

func (e *Evaluator) atom(c Code) (n *syntax.Node, next int) {
	first := c.Tokens[0]
	whole := c.Cut(0, first.Inside+1)
	switch {
	case first.Kind == Quoted:
		var runs []*syntax.Node
		for ; next < len(c.Tokens) && c.Tokens[next].Kind == Quoted; next++ {
			runs = append(runs, literal(c.Tokens[next]))
		}
		return c.Cut(0, next).node(syntax.Template, "", runs...), next
	case first.Kind == Number:
		n = whole.node(syntax.Number, "")
	case first.Kind == Name:
		n = whole.node(syntax.Name, first.Text)
	case first.Inside == 0:
		n = whole.node(syntax.Other, "")
	case first.Text == "(":
		n = whole.node(syntax.Unary, "(", e.tree(c.Group(0)))
	case first.Text == "[":
		n = whole.node(syntax.List, "", e.trees(c.Group(0))...)
	default:
		n = whole.node(syntax.Dict, "", e.trees(c.Group(0))...)
	}
	return n, len(whole.Tokens)
}

// literal gives what lies between the quotes of a token.
func literal(token Token) *syntax.Node {
	prefix := strings.IndexAny(token.Text, `'"`)
	quote := openingQuote(token.Text[prefix:])
	inside := strings.TrimSuffix(token.Text[prefix+len(quote):], quote)
	n := &syntax.Node{Kind: syntax.Literal, Text: inside, Start: int32(token.Start + prefix + len(quote))}
	n.End = n.Start + int32(len(inside))
	if !strings.ContainsAny(token.Text[:prefix], "rR") {
		n.Flags = syntax.Escaped
	}
	return n
}
