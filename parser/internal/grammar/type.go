package grammar

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// ParseType reads a type as a metastore writes it. It returns nil if s is not one.
func ParseType(s string) (t *ast.Type) {
	lexer := lex.Lexer{Src: s}
	p := &parser{Input: Input{Text: text.Whole(s), Dialect: dialect.Default}, src: s, scratch: &scratch{tokens: lexer.Statement(nil)}}
	defer func() {
		if recover() != nil {
			t = nil
		}
	}()
	p.seek(0)
	return p.dataType()
}

func (p *parser) dataType() *ast.Type {
	if !p.kind.IsName() || reserved(p.kind) {
		p.unexpected("a type")
	}
	if p.standard() {
		return p.standardType()
	}
	p.enter()
	depth := p.tokens[p.pos].Depth
	t := p.types.Put(ast.Type{Name: p.plainIdent().Name})
	t.Name = cmp.Or(p.Dialect.Grammar.TypeNames[t.Name], t.Name)
	switch {
	case t.Name == "agg_state" && p.peek(1) == lex.LParen: // the function whose state it is
		p.next()
	case t.Name == "struct" && p.accept(lex.Ne):
	case (t.Complex() || t.Name == "uniontype") && p.accept(lex.Lt):
		p.typeArguments(t)
		p.expect(lex.Gt)
	case t.Name == "interval":
		for p.unitAt(p.pos) != "" || p.kind == lex.To {
			p.next()
		}
	case t.Name == "double":
		p.words("precision")
	case t.Name == "signed", t.Name == "unsigned":
		p.words("integer", "int")
	case t.Name == "agg_state" && p.accept(lex.Lt), t.Name == "variant" && p.accept(lex.Lt):
		for p.kind != lex.EOF && (p.kind != lex.Gt || p.tokens[p.pos].Depth != depth) {
			p.next()
		}
		p.expect(lex.Gt)
	}
	if p.kind == lex.LParen && !p.opensQuery(p.pos) {
		from := p.tokens[p.pos].End
		p.skipGroup()
		t.Params = strings.ReplaceAll(p.src[from:p.tokens[p.pos-1].Start], " ", "")
	}
	p.words("with local time zone", "with time zone", "without time zone", "unsigned")
	if p.accept(lex.Collate) {
		t.Collation = joinNames(p.dotted())
	}
	p.leave()
	return t
}

func (p *parser) typeArguments(t *ast.Type) {
	switch t.Name {
	case "array":
		t.Element = p.dataType()
	case "map":
		t.Key = p.dataType()
		p.expect(lex.Comma)
		t.Element = p.dataType()
	case "struct":
		for more := p.kind != lex.Gt; more; more = p.accept(lex.Comma) {
			field := ast.TypeField{Name: "col" + strconv.Itoa(len(t.Fields)+1)}
			if !p.has(dialect.NestedData) || p.peek(1).IsName() {
				field.Name = p.ident().Name
			}
			p.accept(lex.Colon)
			field.Type = p.dataType()
			for p.has(dialect.NestedData) && p.kind.IsWord() {
				var options ast.ColumnDef
				if !p.columnOption(&options, new([][]string)) {
					break
				}
				field.Comment = cmp.Or(options.Comment, field.Comment)
			}
			p.acceptPair(lex.Not, lex.Null)
			if p.words("comment") || p.kind == lex.String {
				field.Comment = p.stringValue()
			}
			t.Fields = append(t.Fields, field)
		}
	default:
		for more := true; more; more = p.accept(lex.Comma) {
			t.Fields = append(t.Fields, ast.TypeField{Type: p.dataType()})
		}
	}
}

// SetCollation gives a table's default collation to each of its text columns that names none.
func SetCollation(table *ast.CreateTable, collation string) {
	table.Collation = strings.ToLower(collation)
	for i, c := range table.Columns {
		if c.Type.TakesCollation() && c.Type.Collation == "" {
			table.Columns[i].Type = Collated(c.Type, collation)
		}
	}
}

