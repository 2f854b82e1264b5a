package sqlpart

import (
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// At builds nodes that all stand at one span of the file being lowered.
type At source.Span

func (at At) span() source.Span { return source.Span(at) }

// Ident makes a name.
func (at At) Ident(name string) ast.Ident { return ast.Ident{Span: at.span(), Name: name} }

// Idents makes a list of names.
func (at At) Idents(names ...string) []ast.Ident {
	idents := make([]ast.Ident, len(names))
	for i, name := range names {
		idents[i] = at.Ident(name)
	}
	return idents
}

// Column makes relation.name.
func (at At) Column(relation, name string) ast.Expr {
	return &ast.ColumnRef{Span: at.span(), Parts: at.Idents(relation, name)}
}

// Literal makes a constant.
func (at At) Literal(kind ast.LiteralKind, value string) ast.Expr {
	return &ast.Literal{Span: at.span(), Kind: kind, Value: value}
}

// Op applies an operator.
func (at At) Op(op ast.Op, args ...ast.Expr) ast.Expr {
	return &ast.Operation{Span: at.span(), Op: op, Args: args}
}

// All joins conditions with AND. It is nil if there are none.
func (at At) All(conditions []ast.Expr) ast.Expr {
	switch len(conditions) {
	case 0:
		return nil
	case 1:
		return conditions[0]
	}
	covered := conditions[0].Range()
	for _, condition := range conditions {
		covered = covered.Cover(condition.Range())
	}
	return At(covered).Op(ast.OpAnd, conditions...)
}

// Call applies a function.
func (at At) Call(name string, args ...ast.Expr) ast.Expr {
	return &ast.Call{Span: at.span(), Name: name, Args: args}
}

// Item makes `expr AS name`.
func Item(expr ast.Expr, name string) ast.SelectItem {
	return ast.SelectItem{Span: expr.Range(), Expr: expr, Aliases: At(expr.Range()).Idents(name)}
}

// Query wraps a body.
func Query(body ast.QueryBody) *ast.Query { return &ast.Query{Span: body.Range(), Body: body} }

// Table reads a table under an alias.
func (at At) Table(name ast.TableName, alias string) ast.Relation {
	name.Span = at.span()
	return &ast.Table{Span: at.span(), Name: name, Alias: ast.Alias{Name: at.Ident(alias)}}
}

// Derived reads a query under an alias, perhaps with new names for its columns.
func (at At) Derived(query *ast.Query, alias string, columns ...string) *ast.Derived {
	return &ast.Derived{Span: at.span(), Query: query, Alias: ast.Alias{Name: at.Ident(alias), Columns: at.Idents(columns...)}}
}

// Join makes an inner join, or a cross join if there are no conditions.
func (at At) Join(left, right ast.Relation, on []ast.Expr) ast.Relation {
	join := &ast.Join{Span: at.span(), Keyword: at.span(), Kind: ast.Inner, Left: left, Right: right, On: at.All(on)}
	if len(on) == 0 {
		join.Kind = ast.Cross
	}
	return join
}

// Header makes the header of a statement that writes target from query, which may be nil.
func (at At) Header(target ast.TableName, query *ast.Query) ast.Header {
	header := ast.Header{Span: at.span(), Tables: []ast.TableName{target}}
	if query != nil {
		for _, table := range Find[*ast.Table](query) {
			header.Tables = append(header.Tables, table.Name)
		}
	}
	return header
}

// Insert makes INSERT INTO target (columns) query.
func (at At) Insert(target ast.TableName, columns []string, query *ast.Query) ast.Statement {
	arm := &ast.InsertArm{Span: at.span(), Table: &target, Columns: at.Idents(columns...), Query: query}
	return &ast.Insert{Header: at.Header(target, query), Arms: []*ast.InsertArm{arm}}
}

// Script wraps the statements that a file lowers to.
func Script(file *source.File, statements []ast.Statement, diagnostics []source.Diagnostic) *ast.Script {
	return &ast.Script{File: file, Units: []*ast.Unit{{Dialect: Dialect, Statements: statements}}, Diagnostics: source.Sort(diagnostics)}
}

// Rejected is the script of a file with errors. It leaves a gap that may touch any
// table, since what the file would read is unknown, and unknown is not nothing.
func Rejected(file *source.File, diagnostics []source.Diagnostic) *ast.Script {
	gap := &ast.Failed{AnyTable: true}
	for _, d := range diagnostics {
		if d.Severity == source.Error && gap.Code == "" {
			gap.Span, gap.Code, gap.Message = d.Span, d.Code, d.Message
			if !d.Fails() {
				gap.Code = source.CodeUnsupported
			}
		}
	}
	return Script(file, []ast.Statement{gap}, diagnostics)
}
