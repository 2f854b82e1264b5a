package bx

import (
	"fmt"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Caps on what is parsed. Engines cap joins, unions and columns near these anyway.
const (
	maxFileSize = 4 << 20
	maxNesting  = 32
	maxChildren = 400
	maxColumns  = 2000
	maxNumber   = 100
)

// parser reads the structure of a file. The SQL inside is only marked off.
type parser struct {
	*Program
	position int
	depth    int
	roots    []*Node
	// statements are the CREATE TABLEs and the queries of CHECKs, in the order of the file.
	statements []statement
}

type statement struct {
	tokens []token
	// check is the CHECK that it belongs to, or nil for a CREATE TABLE.
	check *Node
}

// failure is the one panic by which parsing bails out.
type failure struct{ source.Diagnostic }

func (p *Program) errorAt(span source.Span, code, format string, args ...any) source.Diagnostic {
	return p.File.Locate(source.Diagnostic{Span: span, Severity: source.Error, Code: code, Message: fmt.Sprintf(format, args...)})
}

func (p *parser) failf(span source.Span, code, format string, args ...any) {
	panic(failure{p.errorAt(span, code, format, args...)})
}

func (p *parser) parse() (diagnostics []source.Diagnostic) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			diagnostics = []source.Diagnostic{r.Diagnostic}
		default:
			panic(r)
		}
	}()
	if len(p.File.Text) > maxFileSize {
		p.failf(source.Span{}, source.CodeLimit, "the file is larger than %d MB", maxFileSize>>20)
	}
	p.lex()
	for p.peek().kind != endOfFile {
		switch {
		case p.accept(";"):
		case p.peek().is("create"):
			p.statements = append(p.statements, statement{tokens: p.sql()})
		default:
			p.roots = append(p.roots, p.node("CREATE TABLE, CHECK, UPDATE, VSPLIT or HSPLIT"))
		}
	}
	return nil
}

func (p *parser) peek() token { return p.ahead(0) }

func (p *parser) ahead(n int) token { return p.tokens[min(p.position+n, len(p.tokens)-1)] }

func (p *parser) next() token {
	t := p.peek()
	p.position++
	return t
}

func (p *parser) since(start int32) source.Span {
	return source.Span{Start: start, End: p.tokens[p.position-1].End}
}

func (p *parser) accept(text string) bool {
	if !p.peek().is(text) {
		return false
	}
	p.position++
	return true
}

func (p *parser) expect(words ...string) {
	for _, text := range words {
		if !p.accept(text) {
			p.unexpected(fmt.Sprintf("%q", strings.ToUpper(text)))
		}
	}
}

func (p *parser) unexpected(expected string) {
	found := fmt.Sprintf("%.40q", p.File.Slice(p.peek().Span))
	if p.peek().kind == endOfFile {
		found = "the end"
	}
	p.failf(p.peek().Span, source.CodeSyntax, "expected %s, found %s", expected, found)
}

// sql takes the tokens up to a semicolon or a brace, or up to the start of the next statement.
func (p *parser) sql() []token {
	start := p.position
	for t := p.peek(); t.kind != endOfFile && !t.is(";") && !t.is("}") && !t.is("{"); t = p.peek() {
		if p.position > start && t.is("create") && p.ahead(1).is("table") || p.atNode() {
			break
		}
		p.position++
	}
	if p.position == start {
		p.unexpected("a SELECT")
	}
	if p.peek().Start == p.tokens[p.position-1].End && p.peek().kind == word {
		p.unexpected(`";"`)
	}
	return p.tokens[start:p.position]
}

func (p *parser) atNode() bool {
	t := p.peek()
	if t.is("update") {
		return !p.tokens[p.position-1].is("on")
	}
	return (t.is("check") || t.is("vsplit") || t.is("hsplit")) && p.ahead(1).is("view")
}

