package macro

import (
	"slices"
	"strconv"
	"strings"
)

type expressionKind uint8

// The kinds of expression, with what each has for operands.
const (
	constant    expressionKind = iota // none; it has a value
	nameOf                            // none
	listOf                            // the items
	tupleOf                           // the items
	dictOf                            // each key and its value
	attributeOf                       // the owner
	itemOf                            // the owner and the key
	sliceOf                           // the owner and three bounds, which may be nil
	callOf                            // the function and the arguments
	filterOf                          // the input and the arguments
	testOf                            // the input and the arguments
	keywordOf                         // an argument; its name may be * or **
	negation                          // one
	operation                         // two
	choice                            // the condition, the value if it holds, and the other value or nil
)

type expression struct {
	kind expressionKind
	// name is that of the variable, attribute, filter, test, keyword or operator, and text is the whole as written.
	name, text string
	value      Value
	operands   []*expression
}

// node makes the expression that has been read since a token.
func (p *parser) node(from int, kind expressionKind, name string, operands ...*expression) *expression {
	text := p.source[p.tokens[min(from, p.at-1)].start:p.tokens[p.at-1].end]
	return &expression{kind: kind, name: name, text: text, operands: operands}
}

// tuple reads one item, or several with commas between them.
func (p *parser) tuple(item func() *expression) *expression {
	from := p.at
	first := item()
	if !p.is(",") {
		return first
	}
	items := []*expression{first}
	for p.accept(",") && p.peek().kind != closeTag && !p.is(")") && !p.is("in") && !p.is("=") {
		items = append(items, item())
	}
	return p.node(from, tupleOf, "", items...)
}

func (p *parser) expression() *expression {
	p.enter()
	defer func() { p.depth-- }()
	from := p.at
	e := p.disjunction()
	for p.accept("if") {
		operands := []*expression{p.disjunction(), e, nil}
		if p.accept("else") {
			operands[2] = p.expression()
		}
		e = p.node(from, choice, "", operands...)
	}
	return e
}

// levels are the infix operators, from the loosest to the tightest.
var levels = [...][]string{{"or"}, {"and"}, comparisons, {"+", "-"}, {"~"}, {"*", "/", "//", "%"}, {"**"}}

var comparisons = []string{"==", "!=", "<", "<=", ">", ">=", "in", "not"}

const comparisonLevel = 2

func (p *parser) disjunction() *expression { return p.operators(0) }

func (p *parser) operators(level int) *expression {
	from := p.at
	switch level {
	case len(levels):
		return p.filters(p.signed(), from)
	case comparisonLevel:
		return p.comparison()
	}
	e := p.operators(level + 1)
	for slices.ContainsFunc(levels[level], p.is) {
		operator, right := p.next().text, p.operators(level+1)
		e = p.node(from, operation, operator, e, right)
	}
	return e
}

// comparison reads a < b < c as a < b and b < c.
func (p *parser) comparison() *expression {
	p.enter()
	defer func() { p.depth-- }()
	from := p.at
	if p.accept("not") {
		operand := p.comparison()
		return p.node(from, negation, "", operand)
	}
	left := p.operators(comparisonLevel + 1)
	whole := left
	for first := true; slices.ContainsFunc(comparisons, p.is); first = false {
		operator := p.next().text
		if operator == "not" {
			p.expect("in")
			operator = "not in"
		}
		right := p.operators(comparisonLevel + 1)
		link := p.node(from, operation, operator, left, right)
		if !first {
			link = p.node(from, operation, "and", whole, link)
		}
		left, whole = right, link
	}
	return whole
}

func (p *parser) signed() *expression {
	if !p.is("-") && !p.is("+") {
		return p.postfix()
	}
	p.enter()
	defer func() { p.depth-- }()
	from := p.at
	sign := p.next().text
	operand := p.signed()
	return p.node(from, operation, sign, &expression{value: Int(0)}, operand)
}

// filters reads the filters and tests after an expression.
func (p *parser) filters(e *expression, from int) *expression {
	for {
		switch {
		case p.accept("|"):
			e = p.filter(e, from)
		case p.accept("is"):
			e = p.test(e, from)
		case p.is("("):
			operands := p.arguments(e)
			e = p.node(from, callOf, "", operands...)
		default:
			return e
		}
	}
}

func (p *parser) filter(input *expression, from int) *expression {
	name, operands := p.name(), p.arguments(input)
	return p.node(from, filterOf, name, operands...)
}

