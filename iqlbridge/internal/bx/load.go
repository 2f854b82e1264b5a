package bx

import (
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/base/suggest"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlpart"
)

const maxErrors = 50

// Load reads a file and checks that its programs are well behaved. The Program
// is nil if there is an error.
func Load(file *source.File) (*Program, []source.Diagnostic) {
	p := &parser{Program: &Program{File: file, byName: map[string]*Table{}}}
	c := &checker{Program: p.Program, diagnostics: p.parse()}
	for _, stage := range []func(){
		func() { c.readSQL(p.statements) },
		func() { c.views(p.roots) },
		c.order,
	} {
		if !source.HasError(c.diagnostics) {
			stage()
		}
	}
	if source.HasError(c.diagnostics) {
		return nil, source.Sort(c.diagnostics)
	}
	return c.Program, source.Sort(c.diagnostics)
}

type checker struct {
	*Program
	diagnostics []source.Diagnostic
	errors      int
}

// errorf reports an error, and returns it so that help can be added.
func (c *checker) errorf(span source.Span, code, format string, args ...any) *source.Diagnostic {
	c.errors++
	if c.errors > maxErrors {
		return &source.Diagnostic{}
	}
	c.diagnostics = append(c.diagnostics, c.errorAt(span, code, format, args...))
	return &c.diagnostics[len(c.diagnostics)-1]
}

func (c *checker) warnf(span source.Span, code, format string, args ...any) {
	warning := c.errorAt(span, code, format, args...)
	warning.Severity = source.Warning
	c.diagnostics = append(c.diagnostics, warning)
}

func (c *checker) readSQL(statements []statement) {
	parts := each(statements, func(s statement) sqlpart.Part {
		return sqlpart.Part{Span: spanOf(s.tokens), Text: c.forParser(s.tokens)}
	})
	var parsed []ast.Statement
	parsed, c.diagnostics = sqlpart.Parse(c.File, parts, nil)
	for i, s := range statements {
		query, isQuery := parsed[i].(*ast.QueryStatement)
		table, isTable := parsed[i].(*ast.CreateTable)
		switch {
		case parsed[i] == nil:
			if !source.HasError(c.diagnostics) {
				c.errorf(parts[i].Span, source.CodeSyntax, "this statement cannot be read")
			}
		case s.check != nil && isQuery:
			s.check.query = query.Query
		case s.check != nil:
			c.errorf(parts[i].Span, source.CodeSyntax, "expected a SELECT after EQUALS")
		case isTable && len(table.Columns) > 0 && table.Query == nil && table.Like == nil && table.PartitionBy == nil:
			c.declare(table, s.tokens)
		default:
			c.errorf(parts[i].Span, source.CodeUnsupported, "expected CREATE TABLE with a list of columns and nothing that adds to them")
		}
	}
}

func spanOf(tokens []token) source.Span { return tokens[0].Cover(tokens[len(tokens)-1].Span) }

func (c *checker) declare(definition *ast.CreateTable, tokens []token) {
	table := &Table{Definition: definition, byName: map[string]*Column{}}
	if c.byName[table.Name()] != nil {
		c.errorf(definition.Name.Span, CodeDuplicate, "the table %s is declared twice", table.Name())
		return
	}
	if len(definition.Columns) > maxColumns {
		c.errorf(definition.Name.Span, source.CodeLimit, "a table has more than %d columns", maxColumns)
		return
	}
	pending := definition.Columns
	for _, element := range elements(tokens) {
		if len(pending) == 0 || pending[0].Start != element[0].Start {
			table.constraints = append(table.constraints, element)
			continue
		}
		column := &Column{Name: element[0].text, Table: table, definition: pending[0]}
		column.typeTokens, column.options = splitType(element[1:])
		if table.byName[column.Name] != nil {
			c.errorf(element[0].Span, CodeDuplicate, "%s has two columns named %s", table.Name(), column.Name)
		}
		table.Columns, table.byName[column.Name], pending = append(table.Columns, column), column, pending[1:]
	}
	if len(definition.Keys) > 0 && hasWord(tokens, "primary") {
		for _, text := range definition.Keys[0] {
			table.Key = append(table.Key, c.column(table, name{Span: definition.Name.Span, text: text}))
		}
	}
	c.Tables, c.byName[table.Name()] = append(c.Tables, table), table
}

func hasWord(tokens []token, words ...string) bool {
	return slices.ContainsFunc(tokens, func(t token) bool { return slices.ContainsFunc(words, t.is) })
}

// elements splits the parenthesised list of a CREATE TABLE at its commas.
func elements(tokens []token) [][]token {
	var list [][]token
	depth, start := 0, 0
	for i, t := range tokens {
		if depth == 1 && (t.is(",") || t.is(")")) {
			if i > start {
				list = append(list, tokens[start:i])
			}
			start = i + 1
			if t.is(")") {
				break
			}
		}
		if t.is("(") {
			depth++
			if depth == 1 {
				start = i + 1
			}
		} else if t.is(")") {
			depth--
		}
	}
	return list
}

func splitType(tokens []token) (typeTokens, options []token) {
	for i := range tokens {
		if hasWord(tokens[i:i+1], "not", "null", "default", "primary", "unique", "check", "references", "constraint", "comment", "generated", "collate") {
			return tokens[:i], tokens[i:]
		}
	}
	return tokens, nil
}

// table finds a declared table, or reports that there is none.
func (c *checker) table(n name) *Table {
	table := c.byName[n.text]
	if table == nil && c.errors < maxErrors {
		c.errorf(n.Span, source.CodeUnknownTable, "the file has no CREATE TABLE for %s", n.text).Help =
			suggest.Hint(n.text, slices.Collect(maps.Keys(c.byName)))
	}
	return table
}

// column finds a column of a table, or reports that there is none.
func (c *checker) column(table *Table, n name) *Column {
	column := table.byName[n.text]
	if column == nil && c.errors < maxErrors {
		c.errorf(n.Span, source.CodeUnknownColumn, "%s has no column %s", table.Name(), n.text).Help =
			suggest.Hint(n.text, each(table.Columns, columnName))
	}
	return column
}

func (c *checker) views(roots []*Node) {
	for _, root := range roots {
		switch table := c.table(root.viewName); {
		case table == nil:
		case table.View != nil:
			c.errorf(root.Span, CodeDuplicate, "the view %s has a program already, on line %d", table.Name(), c.File.Line(table.View.Root.Span.Start))
		case table.Key == nil:
			c.errorf(table.Definition.Name.Span, CodeMissingKey, "the view %s needs a PRIMARY KEY, by which its rows are matched", table.Name())
		default:
			table.View = &View{Table: table, Root: root}
			root.columns, c.Views = table.Columns, append(c.Views, table.View)
			(&viewChecker{checker: c, view: table.View}).node(root)
		}
	}
}

// order puts each view after those that it reads, and rejects a cycle.
func (c *checker) order() {
	var ordered []*View
	open := map[*View]bool{}
	var visit func(*View)
	visit = func(v *View) {
		if isOpen, seen := open[v]; seen {
			if isOpen {
				c.errorf(v.Root.Span, CodeCycle, "the view %s is among its own sources", v.Name())
			}
			return
		}
		open[v] = true
		for _, table := range v.reads {
			if table.View != nil {
				visit(table.View)
			}
		}
		open[v], ordered = false, append(ordered, v)
	}
	for _, v := range c.Views {
		visit(v)
	}
	c.Views = ordered
}