func (p *parser) node(expected string) *Node {
	start := p.peek().Start
	p.depth++
	if p.depth > maxNesting {
		p.failf(p.peek().Span, source.CodeLimit, "nested more than %d levels deep", maxNesting)
	}
	n := &Node{}
	switch {
	case p.accept("check"):
		p.expect("view")
		n.Kind, n.viewName = Check, p.name("the name of a view")
		p.expect("equals")
		tokens := p.sql()
		n.querySpan = p.since(tokens[0].Start)
		p.statements = append(p.statements, statement{tokens: tokens, check: n})
	case p.accept("update"):
		n.Kind, n.attributes = Update, p.names("an attribute of the source")
		p.expect("in", "source")
		n.sourceName = p.name("the name of a source")
		p.expect("with")
		n.targets = p.names("a column of the view")
		p.expect("in", "view")
		n.viewName = p.name("the name of a view")
	case p.accept("vsplit"):
		p.expect("view")
		n.Kind, n.viewName = VSplit, p.name("the name of a view")
		p.expect("with")
	case p.accept("hsplit"):
		p.expect("view")
		n.Kind, n.viewName = HSplit, p.name("the name of a view")
		p.expect("on")
		n.on = p.name("a column of the view")
	default:
		p.unexpected(expected)
	}
	n.Span = p.since(start)
	if n.Kind == VSplit || n.Kind == HSplit {
		p.children(n)
	}
	p.depth--
	return n
}

func (p *parser) children(parent *Node) {
	for more := true; more; more = !p.atEndOfSplit() {
		start := p.peek().Start
		var listed []name
		var value *constant
		if parent.Kind == VSplit {
			listed = p.names("a column of the view")
		} else if !p.accept("otherwise") {
			value = p.constant()
		}
		label := p.since(start)
		p.expect("{")
		child := p.node("CHECK, UPDATE, VSPLIT or HSPLIT")
		p.accept(";")
		p.expect("}")
		child.listed, child.constant, child.label, child.parent = listed, value, label, parent
		parent.Children = append(parent.Children, child)
		if len(parent.Children) > maxChildren {
			p.failf(label, source.CodeLimit, "a split has more than %d parts", maxChildren)
		}
	}
}

func (p *parser) atEndOfSplit() bool {
	for p.accept(";") {
		continue
	}
	t := p.peek()
	return t.kind == endOfFile || t.is("}") || t.is("create") || p.atNode()
}

func (p *parser) name(expected string) name {
	start := p.peek().Start
	var parts []string
	for more := true; more; more = p.accept(".") {
		if kind := p.peek().kind; kind != word && kind != quotedName {
			p.unexpected(expected)
		}
		parts = append(parts, p.next().text)
	}
	return name{Span: p.since(start), text: strings.Join(parts, ".")}
}

func (p *parser) names(expected string) []name {
	var names []name
	for more := true; more; more = p.accept(",") {
		names = append(names, p.name(expected))
		if len(names) > maxColumns {
			p.failf(names[0].Span, source.CodeLimit, "a list has more than %d columns", maxColumns)
		}
	}
	return names
}

func (p *parser) constant() *constant {
	start := p.peek().Start
	negative := p.accept("-")
	c := &constant{value: p.peek().text}
	switch t := p.peek(); {
	case t.kind == number && len(t.text) <= maxNumber:
		value := decimal.RequireFromString(t.text)
		if negative {
			value = value.Neg()
		}
		c.kind, c.value = ast.Decimal, value.String()
		if value.IsInteger() {
			c.kind = ast.Int
		}
	case negative:
		p.unexpected("a number")
	case t.kind == stringLiteral:
		c.kind = ast.String
	case t.is("null"):
		c.kind = ast.Null
	case t.is("true") || t.is("false"):
		c.kind = ast.Bool
	default:
		p.unexpected("a number, a 'string', true, false, null or OTHERWISE")
	}
	p.next()
	c.Span = p.since(start)
	return c
}