// Collated gives a copy of a type, with a collation.
func Collated(t *ast.Type, collation string) *ast.Type {
	collated := *t
	collated.Collation = strings.ToLower(collation)
	return &collated
}

// typeNames has the other names of common types.
var typeNames = map[string]string{
	"character": "char", "bpchar": "char", "nchar": "char", "nvarchar": "varchar", "bool": "boolean", "row": "struct", "multiset": "array",
	"int2": "smallint", "int4": "int", "int8": "bigint", "serial": "int", "bigserial": "bigint", "smallserial": "smallint", "float4": "real", "float8": "double",
}

// standardType reads a type as PostgreSQL or Trino writes it.
func (p *parser) standardType() *ast.Type {
	p.enter()
	defer p.leave()
	p.words("national")
	name := p.builtinName(p.dotted())
	t := p.types.Put(ast.Type{Name: cmp.Or(p.Dialect.Grammar.TypeNames[name], typeNames[name], name)})
	switch {
	case t.Is("range") && p.accept(lex.Lt):
		p.dataType()
		p.expect(lex.Gt)
	case t.Is("struct") && p.accept(lex.Ne):
		return t
	case t.Complex() && p.accept(lex.Lt):
		p.typeArguments(t)
		p.expect(lex.Gt)
		if p.has(dialect.NestedData) { // parentheses after it hold values
			return t
		}
	case t.Complex() && p.accept(lex.LParen):
		p.parenthesisedTypes(t)
		p.words("not null")
		p.expect(lex.RParen)
	case t.Name == "interval":
		for p.unitAt(p.pos) != "" || p.kind == lex.To {
			p.next()
		}
	case p.words("varying"):
		t.Name = "var" + t.Name
	case t.Name == "double":
		p.words("precision")
	}
	if p.kind == lex.LParen && !p.opensQuery(p.pos) {
		from := p.tokens[p.pos].End
		p.skipGroup()
		t.Params = strings.ReplaceAll(p.src[from:p.tokens[p.pos-1].Start], " ", "")
	}
	p.words("with time zone", "without time zone", "with local time zone")
	if p.has(dialect.Streams) || p.has(dialect.NestedData) && p.peek(2) == lex.Gt {
		p.words("not null", "null")
	}
	if p.Dialect.Grammar.Scripting { // a bracket after a cast is a subscript
		return t
	}
	for p.words("array", "multiset") || p.kind == lex.LBracket {
		if p.accept(lex.LBracket) {
			p.accept(lex.Number)
			p.expect(lex.RBracket)
		}
		if !t.Is("array") || !p.Dialect.Lexing.OpenOperators { // to PostgreSQL, an array of arrays is one array
			t = &ast.Type{Name: "array", Element: t}
		}
	}
	return t
}

// parenthesisedTypes reads the inside of array(t), map(k, v) or row(a t, b t).
func (p *parser) parenthesisedTypes(t *ast.Type) {
	if !t.Is("struct") {
		p.typeArguments(t)
		return
	}
	for more := true; more; more = p.accept(lex.Comma) {
		field := ast.TypeField{Name: "col" + strconv.Itoa(len(t.Fields)+1)}
		if p.atNameBeforeType() {
			field.Name = p.ident().Name
		}
		field.Type = p.dataType()
		p.accept(lex.String) // its comment
		t.Fields = append(t.Fields, field)
	}
}

// atNameBeforeType tells "total double" from "double precision", where the name may be left out.
func (p *parser) atNameBeforeType() bool {
	if !p.peek(1).IsName() {
		return false
	}
	switch p.lowerAt(p.pos + 1) {
	case "precision", "varying", "with", "without", "default":
		return false
	case "array":
		return p.peek(2) == lex.LParen || p.peek(2) == lex.Lt
	}
	return !p.atWords("interval") || p.unitAt(p.pos+1) == ""
}