func (p *parser) test(input *expression, from int) *expression {
	negated, name := p.accept("not"), p.name()
	enclosed, operands := p.is("("), p.arguments(input)
	kind := p.peek().kind
	startsValue := kind == word || kind == number || kind == quoted || p.is("[") || p.is("{")
	if !enclosed && startsValue && !slices.ContainsFunc([]string{"else", "or", "and", "if", "is"}, p.is) {
		operands = append(operands, p.postfix())
	}
	e := p.node(from, testOf, name, operands...)
	if negated {
		return p.node(from, negation, "", e)
	}
	return e
}

// arguments gives an expression with the arguments in the parentheses that follow it, if any do.
func (p *parser) arguments(first *expression) []*expression {
	operands := []*expression{first}
	if !p.accept("(") {
		return operands
	}
	p.items(")", func() {
		from, keyword := p.at, ""
		if p.is("*") || p.is("**") {
			keyword = p.next().text
		} else if p.peek().kind == word && p.tokens[p.at+1].text == "=" {
			keyword = p.name()
			p.next()
		}
		argument := p.expression()
		if keyword != "" {
			argument = p.node(from, keywordOf, keyword, argument)
		}
		operands = append(operands, argument)
	})
	return operands
}

// items reads items with commas between them, and the closing bracket.
func (p *parser) items(closing string, item func()) {
	for !p.accept(closing) {
		item()
		if !p.is(closing) {
			p.expect(",")
		}
	}
}

func (p *parser) postfix() *expression {
	from := p.at
	e := p.primary()
	for {
		switch {
		case p.accept("."):
			if p.peek().kind == number {
				index := p.primary()
				e = p.node(from, itemOf, "", e, index)
			} else {
				name := p.name()
				e = p.node(from, attributeOf, name, e)
			}
		case p.accept("["):
			e = p.subscript(e, from)
		case p.is("("):
			operands := p.arguments(e)
			e = p.node(from, callOf, "", operands...)
		default:
			return e
		}
	}
}

func (p *parser) subscript(owner *expression, from int) *expression {
	var bounds [3]*expression
	colons := 0
	for !p.accept("]") {
		switch {
		case colons < 2 && p.accept(":"):
			colons++
		case bounds[colons] == nil:
			bounds[colons] = p.tuple(p.expression)
		default:
			p.fail("]")
		}
	}
	if colons == 0 && bounds[0] != nil {
		return p.node(from, itemOf, "", owner, bounds[0])
	}
	return p.node(from, sliceOf, "", owner, bounds[0], bounds[1], bounds[2])
}

var constants = map[string]Value{
	"true": Bool(true), "True": Bool(true), "false": Bool(false), "False": Bool(false), "none": None{}, "None": None{},
}

func (p *parser) primary() *expression {
	from := p.at
	t := p.peek()
	var items []*expression
	switch {
	case t.kind == word:
		p.next()
		if value := constants[t.text]; value != nil {
			return &expression{value: value, text: t.text}
		}
		return p.node(from, nameOf, t.text)
	case t.kind == number:
		p.next()
		return &expression{value: parseNumber(t.text), text: t.text}
	case t.kind == quoted:
		var joined strings.Builder
		for p.peek().kind == quoted {
			joined.WriteString(unquote(p.next().text))
		}
		return &expression{value: String(joined.String()), text: t.text}
	case p.accept("("):
		if p.accept(")") {
			return p.node(from, tupleOf, "")
		}
		inner := p.tuple(p.expression)
		p.expect(")")
		return inner
	case p.accept("["):
		p.items("]", func() { items = append(items, p.expression()) })
		return p.node(from, listOf, "", items...)
	case p.accept("{"):
		p.items("}", func() {
			key := p.expression()
			p.expect(":")
			items = append(items, key, p.expression())
		})
		return p.node(from, dictOf, "", items...)
	}
	p.fail("a value")
	return nil
}

// parseNumber returns nil if the text is no number.
func parseNumber(text string) Value {
	text = strings.ReplaceAll(strings.TrimSpace(text), "_", "")
	if n, err := strconv.Atoi(text); err == nil {
		return Int(n)
	}
	if numberPattern().MatchString(strings.TrimLeft(text, "-+.")) {
		f, err := strconv.ParseFloat(text, 64)
		if err == nil {
			return Float(f)
		}
	}
	return nil
}
