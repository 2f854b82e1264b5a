package frame

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file follows a value that a program takes out of a DataFrame, and pastes into SQL:
//
//	latest = logins.first()["email"]
//	spark.sql(f"SELECT id, '{latest}' AS contact FROM users")
//
// The string would seem to be a constant, so it is joined with a subquery of the rows that it has come from.

// computed reads the SQL of a column.
func (b *builder) computed(v *value) *Column {
	column := b.expression(v)
	if v.Is(pyeval.String) && !namesItself(column.expr) {
		column.expr = b.withPastedRows(column.expr, v)
		column.needs = b.needs
	}
	return column
}

// withPastedRows adds to an expression the rows of any values in its SQL. A condition stays as it is beside them, so that it still bounds ttl.
func (b *builder) withPastedRows(expr ast.Expr, sql *value) ast.Expr {
	rows := b.in.RowsOf(sql)
	if rows == nil {
		return expr
	}
	x, isOperation := expr.(*ast.Operation)
	if isOperation && !slices.Contains(arithmetic, x.Op) {
		return b.operation(ast.OpAnd, expr, b.apply("function", b.fromDriver(rows)))
	}
	return b.apply("function", expr, b.fromDriver(rows))
}

var arithmetic = []ast.Op{ast.OpAdd, ast.OpSub, ast.OpMul, ast.OpDiv, ast.OpMod, ast.OpNeg, ast.OpConcat}

// filteredByDriver gives the rows of a query as some values that are pasted into its conditions choose them.
func (f *Frame) filteredByDriver(rows []pyeval.Data, c *call) *Frame {
	if rows == nil {
		return f
	}
	b := f.build(c)
	return f.filtered(b, b.apply("function", b.fromDriver(rows)))
}

// otherClauses end a select list. A value in those stays as it is, since ttl must see what a partition is compared with.
var otherClauses = strings.Fields("from where on having group order limit partition")

// withDriverRows joins each such string in the select lists of some SQL. It also gives the rows of those in its other clauses.
func (s *Session) withDriverRows(sql text.Text, c *call) (_ text.Text, choosing []pyeval.Data) {
	if s.in.RowsOf(pyeval.NewString(sql)) == nil {
		return sql, nil
	}
	var result text.Builder
	done := 0
	selects := []bool{false} // for each open parenthesis, whether a select list is being read
	for lexer := (lex.Lexer{Src: sql.S}); lexer.Pos < len(sql.S); {
		token, depth := lexer.Next(), len(selects)-1
		word := sql.S[token.Start:token.End]
		switch {
		case token.Kind == lex.LParen:
			selects = append(selects, selects[depth])
		case token.Kind == lex.RParen && depth > 0:
			selects = selects[:depth]
		case strings.EqualFold(word, "select"):
			selects[depth] = true
		case slices.Contains(otherClauses, strings.ToLower(word)):
			selects[depth] = false
		case token.Kind == lex.String && vars.HasMark(word):
			rows := s.in.RowsOf(pyeval.NewString(text.Text{S: word}))
			if rows == nil || !selects[depth] || isTypedLiteral(sql.S[:token.Start]) {
				choosing = append(choosing, rows...)
				continue
			}
			view, _ := s.ViewOf(s.opaque(framesIn(rows), s.build(c).idents([]string{"value"}), c).value, c)
			at := sql.Span(token.Start, token.End)
			result.Copy(&sql, done, int(token.Start))
			result.Put("concat(", at)
			result.Copy(&sql, int(token.Start), int(token.End))
			result.Put(", (SELECT value FROM "+view+"))", at)
			done = int(token.End)
		}
	}
	result.Copy(&sql, done, len(sql.S))
	return result.Text(), choosing
}

// isTypedLiteral reports whether the SQL before a string makes it one such as DATE '...', where no expression may stand.
func isTypedLiteral(before string) bool {
	words := strings.Fields(strings.ToLower(before[max(0, len(before)-20):]))
	return len(words) > 0 && slices.Contains([]string{"date", "timestamp", "interval"}, strings.TrimLeft(words[len(words)-1], "(,"))
}
